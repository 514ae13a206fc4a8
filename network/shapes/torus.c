/* A torus, routed one dimension after another by the shorter way, and upwards on a tie. A router's
 * port 2d leads up dimension d, and port 2d + 1 down it. */
#include "network/shapes/shape.h"

static void size(context *ctx, fabric *f, int nodes) {
    network *n = &f->network;
    f->nodes_per_switch = n->nodes = GREATER(n->nodes, 1);
    if (!n->sides.dimensions) {
        int routers = divide_up(nodes, n->nodes), x = GREATER(root_above(routers, 3), 2);
        int y = GREATER(root_above(divide_up(routers, x), 2), 2);
        n->sides = (torus_sides){3, {x, y, GREATER(divide_up(routers, x * y), 2)}};
    }
    double routers = 1, crossed = 0;
    for (int d = 0; d < n->sides.dimensions; d++) {
        routers *= n->sides.length[d];
        crossed += n->sides.length[d] >> 1;
    }
    if (crossed + 2 > MOST_ROUTE_LINKS)
        context_fail(ctx, STATUS_USAGE,
                     "a route across this torus would have %.0f links, and the limit is %d",
                     crossed + 2, MOST_ROUTE_LINKS);
    shape_count(ctx, f, routers * n->nodes, routers, routers * 2 * n->sides.dimensions);
    if (n->nodes > 1 && routers > 1)
        f->tier_nodes[f->tiers++] = n->nodes;
}

static void describe(const fabric *f, fabric_text *out) {
    const network *n = &f->network;
    for (int d = 0; d < n->sides.dimensions; d++)
        DESCRIBE(out, "%s%d", d ? " x " : "torus: ", n->sides.length[d]);
    if (n->nodes > 1)
        DESCRIBE(out, " routers, with %d nodes on each", n->nodes);
    else
        DESCRIBE(out, " nodes");
}

static int ports(const fabric *f, int at) {
    (void)at;
    return 2 * f->network.sides.dimensions;
}

static fabric_port port_at(const fabric *f, int at, int outlet) {
    const int *length = f->network.sides.length;
    int stride = 1, side = length[outlet / 2];
    for (int d = 0; d < outlet / 2; d++)
        stride *= length[d];
    int here = at / stride % side, there = (here + (outlet % 2 ? side - 1 : 1)) % side;
    return (fabric_port){side > 1 ? at + (there - here) * stride : -1, outlet ^ 1,
                         at * ports(f, at) + outlet};
}

static void name_router(const fabric *f, int at, fabric_text *name) {
    const torus_sides *sides = &f->network.sides;
    for (int d = 0; d < sides->dimensions; at /= sides->length[d++])
        DESCRIBE(name, "%c%d", d ? ',' : '(', at % sides->length[d]);
    DESCRIBE(name, ")");
}

static fabric_link link_at(const fabric *f, int link, fabric_text *name) {
    int at = link / ports(f, 0), peer = port_at(f, at, link % ports(f, 0)).peer;
    if (name && peer >= 0) {
        name_router(f, at, name);
        DESCRIBE(name, " to ");
        name_router(f, peer, name);
    }
    return (fabric_link){LINK_LOCAL, peer >= 0};
}

/* The steps from `here` to `there` by the shorter way round the ring; negative for downwards. */
static int steps_along(int side, int here, int there) {
    int up = there - here + (there < here ? side : 0);
    return 2 * up <= side ? up : up - side;
}

static void find_route(const fabric *f, int from, int to, detour aside, route *r) {
    (void)aside;
    const torus_sides *sides = &f->network.sides;
    int at = from / f->nodes_per_switch, first = r->count;
    for (int d = 0, stride = 1, left = at, right = to / f->nodes_per_switch; left != right; d++) {
        int side = sides->length[d], here = left % side, there = right % side;
        bool down = steps_along(side, here, there) < 0;
        while (here != there) {
            route_add(f, r, at * 2 * sides->dimensions + 2 * d + down, 1);
            int next = down ? (here ? here : side) - 1 : here + 1 < side ? here + 1 : 0;
            at += (next - here) * stride;
            here = next;
        }
        left /= side, right /= side, stride *= side;
    }
    r->latency += (r->count - first) * f->network.latency[LINK_LOCAL];
}

static int next_ports(const fabric *f, int at, int node, int *found) {
    const int *side = f->network.sides.length;
    int d = 0, goal = node / f->nodes_per_switch;
    for (; at % side[d] == goal % side[d]; d++)
        at /= side[d], goal /= side[d];
    found[0] = 2 * d + (steps_along(side[d], at % side[d], goal % side[d]) < 0);
    return 1;
}

const shape torus_shape = {size, describe, link_at, find_route, ports, port_at, next_ports};
