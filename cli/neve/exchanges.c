/* NEVE's tests, as experiments for the one timing loop. */
#include "cli/neve/parts.h"
#include "cli/neve/tables.h"
#include "comm/collective.h"
#include "comm/ranks.h"
#include "measure/exchange/size_scan.h"

enum { LARGE_BYTES = 8192, MANY_ARCS = 1000 };

typedef struct test {
    const neve_flags *flags;
    const graph *graph;
    const char *engine, *variant;
    work_kind work;
    bool few_rounds;
    neve_table table;
} test;

static int run_sizes(context *ctx, const test *t, const pattern *p) {
    const neve_flags *f = t->flags;
    bool bandwidth = t->table.bandwidth, once = bandwidth && f->one_round && !t->table.clique;
    experiment e = {bandwidth ? &bandwidth_mode : &latency_mode,
                    1,
                    1,
                    1,
                    {engine_named(t->engine)},
                    {memory_kind_named("host")},
                    .case_seconds = 1,
                    .in_flight = USUAL_IN_FLIGHT,
                    .keep_percent = 100,
                    .work = t->work,
                    .work_first = true,
                    .sleep_seconds = -1,
                    .delayed_rank = -1};
    char stopped[MESSAGE_BYTES];
    neve_table table = t->table;
    table.ctx = ctx;
    neve_table_begin(&table, t->variant);
    for (int64_t size = GREATER(f->least_bytes, bandwidth);
         size <= f->most_bytes && !ctx->failure.status; size = size ? 2 * size : 1) {
        bool few = size > LARGE_BYTES || t->few_rounds;
        e.sizes[0] = size;
        e.rounds = once ? 1 : bandwidth ? (few ? 20 : 100) : (few ? 1000 : 10000);
        e.warmup_rounds = once ? 0 : e.rounds / (bandwidth ? 10 : 100);
        size_scan_run(ctx, &e, &(traffic){p, t->graph, graph_arcs(t->graph)}, &(devices){0},
                      neve_table_add, &table, stopped);
    }
    return ctx->failure.status;
}

/* The centre and its neighbours all send to each other, whether or not edges join them. */
static int run_clique(context *ctx, test *t, int64_t cut_arcs) {
    const neve_flags *f = t->flags;
    int64_t degree = collective_sum(ctx, ctx->rank == f->center ? t->graph->pattern.out.count : 0);
    if (!degree)
        return context_fail(ctx, STATUS_BAD_INPUT,
                            "rank %lld has no neighbours, so -s leaves nothing to test",
                            (long long)f->center);
    int64_t messages = t->table.messages =
        f->most_messages ? LESSER(cut_arcs / degree, f->most_messages) : cut_arcs / degree;
    neve_say(ctx, "Choosing the neighborhood of process #%lld for %s test.\n", (long long)f->center,
             t->table.bandwidth ? "bandwidth" : "latency");
    if (t->table.bandwidth && f->most_messages)
        neve_say(ctx, "Number of ghost vertices set as: %lld\n", (long long)messages);
    t->table.clique = true;
    t->table.collective = false;
    t->engine = "isend";
    t->variant = "single neighborhood";
    t->work = WORK_NONE;
    context members;
    peer_list others = {(int)degree, NEW(ctx, peer, degree)};
    if (!ranks_split(ctx,
                     ctx->rank == f->center ||
                         pattern_find_peer(&t->graph->pattern.out, (int)f->center) >= 0,
                     &members) &&
        members.ranks) {
        for (int i = 0; i < others.count; i++)
            others.peers[i] = (peer){i + (i >= members.rank), messages};
        run_sizes(&members, t, &(pattern){others, others});
    }
    alloc_free(others.peers);
    return ranks_rejoin(ctx, &members);
}

/* In single precision, which decides the count where the product is nearly whole. */
static int64_t shrunk(const neve_flags *f, int64_t edges) {
    return f->shrink_percent > 0
               ? GREATER((int64_t)((float)f->shrink_percent * (float)edges / 100), 1)
               : edges;
}

static int run_bandwidth(context *ctx, test t) {
    const neve_flags *f = t.flags;
    const peer_list *whole = &t.graph->pattern.out;
    peer_list kept = {whole->count, NEW(ctx, peer, whole->count)};
    int64_t arcs[2] = {0};
    for (int i = 0; kept.peers && i < kept.count; i++) {
        kept.peers[i] = (peer){whole->peers[i].rank, shrunk(f, whole->peers[i].edges)};
        arcs[0] += whole->peers[i].edges;
        arcs[1] += kept.peers[i].edges;
    }
    collective_reduce(ctx, arcs, COUNT_OF(arcs), MPI_INT64_T, MPI_SUM);
    if (f->shrink_percent > 0)
        neve_say(ctx,
                 "Considering only %g%% of overall #ghosts, previous total outgoing #ghosts: %lld, "
                 "current total outgoing #ghosts: %lld\n",
                 f->shrink_percent, (long long)arcs[0], (long long)arcs[1]);
    t.table.bandwidth = true;
    t.table.messages = (f->one_round ? 1 : 2) * arcs[1] / GREATER(t.table.pairs, 1);
    t.few_rounds = collective_any(ctx, graph_arcs(t.graph) > MANY_ARCS);
    if (!collective_agree(ctx) && f->center >= 0)
        run_clique(ctx, &t, arcs[1]);
    else if (!ctx->failure.status)
        run_sizes(ctx, &t, &(pattern){kept, kept});
    alloc_free(kept.peers);
    return ctx->failure.status;
}

static int run_latency(context *ctx, test t, int kind) {
    const neve_flags *f = t.flags;
    const char *engines[] = {"isend", "neighbor", "allgather"},
               *variants[] = {NULL, "All-To-All", "All-Gather"};
    const char *work_names[] = {[WORK_NONE] = NULL,
                                [WORK_SLEEP] = "w usleep",
                                [WORK_ADD] = "w worksum",
                                [WORK_MAX] = "w workmax"};
    t.engine = engines[kind];
    t.work = kind           ? WORK_NONE
             : f->sleeps    ? WORK_SLEEP
             : !f->works    ? WORK_NONE
             : f->work_adds ? WORK_ADD
                            : WORK_MAX;
    t.variant = kind ? variants[kind] : work_names[t.work];
    t.table.collective = kind;
    return f->center >= 0 ? run_clique(ctx, &t, 0) : run_sizes(ctx, &t, &t.graph->pattern);
}

int neve_run_exchanges(context *ctx, const neve_flags *flags, const graph *g) {
    test t = {flags, g, "isend", .table.pairs = collective_sum(ctx, g->pattern.out.count)};
    if (!t.table.pairs && flags->center < 0 &&
        (flags->bandwidth || flags->latency[0] || flags->latency[1] || flags->latency[2]))
        context_warn(ctx, "no edge joins two ranks, so nothing is sent");
    if (flags->bandwidth)
        run_bandwidth(ctx, t);
    for (int kind = 0; kind < NEVE_LATENCY_KINDS && !ctx->failure.status; kind++)
        if (flags->latency[kind])
            run_latency(ctx, t, kind);
    return ctx->failure.status;
}
