/* Where searches start, by the vertices' numbers in the input. */
#pragma once

#include "graph/graph.h"

/* Collective. Draws distinct vertices that have neighbours, the same under any partition, and
 * returns how many there were. A graph without edges gives vertex 0. */
int roots_draw(context *ctx, const graph *g, uint64_t seed, int wanted, int64_t *roots);

/* Local. The position among this rank's vertices, or -1. */
int64_t roots_find(const graph *g, int64_t root);
