/* The steering collectives from the few calls that both simulators get right. Every message costs
 * the simulator time, so they go through trees: about 2 for each rank, and not one at each level.
 */
#include <string.h>

#include "base/collective.h"
#include "base/error.h"

enum { MOST_COPIED_BYTES = 1 << 14 };

void barrier(const context *ctx) {
    any_rank(ctx, false);
}

void broadcast(const context *ctx, void *data, size_t bytes, int root) {
    CHECKED(MPI_Bcast(data, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void gather(const context *ctx, const void *mine, size_t bytes, void *all, int root) {
    CHECKED(MPI_Gather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void all_gather(const context *ctx, const void *mine, size_t bytes, void *all) {
    gather(ctx, mine, bytes, all, 0);
    broadcast(ctx, all, bytes * (size_t)ctx->ranks, 0);
}

void all_to_all(const context *ctx, const void *send, size_t bytes_each, void *receive) {
    CHECKED(MPI_Alltoall(send, (int)bytes_each, MPI_BYTE, receive, (int)bytes_each, MPI_BYTE,
                         ctx->comm));
}

void all_reduce_on(const context *ctx, MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                   MPI_Op op) {
    (void)ctx;
    size_t item_bytes = type == MPI_INT          ? sizeof(int)
                        : type == MPI_DOUBLE_INT ? 16
                        : type == MPI_BYTE       ? 1
                                                 : 8;
    char copy[MOST_COPIED_BYTES];
    for (size_t done = 0, step = sizeof copy / item_bytes; done < count; done += step) {
        char *part = (char *)values + done * item_bytes;
        int items = (int)LESSER(step, count - done);
        memcpy(copy, part, (size_t)items * item_bytes);
        CHECKED(MPI_Reduce(copy, part, items, type, op, 0, comm));
        CHECKED(MPI_Bcast(part, items * (int)item_bytes, MPI_BYTE, 0, comm));
    }
}

/* A chain, which has the fewest messages; its simulated time does not matter. */
void sum_below_rank(const context *ctx, int64_t *values, size_t count) {
    int64_t below[MOST_COPIED_BYTES / sizeof(int64_t)];
    for (size_t done = 0; done < count; done += COUNT_OF(below)) {
        size_t items = LESSER(COUNT_OF(below), count - done), bytes = items * sizeof *below;
        memset(below, 0, bytes);
        if (ctx->rank)
            receive_bytes(ctx, below, bytes, ctx->rank - 1);
        for (size_t i = 0; i < items; i++)
            values[done + i] += below[i];
        if (ctx->rank + 1 < ctx->ranks)
            send_bytes(ctx, values + done, bytes, ctx->rank + 1);
        memcpy(values + done, below, bytes);
    }
}

void send_bytes(const context *ctx, const void *data, size_t bytes, int to) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES)
        CHECKED(MPI_Send((const char *)data + done, (int)LESSER(bytes - done, MAX_TRANSFER_BYTES),
                         MPI_BYTE, to, TAG_BYTES, ctx->comm));
}

/* All ranks read one clock, so they can agree on an instant. The second reduction takes about as
 * long as the first, which it has measured. */
double start_together(const context *ctx) {
    double last_arrival = max_real_over_ranks(ctx, MPI_Wtime());
    double start = last_arrival + 4 * max_real_over_ranks(ctx, MPI_Wtime() - last_arrival),
           now = MPI_Wtime();
    if (now < start)
        sleep_seconds(start - now);
    return GREATER(now - start, 0);
}
