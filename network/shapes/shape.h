/* What each kind of network supplies. Its links are numbered from 0; in the fabric's numbering they
 * come after the 2 * nodes node links. */
#pragma once

#include "base/text.h"
#include "comm/context.h"
#include "network/wiring.h"

typedef struct shape {
    /* Completes f->network, and counts the rest with shape_count. */
    void (*size)(context *ctx, fabric *f, int nodes);
    void (*describe)(const fabric *f, fabric_text *out);
    /* Gives the class and the cables, and the name if `name` is not NULL. */
    fabric_link (*link_at)(const fabric *f, int link, fabric_text *name);
    /* Adds the links between two nodes' switches, and their latency. The switches are not the
     * same. */
    void (*route)(const fabric *f, int from, int to, detour aside, route *r);
    int (*ports)(const fabric *f, int at);
    fabric_port (*port_at)(const fabric *f, int at, int outlet);
    int (*next_ports)(const fabric *f, int at, int node, int *ports);
} shape;

extern const shape fat_tree_shape, dragonfly_shape, torus_shape;

#define DESCRIBE(out, ...) text_append((out)->text, sizeof(out)->text, __VA_ARGS__)

/* False, with the failure noted, if the network is too large to number. */
static inline bool shape_count(context *ctx, fabric *f, double nodes, double switches,
                               double links) {
    if (nodes > MOST_NODES)
        context_fail(ctx, STATUS_USAGE, "the network would have %.0f nodes, and the limit is %s",
                     nodes, text_count(MOST_NODES).text);
    else if (links > 8.0 * MOST_NODES)
        context_fail(ctx, STATUS_USAGE, "the network would have %.0f links, and the limit is %s",
                     links, text_count(8 * MOST_NODES).text);
    if (ctx->failure.status)
        return false;
    f->nodes = (int)nodes;
    f->switches = (int)switches;
    f->links = 2 * f->nodes + (int)links;
    return true;
}

static inline void route_add(const fabric *f, route *r, int link, double share) {
    r->links[r->count] = 2 * f->nodes + link;
    r->shares[r->count++] = (float)share;
}

static inline int divide_up(int64_t count, int64_t size) {
    return (int)((count + size - 1) / GREATER(size, 1));
}

static inline int root_above(int count, int degree) {
    for (int root = 1;; root++) {
        int64_t power = 1;
        for (int i = 0; i < degree; i++)
            power *= root;
        if (power >= count)
            return root;
    }
}
