/* What a rank's ghosts imply: its neighbours, and what each of them needs from it. */
#pragma once

#include "graph/graph.h"

/* Collective. Fills g->pattern from the rows and the ghost ids. */
int ghosts_derive_pattern(context *ctx, graph *g);

/* Collective, and agrees on any earlier failure. `values` has 8 bytes for each owned vertex, then
 * for each ghost. Fills the ghosts' values from their owners. */
int ghosts_fetch(context *ctx, const graph *g, void *values);

/* Local. For each cut arc in CSR order, the index in pattern.in of the neighbour that owns its
 * target; NULL on failure. The caller frees it. */
int *ghosts_walk_order(context *ctx, const graph *g);
