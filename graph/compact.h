/* Turns an edge list's own ids into 0..n-1, keeping their order. */
#pragma once

#include "graph/edges.h"

/* Collective. Rewrites a sealed set in place and sets its vertex count. */
int compact_ids(context *ctx, edge_set *edges);
