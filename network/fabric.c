/* What all kinds of network share, including the links between nodes and their switches; and the
 * crossbar, which has only those links. */
#include "network/fabric.h"

#include "network/shapes/shape.h"

static void size_crossbar(context *ctx, fabric *f, int nodes) {
    if (!f->network.nodes)
        f->network.nodes = nodes;
    f->nodes_per_switch = f->network.nodes;
    shape_count(ctx, f, f->network.nodes, 1, 0);
}

static void describe_crossbar(const fabric *f, fabric_text *out) {
    DESCRIBE(out, "switch: %d node%s on one crossbar", f->nodes, plural(f->nodes));
}

static const shape *shape_of(const fabric *f) {
    static const shape crossbar_shape = {size_crossbar, describe_crossbar};
    static const shape *const shapes[] = {[NETWORK_SWITCH] = &crossbar_shape,
                                          [NETWORK_FAT_TREE] = &fat_tree_shape,
                                          [NETWORK_DRAGONFLY] = &dragonfly_shape,
                                          [NETWORK_TORUS] = &torus_shape};
    return shapes[f->network.kind];
}

int fabric_open(context *ctx, const network *n, int nodes, fabric *f) {
    *f = (fabric){*n};
    if (n->nics > MOST_PORTS)
        return context_fail(ctx, STATUS_USAGE, "a node may have up to %d NICs, not %d", MOST_PORTS,
                            n->nics);
    shape_of(f)->size(ctx, f, GREATER(nodes, 1));
    if (!ctx->failure.status && f->nodes < nodes)
        context_fail(ctx, STATUS_USAGE,
                     "the job needs %s nodes, and the network has %s (%s); raise --ranks-per-node, "
                     "or describe a larger network",
                     text_count(nodes).text, text_count(f->nodes).text, fabric_describe(f).text);
    return ctx->failure.status;
}

fabric_text fabric_describe(const fabric *f) {
    fabric_text out = {""};
    shape_of(f)->describe(f, &out);
    return out;
}

fabric_link fabric_link_at(const fabric *f, int link) {
    fabric_link found = link < 2 * f->nodes ? (fabric_link){LINK_NODE, f->network.nics}
                                            : shape_of(f)->link_at(f, link - 2 * f->nodes, NULL);
    found.bandwidth = found.cables * f->network.bandwidth[found.kind];
    found.latency = f->network.latency[found.kind];
    return found;
}

fabric_text fabric_link_name(const fabric *f, int link) {
    fabric_text name = {""};
    if (link < 2 * f->nodes)
        DESCRIBE(&name, "%s node %d", link % 2 ? "into" : "out of", link / 2);
    else
        shape_of(f)->link_at(f, link - 2 * f->nodes, &name);
    return name;
}

const char *link_class_name(link_class kind) {
    return kind == LINK_NODE ? "node-link" : kind == LINK_LOCAL ? "local-link" : "global-link";
}

void fabric_route_with_detour(const fabric *f, int from, int to, detour aside, route *r) {
    r->count = 1;
    r->latency = 2 * f->network.latency[LINK_NODE];
    r->links[0] = fabric_link_from_node(from);
    r->shares[0] = 1;
    if (from / f->nodes_per_switch != to / f->nodes_per_switch)
        shape_of(f)->route(f, from, to, aside, r);
    r->links[r->count] = fabric_link_to_node(to);
    r->shares[r->count++] = 1;
}

void fabric_route(const fabric *f, int from, int to, route *r) {
    fabric_route_with_detour(f, from, to, (detour){0}, r);
}

int fabric_ports(const fabric *f, int at) {
    return f->switches > 1 ? shape_of(f)->ports(f, at) : 0;
}

fabric_port fabric_port_at(const fabric *f, int at, int outlet) {
    fabric_port found = shape_of(f)->port_at(f, at, outlet);
    found.link += 2 * f->nodes;
    return found;
}

int fabric_next_ports(const fabric *f, int at, int node, int ports[MOST_SWITCH_PORTS]) {
    return at == node / f->nodes_per_switch ? 0 : shape_of(f)->next_ports(f, at, node, ports);
}
