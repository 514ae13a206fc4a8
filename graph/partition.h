/* Which rank owns which vertex. A graph is first built in blocks; any other method assigns parts
 * on that graph, and it is then renumbered so that each rank again owns one range. */
#pragma once

#include "graph/graph.h"

typedef struct partition_request {
    const char *argument; /* what follows "name:" */
    uint64_t seed;
    int parts;
} partition_request;

typedef struct partition_method {
    const char *name; /* ends in ':' if it takes an argument */
    /* Collective. Given a graph in blocks, fills in each owned vertex's part. NULL for the block
     * method itself. */
    int (*assign)(context *ctx, const graph *g, const partition_request *request, int *parts);
} partition_method;

/* Local. Finds the method that `text` names, and its argument; fails with a hint if none. */
const partition_method *partition_find(context *ctx, const char *text, const char **argument);

/* The part whose block holds `index`, when `total` things are cut as share_start cuts them. */
int partition_block_of(int64_t index, int64_t total, int parts);

/* Collective. Rank r gets floor(n·r/P) up to floor(n·(r+1)/P). */
int partition_blocks(context *ctx, int64_t vertices, ranges *owners);

/* Collective. Rebuilds the graph with each vertex on the rank of its part. */
int partition_apply(context *ctx, graph *g, const int *parts);

int assign_metis(context *ctx, const graph *g, const partition_request *request, int *parts);
int assign_from_file(context *ctx, const graph *g, const partition_request *request, int *parts);
