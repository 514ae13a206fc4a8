/* What is built on the port's collectives. */
#include "comm/collective.h"

#include <limits.h>

#include "base/machine.h"
#include "base/text.h"

int collective_agree(context *ctx) {
    int first = ctx->failure.status ? ctx->rank : INT_MAX;
    collective_reduce(ctx, &first, 1, MPI_INT, MPI_MIN);
    if (first != INT_MAX)
        collective_broadcast(ctx, &ctx->failure, sizeof ctx->failure, first);
    return ctx->failure.status;
}

bool collective_check_mpi(context *ctx, MPI_Comm comm, int code, const char *call) {
    int worked = context_check_mpi(ctx, STATUS_UNAVAILABLE, code, call);
    collective_reduce_on(ctx, comm, &worked, 1, MPI_INT, MPI_MIN);
    return worked;
}

void collective_reduce(context *ctx, void *values, size_t count, MPI_Datatype type, MPI_Op op) {
    collective_reduce_on(ctx, ctx->comm, values, count, type, op);
}

int64_t collective_sum(context *ctx, int64_t value) {
    collective_reduce(ctx, &value, 1, MPI_INT64_T, MPI_SUM);
    return value;
}

int64_t collective_max(context *ctx, int64_t value) {
    collective_reduce(ctx, &value, 1, MPI_INT64_T, MPI_MAX);
    return value;
}

double collective_max_real(context *ctx, double value) {
    collective_reduce(ctx, &value, 1, MPI_DOUBLE, MPI_MAX);
    return value;
}

bool collective_any(context *ctx, bool condition) {
    return collective_max(ctx, condition) != 0;
}

/* The greatest of a value's negations is its least, so one reduction finds both ends. */
int collective_first_difference(context *ctx, const int64_t *values, int count) {
    int64_t ends[16][2];
    for (int i = 0; i < count; i++) {
        ends[i][0] = values[i];
        ends[i][1] = -values[i];
    }
    collective_reduce(ctx, ends, 2 * (size_t)count, MPI_INT64_T, MPI_MAX);
    for (int i = 0; i < count; i++)
        if (ends[i][0] != -ends[i][1])
            return i;
    return -1;
}

bool collective_complain(context *ctx, bool complains, char why[MESSAGE_BYTES]) {
    int complainer = (int)collective_max(ctx, complains ? ctx->rank : -1);
    if (complainer >= 0)
        collective_broadcast(ctx, why, MESSAGE_BYTES, complainer);
    return complainer >= 0;
}

int64_t collective_peak_memory(context *ctx) {
    if (port.one_process)
        return ctx->rank ? 0 : (int64_t)machine_peak_resident_bytes();
    return collective_sum(ctx, (int64_t)machine_peak_resident_bytes());
}

bool collective_would_fit(context *ctx, double bytes, char why[MESSAGE_BYTES]) {
    collective_reduce_on(ctx, ctx->topology.host_comm, &bytes, 1, MPI_DOUBLE, MPI_SUM);
    double available = bytes < HUGE_PAGE_BYTES ? bytes : alloc_available_bytes(&ctx->resources);
    snprintf(why, MESSAGE_BYTES, "needs about %s of memory on %s, which has %s available",
             text_bytes(bytes).text, ctx->topology.host, text_bytes(available).text);
    return !collective_complain(ctx, bytes > available, why);
}
