/* A flow counts only its source's own arcs and vertices, so the counts of different processes
 * simply add up. Each lane takes one source rank at a time, and tallies into an array over all
 * targets. In a directed graph values flow against the arcs, so the reversed graph is tallied. */
#include "traffic/derive.h"

#include <stdio.h>
#include <string.h>

#include "base/groups.h"
#include "base/radix.h"
#include "base/random.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/ghosts.h"
#include "graph/rebuild.h"

typedef struct derivation {
    context *ctx;
    const graph *g;
    traffic_matrix *p;
    int *parts;        /* the part of each owned vertex and ghost */
    const int *nodes;  /* each part's node, if flows are to lead to nodes; else NULL */
    uint32_t *members; /* the owned vertices, part by part */
    int64_t *starts;
} derivation;

typedef struct tally {
    int64_t edges;
    uint32_t vertices, last_vertex; /* `last_vertex` is the last one counted, plus 1 */
} tally;

typedef struct lane_flows {
    _Alignas(CACHE_LINE_BYTES) int first_part;
    flow *flows;
    int64_t count, below;
} lane_flows;

static int fetch_parts(context *ctx, const graph *g, int *parts) {
    int64_t columns = g->owned + g->ghosts, *wide = NEW(ctx, int64_t, columns);
    for (int64_t v = 0; wide && parts && v < g->owned; v++)
        wide[v] = parts[v];
    if (!ghosts_fetch(ctx, g, wide))
        for (int64_t column = g->owned; wide && parts && column < columns; column++)
            parts[column] = (int)wide[column];
    alloc_free(wide);
    return ctx->failure.status;
}

static int assign_parts(derivation *d, const partition_method *method,
                        const partition_request *request) {
    const graph *g = d->g;
    int64_t columns = g->owned + g->ghosts;
    d->parts = NEW(d->ctx, int, columns);
    if (collective_agree(d->ctx))
        return d->ctx->failure.status;
    if (!method->assign) {
        for (int64_t column = 0, part = 0, end = 0; column < columns; column++) {
            int64_t vertex = (int64_t)graph_global_id(g, (uint32_t)column);
            if (vertex >= end || column == g->owned) {
                part = partition_block_of(vertex, g->vertices, request->parts);
                end = share_start(g->vertices, part + 1, request->parts);
            }
            d->parts[column] = (int)part;
        }
        return STATUS_OK;
    }
    if (method->assign(d->ctx, g, request, d->parts))
        return d->ctx->failure.status;
    return fetch_parts(d->ctx, g, d->parts);
}

static void count_loads(const graph *g, const int *parts, rank_load *loads) {
    for (int64_t v = 0; v < g->owned; v++) {
        loads[parts[v]].vertices++;
        loads[parts[v]].arcs += graph_degree(g, v);
    }
}

/* Groups the owned vertices by part, and gives each lane a run of parts with about the same number
 * of arcs. */
static void group_vertices(derivation *d, lane_flows *lanes) {
    const graph *g = d->g;
    rank_load *loads = d->p->loads;
    count_loads(g, d->parts, loads);
    int64_t arcs = 0;
    for (int part = 0, lane = 1; part < d->p->ranks; part++) {
        arcs += loads[part].arcs;
        for (; lane <= d->ctx->resources.threads &&
               arcs >= share_start(graph_arcs(g), lane, d->ctx->resources.threads);
             lane++)
            lanes[lane].first_part = part + 1;
    }
    group_members(d->parts, g->owned, d->p->ranks, d->starts, d->members);
}

/* Tallies one part's arcs by target. Lists the distinct targets in `met`, and returns their
 * number. */
static size_t tally_part(const derivation *d, int part, tally *tallies, uint32_t *met) {
    const graph g = *d->g;
    const int *parts = d->parts, *nodes = d->nodes;
    size_t count = 0;
    for (int64_t i = d->starts[part]; i < d->starts[part + 1]; i++) {
        uint32_t v = d->members[i];
        for (int64_t arc = g.offsets[v], end = g.offsets[v + 1]; arc < end; arc++) {
            __builtin_prefetch(&parts[g.columns[LESSER(arc + 32, graph_arcs(&g) - 1)]]);
            int target = nodes ? nodes[parts[g.columns[arc]]] : parts[g.columns[arc]];
            tally *t = &tallies[target];
            met[count] = (uint32_t)target;
            count += !t->edges++;
            t->vertices += t->last_vertex != v + 1;
            t->last_vertex = v + 1;
        }
    }
    return count;
}

static void find_flows(const derivation *d, lane_flows *lane) {
    const int ranks = d->p->ranks;
    int64_t most = 0;
    for (int part = lane->first_part; part < lane[1].first_part; part++)
        most += LESSER(d->p->loads[part].arcs, ranks);
    tally *tallies = NEW(d->ctx, tally, most ? ranks : 0);
    uint32_t *met = NEW(d->ctx, uint32_t, most ? 2 * (ranks + 1) : 0);
    lane->flows = NEW(d->ctx, flow, most);
    for (int part = lane->first_part;
         most && tallies && met && lane->flows && part < lane[1].first_part; part++) {
        size_t count = tally_part(d, part, tallies, met);
        const uint32_t *targets =
            radix_sort(met, met + ranks + 1, count, sizeof *met, bits_below((uint64_t)ranks));
        for (const uint32_t *target = targets; target < targets + count; target++) {
            if (*target != (uint32_t)(d->nodes ? d->nodes[part] : part))
                lane->flows[lane->count++] = (flow){part, (int32_t)*target, tallies[*target].edges,
                                                    tallies[*target].vertices};
            tallies[*target] = (tally){0};
        }
    }
    alloc_free(tallies);
    alloc_free(met);
}

static void join_lanes(context *ctx, lane_flows *lanes, traffic_matrix *p) {
    for (int lane = 0; lane < ctx->resources.threads; lane++)
        p->count = lanes[lane + 1].below = lanes[lane].below + lanes[lane].count;
    if (ctx->resources.threads == 1) {
        p->flows = lanes->flows;
        return;
    }
    p->flows = NEW(ctx, flow, p->count);
    PARALLEL_LANES
    for (int lane = 0; lane < ctx->resources.threads; lane++) {
        if (p->flows && lanes[lane].count)
            memcpy(p->flows + lanes[lane].below, lanes[lane].flows,
                   (size_t)lanes[lane].count * sizeof(flow));
        alloc_free(lanes[lane].flows);
    }
}

/* Each source's flows go to one process, which adds them up. */
static int combine(context *ctx, traffic_matrix *p) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    for (int64_t process = 1, i = 0; !ctx->failure.status && process <= ctx->ranks;
         starts[process++] = i)
        for (int64_t end = share_start(p->ranks, process, ctx->ranks);
             i < p->count && p->flows[i].source < end;)
            i++;
    bool strays = !ctx->failure.status && starts[ctx->rank + 1] - starts[ctx->rank] < p->count;
    received in = {0};
    if (!collective_agree(ctx) && collective_any(ctx, strays) &&
        !sparse_exchange(ctx, p->flows, starts, sizeof(flow), &in)) {
        alloc_free(p->flows);
        p->flows = in.items;
        p->count = in.starts[ctx->ranks];
        in.items = NULL;
        traffic_matrix_sort(ctx, p);
    }
    sparse_free(&in);
    alloc_free(starts);
    return collective_agree(ctx);
}

/* Expects d.parts to be filled in, unless a failure has been noted. */
static void tally_rows(derivation d) {
    context *ctx = d.ctx;
    d.members = NEW(ctx, uint32_t, d.g->owned);
    d.starts = NEW(ctx, int64_t, d.p->ranks + 2);
    d.p->loads = NEW(ctx, rank_load, d.p->ranks);
    lane_flows *lanes = NEW(ctx, lane_flows, ctx->resources.threads + 1);
    if (!ctx->failure.status) {
        group_vertices(&d, lanes);
        PARALLEL_LANES
        for (int lane = 0; lane < ctx->resources.threads; lane++)
            find_flows(&d, &lanes[lane]);
        join_lanes(ctx, lanes, d.p);
    }
    alloc_free(d.members);
    alloc_free(d.starts);
    alloc_free(lanes);
}

static void tally_reversed(derivation d) {
    graph reversed = {0};
    int *parts = NULL;
    if (!graph_change_arcs(d.ctx, d.g, ARCS_REVERSED, &reversed)) {
        if ((parts = NEW(d.ctx, int, reversed.owned + reversed.ghosts)))
            memcpy(parts, d.parts, (size_t)reversed.owned * sizeof *parts);
        if (!fetch_parts(d.ctx, &reversed, parts))
            tally_rows((derivation){d.ctx, &reversed, d.p, parts, d.nodes});
    }
    if (!d.ctx->failure.status) {
        memset(d.p->loads, 0, (size_t)d.p->ranks * sizeof *d.p->loads);
        count_loads(d.g, d.parts, d.p->loads);
    }
    graph_free(&reversed);
    alloc_free(parts);
}

static int tally_flows(derivation d) {
    (d.g->directed ? tally_reversed : tally_rows)(d);
    if (!combine(d.ctx, d.p))
        collective_reduce(d.ctx, d.p->loads, 2 * (size_t)d.p->ranks, MPI_INT64_T, MPI_SUM);
    return d.ctx->failure.status;
}

int traffic_derive(context *ctx, const graph *g, const partition_method *method,
                   const partition_request *request, traffic_matrix *p) {
    graph_stats stats = graph_describe(ctx, g);
    *p = (traffic_matrix){FROM_GRAPH,
                          request->parts,
                          stats.max_degree,
                          stats.isolated_vertices,
                          .directed = g->directed,
                          .spread = true};
    snprintf(p->partition, sizeof p->partition, "%.*s", (int)strcspn(method->name, ":"),
             method->name);
    derivation d = {ctx, g, p};
    assign_parts(&d, method, request);
    p->parts = d.parts;
    return tally_flows(d);
}

int traffic_derive_imports(context *ctx, const graph *g, const traffic_matrix *derived,
                           const int *node_of, traffic_matrix *imports) {
    *imports = (traffic_matrix){FROM_GRAPH, derived->ranks, .spread = true};
    if (!tally_flows((derivation){ctx, g, imports, derived->parts, node_of}))
        traffic_matrix_gather(ctx, imports);
    return ctx->failure.status;
}
