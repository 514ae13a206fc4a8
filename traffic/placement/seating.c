/* Lays an order over the job's own nodes. */
#include "traffic/placement/placement.h"

seating placement_seating(context *ctx) {
    const topology *t = &ctx->topology;
    int *sizes = NEW(ctx, int, t->nodes), own = t->node_of[ctx->rank], short_nodes = 0;
    seating found = {.per_node = 1};
    if (!sizes)
        return found;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        int size = ++sizes[t->node_of[rank]];
        found.per_node = GREATER(found.per_node, size);
        found.place += rank < ctx->rank && t->node_of[rank] == own;
    }
    for (int node = 0; node < t->nodes; node++) {
        if (sizes[node] > sizes[own] || (sizes[node] == sizes[own] && node < own))
            found.place += sizes[node];
        short_nodes += sizes[node] < found.per_node;
    }
    found.even = short_nodes <= 1;
    alloc_free(sizes);
    return found;
}
