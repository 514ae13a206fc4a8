/* The steering collectives that both simulators get alike. sst.c and simgrid_board.c have the rest.
 */
#include <string.h>

#include "base/collective.h"
#include "base/error.h"

/* Sharing a link among all the messages of a rank that deals to the others would take SimGrid
 * quadratic time, so there each send waits to be received. */
#ifdef FIRN_SIMGRID
#define SIMULATOR_SEND MPI_Ssend
#else
#define SIMULATOR_SEND MPI_Send
#endif

void barrier(const context *ctx) {
    any_rank(ctx, false);
}

void all_gather(const context *ctx, const void *mine, size_t bytes, void *all) {
    gather(ctx, mine, bytes, all, 0);
    broadcast(ctx, all, bytes * (size_t)ctx->ranks, 0);
}

/* A chain, which has the fewest messages; its simulated time does not matter. */
void sum_below_rank(const context *ctx, int64_t *values, size_t count) {
    int64_t below[1024];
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
        CHECKED(SIMULATOR_SEND((const char *)data + done,
                               (int)LESSER(bytes - done, MAX_TRANSFER_BYTES), MPI_BYTE, to,
                               TAG_BYTES, ctx->comm));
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
