/* Each collective in its blocking form, or its non-blocking form with a sleeping wait. */
#include "base/collective.h"

#include <string.h>
#include <time.h>

#include "base/error.h"

enum { TAG_BYTES = 1 };

#define COLLECTIVE(ctx, blocking, nonblocking, ...)      \
    do {                                                 \
        if ((ctx)->wait == WAIT_SLEEP) {                 \
            MPI_Request request;                         \
            CHECKED(nonblocking(__VA_ARGS__, &request)); \
            wait_for(ctx, 1, &request);                  \
        } else {                                         \
            CHECKED(blocking(__VA_ARGS__));              \
        }                                                \
    } while (0)

void sleep_seconds(double seconds) {
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    nanosleep(&span, NULL);
}

void wait_for(const context *ctx, int count, MPI_Request *requests) {
    if (ctx->wait != WAIT_SLEEP) {
        CHECKED(MPI_Waitall(count, requests, no_statuses()));
        return;
    }
    int done = 0;
    for (unsigned polls = 0; !done; polls++) {
        yield_if_crowded(ctx, polls);
        CHECKED(MPI_Testall(count, requests, &done, no_statuses()));
    }
}

void barrier(const context *ctx) {
    COLLECTIVE(ctx, MPI_Barrier, MPI_Ibarrier, ctx->comm);
}

void broadcast(const context *ctx, void *data, size_t bytes, int root) {
    COLLECTIVE(ctx, MPI_Bcast, MPI_Ibcast, data, (int)bytes, MPI_BYTE, root, ctx->comm);
}

void all_gather(const context *ctx, const void *mine, size_t bytes, void *all) {
    COLLECTIVE(ctx, MPI_Allgather, MPI_Iallgather, mine, (int)bytes, MPI_BYTE, all, (int)bytes,
               MPI_BYTE, ctx->comm);
}

void gather(const context *ctx, const void *mine, size_t bytes, void *all, int root) {
    COLLECTIVE(ctx, MPI_Gather, MPI_Igather, mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
               root, ctx->comm);
}

void all_to_all(const context *ctx, const void *send, size_t bytes_each, void *receive) {
    COLLECTIVE(ctx, MPI_Alltoall, MPI_Ialltoall, send, (int)bytes_each, MPI_BYTE, receive,
               (int)bytes_each, MPI_BYTE, ctx->comm);
}

void all_reduce_on(const context *ctx, MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                   MPI_Op op) {
    COLLECTIVE(ctx, MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, values, (int)count, type, op,
               comm);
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

bool share_complaint(const context *ctx, bool complains, char why[MESSAGE_BYTES]) {
    int complainer = (int)max_over_ranks(ctx, complains ? ctx->rank : -1);
    if (complainer >= 0)
        broadcast(ctx, why, MESSAGE_BYTES, complainer);
    return complainer >= 0;
}

void sum_below_rank(const context *ctx, int64_t *values, size_t count) {
    COLLECTIVE(ctx, MPI_Exscan, MPI_Iexscan, MPI_IN_PLACE, values, (int)count, MPI_INT64_T, MPI_SUM,
               ctx->comm);
    if (ctx->rank == 0)
        memset(values, 0, count * sizeof *values);
}

void send_bytes(const context *ctx, const void *data, size_t bytes, int to) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES)
        COLLECTIVE(ctx, MPI_Ssend, MPI_Issend, (const char *)data + done,
                   (int)LESSER(bytes - done, MAX_TRANSFER_BYTES), MPI_BYTE, to, TAG_BYTES,
                   ctx->comm);
}

void receive_bytes(const context *ctx, void *data, size_t bytes, int from) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES) {
        MPI_Request request;
        CHECKED(MPI_Irecv((char *)data + done, (int)LESSER(bytes - done, MAX_TRANSFER_BYTES),
                          MPI_BYTE, from, TAG_BYTES, ctx->comm, &request));
        wait_for(ctx, 1, &request);
    }
}
