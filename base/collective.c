/* What is built on the primitives. */
#include "base/collective.h"

#include "base/error.h"
#include "base/machine.h"

void wait_for(const context *ctx, int count, MPI_Request *requests) {
    if (SIMULATED || ctx->wait != WAIT_SLEEP) {
        CHECKED(MPI_Waitall(count, requests, no_statuses()));
        return;
    }
    int done = 0;
    for (unsigned polls = 0; !done; polls++) {
        yield_if_crowded(ctx, polls);
        CHECKED(MPI_Testall(count, requests, &done, no_statuses()));
    }
}

void all_reduce(const context *ctx, void *values, size_t count, MPI_Datatype type, MPI_Op op) {
    all_reduce_on(ctx, ctx->comm, values, count, type, op);
}

int64_t sum_over_ranks(const context *ctx, int64_t value) {
    all_reduce(ctx, &value, 1, MPI_INT64_T, MPI_SUM);
    return value;
}

int64_t max_over_ranks(const context *ctx, int64_t value) {
    all_reduce(ctx, &value, 1, MPI_INT64_T, MPI_MAX);
    return value;
}

double max_real_over_ranks(const context *ctx, double value) {
    all_reduce(ctx, &value, 1, MPI_DOUBLE, MPI_MAX);
    return value;
}

bool any_rank(const context *ctx, bool condition) {
    return max_over_ranks(ctx, condition) != 0;
}

int64_t peak_memory_bytes(const context *ctx) {
    int64_t own = SIMULATED && ctx->rank ? 0 : (int64_t)machine_peak_resident_bytes();
    return SIMULATED ? own : sum_over_ranks(ctx, own);
}

bool share_complaint(const context *ctx, bool complains, char why[MESSAGE_BYTES]) {
    int complainer = (int)max_over_ranks(ctx, complains ? ctx->rank : -1);
    if (complainer >= 0)
        broadcast(ctx, why, MESSAGE_BYTES, complainer);
    return complainer >= 0;
}

void receive_bytes(const context *ctx, void *data, size_t bytes, int from) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES) {
        MPI_Request request;
        CHECKED(MPI_Irecv((char *)data + done, (int)LESSER(bytes - done, MAX_TRANSFER_BYTES),
                          MPI_BYTE, from, TAG_BYTES, ctx->comm, &request));
        wait_for(ctx, 1, &request);
    }
}
