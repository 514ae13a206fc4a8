/* The `metis` partition. METIS is serial, so this is the only method that gathers the graph on one
 * rank. */
#include "graph/partition.h"
#include "graph/room.h"

#ifndef FIRN_WITH_METIS

int assign_metis(context *ctx, const graph *g, const partition_request *request, int *parts) {
    (void)g, (void)request, (void)parts;
    return context_fail(ctx, STATUS_BAD_INPUT,
                        "--partition metis needs METIS: install libmetis-dev and run make again");
}

#else

#include <metis.h>
#include <string.h>

#include "base/text.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/rebuild.h"

/* Roughly what METIS's coarser graphs add to the copy that it is given. */
enum { METIS_WORDS_PER_ARC = 16, METIS_WORDS_PER_VERTEX = 32 };

static int gather_graph(context *ctx, const graph *g, received *offsets, received *targets) {
    int64_t arcs = graph_arcs(g), below = arcs, lead = ctx->rank == 0;
    collective_sum_below(ctx, &below, 1);
    idx_t *ends = NEW(ctx, idx_t, g->owned + lead), *ids = NEW(ctx, idx_t, arcs);
    for (int64_t v = 0; ends && v < g->owned; v++)
        ends[lead + v] = (idx_t)(below + g->offsets[v + 1]);
    for (int64_t arc = 0; ids && arc < arcs; arc++)
        ids[arc] = (idx_t)graph_global_id(g, g->columns[arc]);
    if (!sparse_gather(ctx, ends, g->owned + lead, sizeof *ends, offsets))
        sparse_gather(ctx, ids, arcs, sizeof *ids, targets);
    alloc_free(ends);
    alloc_free(ids);
    return ctx->failure.status;
}

static void run_metis(context *ctx, idx_t vertices, idx_t *offsets, idx_t *targets,
                      const partition_request *request, idx_t *parts) {
    idx_t options[METIS_NOPTIONS], constraints = 1, count = request->parts, cut = 0;
    /* METIS divides by zero for one part, and complains on stdout about more parts than vertices.
     */
    if (count == 1 || vertices <= count) {
        for (idx_t v = 0; v < vertices; v++)
            parts[v] = v % count;
        return;
    }
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = (idx_t)(request->seed & INT32_MAX);
    /* The k-way method leaves parts empty when they are only a few vertices each. */
    bool tiny_parts = vertices / count < 16;
    int code = (tiny_parts ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
        &vertices, &constraints, offsets, targets, NULL, NULL, NULL, &count, NULL, NULL, options,
        &cut, parts);
    if (code != METIS_OK)
        context_fail(ctx, STATUS_BAD_INPUT, "METIS failed: %s",
                     code == METIS_ERROR_MEMORY ? "out of memory" : "internal error");
}

static int assign_undirected(context *ctx, const graph *g, const partition_request *request,
                             int *parts) {
    if (IDXTYPEWIDTH == 32 && GREATER(g->vertices, 2 * g->edges) >= INT32_MAX)
        return context_fail(
            ctx, STATUS_BAD_INPUT,
            "this METIS has 32-bit indices, too few for %s arcs; use --partition file:PATH",
            text_count(2 * g->edges).text);
    double words =
        METIS_WORDS_PER_ARC * 2 * (double)g->edges + METIS_WORDS_PER_VERTEX * (double)g->vertices;
    if (room_require(ctx, ctx->rank ? 0 : words * sizeof(idx_t), "METIS, which runs on one rank,"))
        return ctx->failure.status;

    received offsets = {0}, targets = {0}, mine = {0};
    idx_t *all = NEW(ctx, idx_t, ctx->rank ? 0 : g->vertices);
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    if (!gather_graph(ctx, g, &offsets, &targets) && ctx->rank == 0) {
        if (g->edges > 1 << 20)
            context_inform(ctx, "partitioning with METIS");
        run_metis(ctx, (idx_t)g->vertices, offsets.items, targets.items, request, all);
        memcpy(starts, g->owners.starts, ((size_t)ctx->ranks + 1) * sizeof *starts);
    }
    if (!sparse_exchange(ctx, all, starts, sizeof *all, &mine))
        for (int64_t v = 0; v < g->owned; v++)
            parts[v] = (int)((const idx_t *)mine.items)[v];
    sparse_free(&offsets);
    sparse_free(&targets);
    sparse_free(&mine);
    alloc_free(all);
    alloc_free(starts);
    return ctx->failure.status;
}

int assign_metis(context *ctx, const graph *g, const partition_request *request, int *parts) {
    graph both_ways = {0};
    if (!g->directed || !graph_change_arcs(ctx, g, ARCS_BOTH_WAYS, &both_ways))
        assign_undirected(ctx, g->directed ? &both_ways : g, request, parts);
    graph_free(&both_ways);
    return ctx->failure.status;
}

#endif
