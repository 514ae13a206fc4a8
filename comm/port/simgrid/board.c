/* Under SimGrid the collectives that control a run send no messages, since each would cost as much
 * to simulate as a round. The ranks share one address space, so each puts a pointer to its data on
 * a shared board, and they meet at a barrier. */
#include <simgrid/barrier.h>
#include <stdlib.h>
#include <string.h>

#include "comm/port/simulated/simulated.h"

struct board {
    sg_bar_t meeting;
    int users;
    const void *pinned[];
};

void port_join(context *ctx) {
    struct board *made = NULL;
    if (ctx->rank == 0) {
        if (!(made = calloc(1, sizeof *made + (size_t)ctx->ranks * sizeof(void *))))
            abort();
        *made = (struct board){sg_barrier_init((unsigned)ctx->ranks), ctx->ranks};
    }
    CHECKED(ctx, MPI_Bcast(&made, sizeof(void *), MPI_BYTE, 0, ctx->comm));
    ctx->board = made;
}

void port_leave(context *ctx) {
    if (--ctx->board->users)
        return;
    sg_barrier_destroy(ctx->board->meeting);
    free(ctx->board);
}

/* SMPI may be timing this rank's computation. Pause that, or the other ranks' work during the
 * barrier would be charged to this one. */
static void meet(context *ctx) {
    smpi_bench_end();
    sg_barrier_wait(ctx->board->meeting);
    smpi_bench_begin();
}

static const void *const *pin(context *ctx, const void *mine) {
    ctx->board->pinned[ctx->rank] = mine;
    meet(ctx);
    return ctx->board->pinned;
}

void collective_broadcast(context *ctx, void *data, size_t bytes, int root) {
    const void *const *all = pin(ctx, data);
    if (ctx->rank != root)
        memcpy(data, all[root], bytes);
    meet(ctx);
}

static void collect(context *ctx, const void *mine, size_t offset, size_t bytes, char *into) {
    const void *const *all = pin(ctx, mine);
    for (int rank = 0; into && rank < ctx->ranks; rank++)
        memcpy(into + (size_t)rank * bytes, (const char *)all[rank] + offset, bytes);
    meet(ctx);
}

void collective_gather(context *ctx, const void *mine, size_t bytes, void *all, int root) {
    collect(ctx, mine, 0, bytes, ctx->rank == root ? all : NULL);
}

void collective_all_to_all(context *ctx, const void *send, size_t bytes_each, void *receive) {
    collect(ctx, send, (size_t)ctx->rank * bytes_each, bytes_each, receive);
}

/* A simulator has one host, so `comm` is always the context's own. */
void collective_reduce_on(context *ctx, MPI_Comm comm, void *values, size_t count,
                          MPI_Datatype type, MPI_Op op) {
    (void)comm;
    const void *const *all = pin(ctx, values);
    for (int rank = 1; ctx->rank == 0 && rank < ctx->ranks; rank++)
        simulator_combine(values, all[rank], count, type, op);
    collective_broadcast(ctx, values, count * simulator_item_bytes(type), 0);
}
