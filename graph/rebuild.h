/* Turns a graph's arcs back into an edge set, from which another graph can be built. Both functions
 * are collective. */
#pragma once

#include "graph/graph.h"

typedef enum { ARCS_KEPT, ARCS_REVERSED, ARCS_BOTH_WAYS } arc_change;

/* Opens, fills and seals the set. `numbers` has a new id for each owned vertex and ghost; NULL
 * keeps the graph's ids. */
int graph_list_arcs(context *ctx, const graph *g, const uint64_t *numbers, arc_change change,
                    edge_set *edges);

/* Builds `changed` from a directed graph with its arcs reversed or made two-way. It has the same
 * vertices on the same ranks, and no weights. The caller frees it even after a failure. */
int graph_change_arcs(context *ctx, const graph *g, arc_change change, graph *changed);
