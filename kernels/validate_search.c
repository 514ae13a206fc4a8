/* Distances are the shortest ones if the root has 0, no edge offers a shorter way, and edges that
 * give exactly each distance lead back to the root. */
#include <math.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "graph/ghosts.h"
#include "kernels/validate.h"

typedef struct claim {
    context *ctx;
    const graph *g;
    int64_t root;
    const double *distances;
    const uint64_t *parents;
    uint64_t
        *grounded; /* for each column: whether an exact edge is known to lead nearer the root */
} claim;

static void object(const claim *c, int64_t v, const char *fault) {
    context_fail(c->ctx, STATUS_WRONG_DATA,
                 "wrong result on rank %d: vertex %lld, at distance %g, %s", c->ctx->rank,
                 (long long)graph_input_id(c->g, v), c->distances[v], fault);
}

static double distance_through(const claim *c, int64_t arc) {
    return c->distances[c->g->columns[arc]] + (c->parents ? 1 : graph_weight(c->g, arc));
}

static void examine(const claim *c, int64_t v) {
    const graph *g = c->g;
    double own = c->distances[v];
    c->grounded[v] = v == c->root || own == INFINITY;
    if (v == c->root ? own != 0 : !(own >= 0))
        object(c, v, "cannot lie there");
    for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++) {
        double through = distance_through(c, arc);
        if (through < own) {
            object(c, v, "has an edge that offers a shorter way");
            return;
        }
        if (through == own && c->distances[g->columns[arc]] < own &&
            (!c->parents || c->parents[v] == graph_global_id(g, g->columns[arc])))
            c->grounded[v] = true;
    }
}

/* Edges of no weight join vertices at one distance, which must not merely vouch for each other.
 * Returns whether any more became grounded. */
static bool ground_level_vertices(const claim *c, uint32_t *stack) {
    const graph *g = c->g;
    int64_t height = 0;
    for (int64_t v = 0; v < g->owned; v++)
        for (int64_t arc = g->offsets[v]; !c->grounded[v] && arc < g->offsets[v + 1]; arc++)
            if ((c->grounded[v] =
                     c->grounded[g->columns[arc]] && distance_through(c, arc) == c->distances[v]))
                stack[height++] = (uint32_t)v;
    bool any = height;
    while (height) {
        uint32_t v = stack[--height];
        for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++) {
            uint32_t next = g->columns[arc];
            if (next < g->owned && !c->grounded[next] &&
                (c->grounded[next] = c->distances[v] + graph_weight(g, arc) == c->distances[next]))
                stack[height++] = next;
        }
    }
    return any;
}

static search_extent measure_extent(const claim *c) {
    int64_t counts[2] = {0};
    double farthest = 0;
    for (int64_t v = 0; v < c->g->owned; v++) {
        if (!c->grounded[v] && !c->ctx->failure.status)
            object(c, v,
                   c->parents ? "has no edge to a parent one level up"
                              : "has no path of that length to the root");
        if (c->distances[v] < INFINITY) {
            counts[0]++;
            counts[1] += graph_degree(c->g, v);
            farthest = fmax(farthest, c->distances[v]);
        }
    }
    collective_reduce(c->ctx, counts, COUNT_OF(counts), MPI_INT64_T, MPI_SUM);
    return (search_extent){counts[0], counts[1] / 2, collective_max_real(c->ctx, farthest)};
}

search_extent validate_search(context *ctx, const graph *g, int64_t root, double *distances,
                              const uint64_t *parents) {
    claim c = {ctx, g, root, distances, parents, NEW(ctx, uint64_t, g->owned + g->ghosts)};
    uint32_t *stack = NEW(ctx, uint32_t, g->owned);
    search_extent extent = {0};
    if (!ghosts_fetch(ctx, g, distances)) {
        PARALLEL_LANES
        for (int lane = 0; lane < ctx->resources.threads; lane++)
            for (int64_t v = share_start(g->owned, lane, ctx->resources.threads),
                         end = share_start(g->owned, lane + 1, ctx->resources.threads);
                 v < end; v++)
                examine(&c, v);
        while (!parents && !ghosts_fetch(ctx, g, c.grounded) &&
               collective_any(ctx, ground_level_vertices(&c, stack)))
            continue;
        extent = measure_extent(&c);
    }
    alloc_free(c.grounded);
    alloc_free(stack);
    return extent;
}
