/* A network's wiring and routes. They are computed from its shape on demand, so a fabric holds no
 * tables and may be copied.
 *
 * Cables join switches, port to port. A *link* is what flows share: one direction of a cable, or of
 * a bundle of cables over which every flow is spread evenly. A node's NICs are such a bundle. So
 * are all the cables out of one subtree of a fat tree, unless routing is static. */
#pragma once

#include "base/text.h"
#include "comm/context.h"
#include "network/wiring.h"

/* Local. Whatever the description leaves out of the shape is sized so that `nodes` nodes fit. Fails
 * if they cannot, or if the shape is impossible. */
int fabric_open(context *ctx, const network *n, int nodes, fabric *f);

fabric_text fabric_describe(const fabric *f);

/* Links. */

fabric_link fabric_link_at(const fabric *f, int link);
fabric_text fabric_link_name(const fabric *f, int link);
const char *link_class_name(link_class kind); /* node-link, local-link or global-link */

static inline int fabric_link_from_node(int node) {
    return 2 * node;
}

static inline int fabric_link_to_node(int node) {
    return 2 * node + 1;
}

/* Routes, between two different nodes. */

/* The links of the shortest paths, the same that fabric_next_ports follows. If every share is 1
 * there is one path, and its links are listed in order. Only a dragonfly without static routing may
 * have several. */
void fabric_route(const fabric *f, int from, int to, route *r);

void fabric_route_with_detour(const fabric *f, int from, int to, detour aside, route *r);

/* Cables, for a simulator that moves packets. */

/* How many ports of switch `at` are for other switches. */
int fabric_ports(const fabric *f, int at);
fabric_port fabric_port_at(const fabric *f, int at, int outlet);

/* The ports by which packets for `node` leave a switch on a shortest path, in equal shares.
 * Returns how many: 0 if the node is on this switch. */
int fabric_next_ports(const fabric *f, int at, int node, int ports[MOST_SWITCH_PORTS]);
