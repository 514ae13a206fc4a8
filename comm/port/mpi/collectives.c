/* Each collective in its blocking form, or its non-blocking form with a sleeping wait. A simulator
 * build has comm/port/simulated/collectives.c in place of this file. */
#include <string.h>
#include <time.h>

#include "base/collective.h"
#include "base/error.h"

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

/* No rank leaves a barrier before all have entered it, so its length bounds the skew. */
double start_together(const context *ctx) {
    barrier(ctx);
    double entered = MPI_Wtime();
    barrier(ctx);
    return MPI_Wtime() - entered;
}
