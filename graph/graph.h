/* One rank's part of a simple graph: a CSR, its ghosts, and the traffic they imply. A row's owner
 * needs the values of its columns. */
#pragma once

#include "comm/pattern.h"
#include "graph/edges.h"
#include "graph/ranges.h"

typedef struct graph {
    int64_t vertices, edges; /* of the whole graph; an edge of a directed one is an arc */
    bool directed;
    bool had_own_ids; /* the input was an edge list, whose ids may have gaps */
    ranges owners;    /* rank r owns the vertices of range r */

    int64_t first, owned; /* this rank's vertices */
    int64_t *offsets;     /* owned + 1 entries */
    /* A column below `owned` is a vertex of this rank; any other is ghost number column - owned.
     * Each row is sorted by global id. */
    uint32_t *columns;
    double *weights; /* NULL on every rank when all are 1 */

    int64_t ghosts;
    uint64_t *ghost_ids; /* ascending, so each owner's ghosts are contiguous */
    pattern pattern;

    uint64_t *input_ids; /* each owned vertex's number in the input, if a partition changed it */
} graph;

/* Collective. Builds the graph from sealed edges with ids 0..n-1, and frees them. The caller zeroes
 * `g`, then sets `directed` and `owners`, the latter with ranges_index. */
int graph_build(context *ctx, edge_set *edges, graph *g);

/* Accepts a half-built graph. */
void graph_free(graph *g);

static inline int64_t graph_arcs(const graph *g) {
    return g->offsets[g->owned];
}

static inline int64_t graph_total_arcs(const graph *g) {
    return g->directed ? g->edges : 2 * g->edges;
}

static inline uint64_t graph_global_id(const graph *g, uint32_t column) {
    return column < g->owned ? (uint64_t)g->first + column : g->ghost_ids[column - g->owned];
}

/* The number that users know an owned vertex by. */
static inline int64_t graph_input_id(const graph *g, int64_t vertex) {
    return g->input_ids ? (int64_t)g->input_ids[vertex] : g->first + vertex;
}

static inline int64_t graph_degree(const graph *g, int64_t vertex) {
    return g->offsets[vertex + 1] - g->offsets[vertex];
}

static inline double graph_weight(const graph *g, int64_t arc) {
    return g->weights ? g->weights[arc] : 1;
}
