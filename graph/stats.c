/* Degrees, and the least, most and total of each rank's share. */
#include "graph/stats.h"

#include <string.h>

#include "comm/collective.h"

static void reduce_shares(context *ctx, const int64_t *mine, int64_t *result, MPI_Op op) {
    memcpy(result, mine, SHARE_KINDS * sizeof *mine);
    collective_reduce(ctx, result, SHARE_KINDS, MPI_INT64_T, op);
}

/* Counts the vertices with incoming arcs but no outgoing ones. Their rows are empty, but they are
 * not isolated. */
static int64_t count_only_reached(context *ctx, const graph *g) {
    bool *reached = NEW(ctx, bool, g->owned + g->ghosts);
    int64_t count = 0;
    if (reached) {
        for (int64_t arc = 0; arc < graph_arcs(g); arc++)
            reached[g->columns[arc]] = true;
        for (int64_t i = 0; i < g->pattern.send_item_count; i++)
            reached[g->pattern.send_items[i]] = true;
        for (int64_t v = 0; v < g->owned; v++)
            count += reached[v] && !graph_degree(g, v);
    }
    alloc_free(reached);
    collective_agree(ctx);
    return count;
}

graph_stats graph_describe(context *ctx, const graph *g) {
    graph_stats stats = {.components = -1,
                         .mine = {[SHARE_VERTICES] = g->owned,
                                  [SHARE_ARCS] = graph_arcs(g),
                                  [SHARE_GHOSTS] = g->ghosts,
                                  [SHARE_NEIGHBORS] = g->pattern.out.count}};
    for (int i = 0; i < g->pattern.out.count; i++)
        stats.mine[SHARE_CUT_EDGES] += g->pattern.out.peers[i].edges;
    for (int64_t v = 0; v < g->owned; v++) {
        int64_t degree = graph_degree(g, v);
        stats.max_degree = GREATER(stats.max_degree, degree);
        stats.isolated_vertices += degree == 0;
    }
    if (g->directed)
        stats.isolated_vertices -= count_only_reached(ctx, g);
    stats.max_degree = collective_max(ctx, stats.max_degree);
    stats.isolated_vertices = collective_sum(ctx, stats.isolated_vertices);
    reduce_shares(ctx, stats.mine, stats.least, MPI_MIN);
    reduce_shares(ctx, stats.mine, stats.most, MPI_MAX);
    reduce_shares(ctx, stats.mine, stats.total, MPI_SUM);
    return stats;
}
