/* Walks the registry over a pattern that no graph gives: uneven links that run one way, with a
 * slow receiver that a careless sender would lap. Prints a line for each case that ran. Usage:
 * one-way RANKS_PER_NODE auto|yes */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "comm/context.h"
#include "measure/exchange/size_scan.h"
#include "measure/job.h"

/* Each rank sends to all higher ones but the last, which has no neighbours. */
static bool sends(context *ctx, int from, int to) {
    return from < to && to < ctx->ranks - 1;
}

static peer link_with(int other, int from, int to) {
    return (peer){other, 1 + 5 * from + 2 * to, 1 + (from + to) % 3, 3 * (int64_t)other};
}

static void print_row(void *data, const result *row) {
    (void)data;
    if (!row->skipped[0])
        printf("%s %s %s %lld %lld\n", row->mode, row->engine, row->memory,
               (long long)row->size_bytes, (long long)row->bytes);
}

enum { MAX_RANKS = 8, OWNED = 3, GHOSTS = OWNED * MAX_RANKS };

static void run_modes(context *ctx, const devices *d) {
    peer out[MAX_RANKS], in[MAX_RANKS];
    uint32_t items[GHOSTS];
    uint64_t ghost_ids[GHOSTS];
    /* Every rank owns three vertices, and has room for everyone's as ghosts. */
    graph g = {.first = OWNED * (int64_t)ctx->rank,
               .owned = OWNED,
               .ghosts = GHOSTS,
               .ghost_ids = ghost_ids,
               .pattern = {{0, out}, {0, in}, items, GHOSTS}};
    for (uint32_t i = 0; i < GHOSTS; i++) {
        items[i] = i % OWNED;
        ghost_ids[i] = i;
    }
    for (int other = 0; other < ctx->ranks; other++) {
        if (sends(ctx, ctx->rank, other))
            out[g.pattern.out.count++] = link_with(other, ctx->rank, other);
        if (sends(ctx, other, ctx->rank))
            in[g.pattern.in.count++] = link_with(other, other, ctx->rank);
    }
    experiment e = {.sizes = {5, 70000},
                    .size_count = 2,
                    .rounds = 2,
                    .check_rounds = 8,
                    .case_seconds = 0.1,
                    .buffer_limit_bytes = 1 << 28,
                    .in_flight = 6,
                    .stages = 2,
                    .keep_percent = 100,
                    .delayed_rank = ctx->ranks - 2,
                    .delay_seconds = 200e-6};
    while (engine_at((size_t)e.engine_count))
        e.engines[e.engine_count] = engine_at((size_t)e.engine_count), e.engine_count++;
    while (memory_kind_at((size_t)e.memory_count))
        e.memories[e.memory_count] = memory_kind_at((size_t)e.memory_count), e.memory_count++;
    const mode *modes[] = {&latency_mode, &bandwidth_mode, &halo_mode};
    char stopped[MESSAGE_BYTES];
    for (size_t i = 0; i < COUNT_OF(modes) && !ctx->failure.status; i++) {
        e.mode = modes[i];
        size_scan_run(ctx, &e, &(traffic){&g.pattern, &g}, d, print_row, NULL, stopped);
    }
}

int main(int argc, char **argv) {
    monitor console = job_monitor(true);
    context ctx = {.monitor = &console};
    devices d = {0};
    MPI_Init(&argc, &argv);
    if (argc == 3 && !job_open(&ctx, (int)strtol(argv[1], NULL, 10), 1) && ctx.ranks <= MAX_RANKS &&
        !job_open_devices(&ctx, strcmp(argv[2], "yes") ? AWARE_AUTO : AWARE_YES, &d))
        run_modes(&ctx, &d);
    if (ctx.failure.status && ctx.rank == 0)
        job_print_error(ctx.failure.message);
    job_close_devices(&d);
    ranks_close(&ctx);
    MPI_Finalize();
    return status_exit_code(ctx.failure.status);
}
