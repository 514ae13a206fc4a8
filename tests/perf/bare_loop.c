/* Firn's timing loop against loops with nothing in them but the MPI calls, in turns in one launch,
 * on the same buffers. Prints "engine bytes firn_us bare_us ratio". Usage: bare-loop INPUT [FILE],
 * where FILE gets the process graph in the form that the OSU benchmarks read. */
#include <stdio.h>
#include <string.h>

#include "comm/collective.h"
#include "graph/load.h"
#include "measure/exchange/trial.h"
#include "measure/job.h"

enum { TURNS = 201, MAX_PEERS = 64 };

/* The last is the floor for `shared`: a store into each neighbour's cache line, and a poll. */
typedef enum { BARE_ISEND, BARE_NEIGHBOR, BARE_FLAGS } bare_kind;

typedef struct flag_line {
    _Alignas(128) _Atomic uint64_t round;
} flag_line;

typedef struct bare {
    flag_line (*flags)[MAX_PEERS][2]; /* by receiver, sender and parity */
    uint64_t round;
    MPI_Comm comm, topology;
    const channel *buffers;
    int peers, ranks[MAX_PEERS], counts[MAX_PEERS], offsets[MAX_PEERS];
} bare;

static void flag_round(bare *b, int rank) {
    uint64_t round = ++b->round;
    for (int i = 0; i < b->peers; i++)
        atomic_store_explicit(&b->flags[b->ranks[i]][rank][round & 1].round, round,
                              memory_order_release);
    for (int i = 0; i < b->peers; i++)
        __builtin_prefetch(&b->flags[rank][b->ranks[i]][round & 1]);
    for (int i = 0; i < b->peers; i++)
        while (atomic_load_explicit(&b->flags[rank][b->ranks[i]][round & 1].round,
                                    memory_order_acquire) != round)
            continue;
}

static void share_flags(context *ctx, bare *b, MPI_Win *win) {
    MPI_Aint bytes = ctx->rank ? 0 : (MPI_Aint)((MAX_PEERS + 1) * sizeof *b->flags);
    char *base = NULL;
    int unit = 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, ctx->comm, &base, win);
    memset(base ? base : (char *)&unit, 0, (size_t)bytes);
    MPI_Win_shared_query(*win, 0, &bytes, &unit, &base);
    b->flags = (void *)(base + -(uintptr_t)base % sizeof(flag_line));
}

static double bare_rounds(context *ctx, bare *b, bare_kind kind, int rounds) {
    MPI_Request requests[2 * MAX_PEERS];
    char *send = b->buffers->send, *receive = b->buffers->receive;
    collective_barrier(ctx);
    collective_barrier(ctx);
    double start = MPI_Wtime();
    for (int round = 0; round < rounds; round++) {
        if (kind == BARE_FLAGS) {
            flag_round(b, ctx->rank);
            continue;
        }
        if (kind == BARE_NEIGHBOR) {
            MPI_Neighbor_alltoallv(send, b->counts, b->offsets, MPI_BYTE, receive, b->counts,
                                   b->offsets, MPI_BYTE, b->topology);
            continue;
        }
        for (int i = 0; i < b->peers; i++)
            MPI_Irecv(receive + b->offsets[i], b->counts[i], MPI_BYTE, b->ranks[i], TAG_DATA,
                      b->comm, &requests[i]);
        for (int i = 0; i < b->peers; i++)
            MPI_Isend(send + b->offsets[i], b->counts[i], MPI_BYTE, b->ranks[i], TAG_DATA, b->comm,
                      &requests[b->peers + i]);
        MPI_Waitall(2 * b->peers, requests, wait_no_statuses());
    }
    return collective_max_real(ctx, MPI_Wtime() - start) / rounds;
}

static void compare(slice_timer *timer, const graph *g, const engine *contender, bare_kind kind,
                    int64_t size) {
    context *ctx = timer->ctx;
    experiment e = {
        .mode = &latency_mode, .in_flight = 256, .keep_percent = 100, .delayed_rank = -1};
    traffic t = {&g->pattern, g};
    workload w = {&e, &t, &(resident){0}, contender, memory_kind_at(0), (size_t)size};
    plan p;
    if (experiment_plan(ctx, &e, &t, size, &p) || workload_open(ctx, &w, &p) ||
        ctx->ranks > MAX_PEERS || ctx->topology.nodes > 1)
        context_break(ctx, STATUS_BAD_INPUT, "this needs at most %d ranks, on one node. %s",
                      MAX_PEERS, ctx->failure.message);
    bare b = {.comm = ctx->comm, .buffers = &w.channel, .peers = p.out.count};
    MPI_Win win;
    share_flags(ctx, &b, &win);
    for (int i = 0; i < b.peers; i++) {
        b.ranks[i] = p.out.links[i].rank;
        b.counts[i] = (int)size;
        b.offsets[i] = (int)p.out.links[i].offset;
    }
    MPI_Dist_graph_create_adjacent(ctx->comm, b.peers, b.ranks, b.counts, b.peers, b.ranks,
                                   b.counts, MPI_INFO_NULL, 0, &b.topology);
    workload_fill(&w);
    bare_rounds(ctx, &b, kind, 4);
    int rounds = (int)LESSER(1 + 1e-3 / bare_rounds(ctx, &b, kind, 8), timer_most_rounds());

    series times[3] = {{0}};
    for (int turn = 0; turn < (rounds > 1 ? TURNS : TURNS / 5); turn++) {
        double seconds[3];
        for (int step = 0; step < 2; step++) {
            int side = (turn + step) % 2;
            seconds[side] = side ? bare_rounds(ctx, &b, kind, rounds)
                                 : timer_run(timer, &w, WHOLE_ROUND, rounds, false) / rounds;
        }
        seconds[2] = seconds[0] / seconds[1];
        for (int i = 0; i < 3; i++)
            series_append(ctx, &times[i], &seconds[i], 1);
    }
    if (ctx->rank == 0)
        printf(
            "%s%s %lld %.3f %.3f %.4f\n", contender->name, ctx->wait == WAIT_BLOCK ? "/block" : "",
            (long long)size, 1e6 * series_summarise(ctx, &times[0]).median,
            1e6 * series_summarise(ctx, &times[1]).median, series_summarise(ctx, &times[2]).median);
    for (int i = 0; i < 3; i++)
        series_free(&times[i]);
    MPI_Comm_free(&b.topology);
    MPI_Win_free(&win);
    workload_close(&w);
    plan_free(&p);
}

static void write_process_graph(context *ctx, const pattern *p, const char *path) {
    for (int rank = 0; rank < ctx->ranks; rank++, collective_barrier(ctx)) {
        FILE *file = rank == ctx->rank ? fopen(path, rank ? "a" : "w") : NULL;
        for (int i = 0; file && i < p->out.count; i++)
            fprintf(file, "%d, %d\n", rank, p->out.peers[i].rank);
        if (file)
            fclose(file);
    }
}

int main(int argc, char **argv) {
    extern const engine isend_engine, neighbor_engine, shared_engine;
    monitor console = job_monitor(true);
    context ctx = {.monitor = &console};
    graph g = {0};
    load_report report;
    slice_timer timer;
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    if (argc < 2 || job_open(&ctx, 0, 1) ||
        graph_load(&ctx, &(load_request){{.path = argv[1]}, "block", 1}, &g, &report))
        context_break(&ctx, STATUS_USAGE, "usage: bare-loop INPUT [FILE]; %s", ctx.failure.message);
    if (argc > 2)
        write_process_graph(&ctx, &g.pattern, argv[2]);
    timer_open(&ctx, &timer, 0);
    for (int i = 0; i < 4; i++)
        compare(&timer, &g, i < 2 ? &isend_engine : &neighbor_engine,
                i < 2 ? BARE_ISEND : BARE_NEIGHBOR, i % 2 ? 1 << 20 : 8);
    compare(&timer, &g, &shared_engine, BARE_FLAGS, 8);
    /* The bare loop calls MPI_Waitall, which Firn does only on request. */
    ctx.wait = WAIT_BLOCK;
    compare(&timer, &g, &isend_engine, BARE_ISEND, 8);
    timer_close(&timer);
    graph_free(&g);
    ranks_close(&ctx);
    MPI_Finalize();
    return 0;
}
