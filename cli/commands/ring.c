/* `ring`: an exchange whose pattern is made up, and whose engine is MPI_Sendrecv. */
#include "cli/commands/exchange/exchange.h"

static int run_ring(session *s) {
    context *ctx = s->ctx;
    experiment e;
    if (exchange_prepare(s, &e))
        return ctx->failure.status;
    e.engines[0] = &sendrecv_engine;
    e.sizes[0] = (s->options->count < 0 ? 1 << 20 : s->options->count) * (int64_t)sizeof(int32_t);
    peer next = {(ctx->rank + 1) % ctx->ranks, 1, 1, 0},
         previous = {(ctx->rank + ctx->ranks - 1) % ctx->ranks, 1, 1, 0};
    exchange_measure(s, ctx, &e, &(traffic){&(pattern){.out = {1, &next}, .in = {1, &previous}}},
                     NULL);
    return ctx->failure.status;
}

const command ring_command = {"ring",
                              "",
                              0,
                              FOR_SHOWING | FOR_TIMING | FOR_GPU | FOR_RING,
                              run_ring,
                              &ring_mode,
                              "Time MPI_Sendrecv round a ring, cold and warm",
                              "mpiexec -n 4 firn ring --memory host,cuda"};
