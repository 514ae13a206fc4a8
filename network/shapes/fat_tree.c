/* A folded Clos network. Only the leaves are tapered: the switches above have as many ports up as
 * down, except that the top ones have only ports down. A switch's up ports are numbered first.
 *
 * A subtree has `width` switches at its top, and up port k of switch i leads to switch i + k *
 * width of the subtree above. Static routing is D-mod-k: at each level it climbs to the switch
 * numbered destination modulo width. */
#include <math.h>

#include "network/shapes/shape.h"

static int leaf_up_ports(const network *n) {
    return n->levels > 1 ? (int)(n->radix / (n->taper + 1) + 1e-9) : 0;
}

static int leaf_nodes(const network *n) {
    return (n->levels > 1 ? (int)lround(leaf_up_ports(n) * n->taper) : n->radix) / n->nics;
}

/* The nodes of a pod, which is the subtree below one port of a top switch. */
static double pod_nodes(const network *n) {
    return leaf_nodes(n) * pow(n->radix >> 1, n->levels - 2);
}

/* Finds the smallest radix that holds the job. Unless `pods` is given, at most half of a top
 * switch's ports are used, so that the tree has several pods. */
static void choose_radix(network *n, int nodes) {
    for (n->radix = 4; n->radix < MOST_PORTS; n->radix += 2) {
        double room =
            n->levels > 1 ? pod_nodes(n) * (n->pods ? n->pods : n->radix >> 1) : leaf_nodes(n);
        bool exact = n->levels == 1 || fabs(leaf_nodes(n) * n->nics - leaf_up_ports(n) * n->taper) <
                                           0.02 * leaf_nodes(n) * n->nics;
        if (room >= nodes && exact && n->radix >= n->pods)
            break;
    }
    if (n->levels > 1 && !n->pods && leaf_nodes(n))
        n->pods = (int)fmin(fmax(ceil(nodes / pod_nodes(n)), 2), n->radix);
}

static bool is_possible(context *ctx, const network *n) {
    if (n->routing == ROUTING_VALIANT)
        context_fail(ctx, STATUS_USAGE, "a fat tree's routing is minimal, adaptive or static");
    else if (n->radix < 2 || n->radix > MOST_PORTS)
        context_fail(ctx, STATUS_USAGE, "a fat tree's radix is from 2 to %d, not %d", MOST_PORTS,
                     n->radix);
    else if (n->levels > 2 && n->radix % 2)
        context_fail(ctx, STATUS_USAGE,
                     "a fat tree of %d levels needs an even radix, not %d: half the ports lead up",
                     n->levels, n->radix);
    else if (n->levels == 1 && (n->taper > 1 || n->pods))
        context_fail(ctx, STATUS_USAGE, "a fat tree of one level has no taper and no pods");
    else if (n->levels > 1 && !leaf_up_ports(n))
        context_fail(ctx, STATUS_USAGE, "a taper of %g leaves a switch of radix %d no port up",
                     n->taper, n->radix);
    else if (!leaf_nodes(n))
        context_fail(ctx, STATUS_USAGE, "a leaf of radix %d has no room for a node with %d NICs",
                     n->radix, n->nics);
    else if (n->pods > n->radix)
        context_fail(ctx, STATUS_USAGE, "switches of radix %d cannot join %d pods", n->radix,
                     n->pods);
    return !ctx->failure.status;
}

/* How many links lead up from a subtree: one for each cable with static routing, and otherwise one
 * bundle. */
static int lanes(const fabric *f, int level) {
    return f->network.routing == ROUTING_STATIC ? f->tree[level + 1].width : 1;
}

static void number_levels(context *ctx, fabric *f) {
    const network *n = &f->network;
    double nodes = n->levels > 1 ? pod_nodes(n) * n->pods : leaf_nodes(n), switches = 0, links = 0;
    if (!shape_count(ctx, f, nodes, 0, 0))
        return;
    for (int l = 0, span = 1, width = 1; l < n->levels; width *= f->tree[l++].up) {
        bool top = l + 1 == n->levels;
        int children = !l ? leaf_nodes(n) : top ? n->pods : n->radix / 2;
        int up = top ? 0 : l ? n->radix / 2 : leaf_up_ports(n);
        span *= children;
        f->tree[l] = (tree_level){children, up, span, width, (int)switches, (int)links};
        switches += nodes / span * width;
        links += 2 * nodes / span * (n->routing == ROUTING_STATIC ? (double)width * up : !top);
        if (!shape_count(ctx, f, nodes, switches, fmax(links, switches)))
            return;
        if (span > 1 && span < nodes)
            f->tier_nodes[f->tiers++] = span;
    }
    shape_count(ctx, f, nodes, switches, links);
}

static void size(context *ctx, fabric *f, int nodes) {
    network *n = &f->network;
    if (n->levels > MOST_LEVELS) {
        context_fail(ctx, STATUS_USAGE, "a fat tree has from 1 to %d levels, not %d", MOST_LEVELS,
                     n->levels);
        return;
    }
    if (!n->levels && n->radix)
        for (n->levels = 2; n->levels < MOST_LEVELS; n->levels++)
            if (pod_nodes(n) * (n->pods ? n->pods : n->radix) >= nodes || n->radix % 2)
                break;
    if (!n->levels)
        n->levels = 3;
    if (!n->radix)
        choose_radix(n, nodes);
    if (!is_possible(ctx, n))
        return;
    if (n->levels > 1 && !n->pods)
        n->pods = n->radix;
    f->nodes_per_switch = leaf_nodes(n);
    number_levels(ctx, f);
}

static void describe(const fabric *f, fabric_text *out) {
    const network *n = &f->network;
    const char *const words[] = {"one level", "two levels", "three levels", "four levels"};
    int leaves = f->nodes / f->nodes_per_switch;
    DESCRIBE(out, "fat tree of %s: ", words[n->levels - 1]);
    if (n->levels > 2)
        DESCRIBE(out, "%d pod%s of ", n->pods, plural(n->pods));
    leaves /= n->levels > 2 ? n->pods : 1;
    DESCRIBE(out, "%d %s, with %d node%s on each", leaves, leaves > 1 ? "leaves" : "leaf",
             f->nodes_per_switch, plural(f->nodes_per_switch));
    if (n->taper > 1)
        DESCRIBE(out, " and %d link%s up", f->tree[0].up, plural(f->tree[0].up));
}

/* `upper` is the switch above, by its place in its subtree. */
static int link_number(const fabric *f, int level, int subtree, int upper, bool down) {
    int count = lanes(f, level);
    return f->tree[level].first_link + 2 * (subtree * count + (count > 1 ? upper % count : 0)) +
           down;
}

static fabric_link link_at(const fabric *f, int link, fabric_text *name) {
    int level = 0;
    while (link >= f->tree[level + 1].first_link)
        level++;
    int count = lanes(f, level), index = (link - f->tree[level].first_link) / 2;
    int cables = f->tree[level + 1].width / count;
    if (name) {
        const char *part = !level ? "leaf" : level + 2 == f->network.levels ? "pod" : "block";
        DESCRIBE(name, "%s %s %d", link % 2 ? "down to" : "up from", part, index / count);
        if (count > 1)
            DESCRIBE(name, ", cable %d", index % count);
    }
    return (fabric_link){level ? LINK_GLOBAL : LINK_LOCAL, cables};
}

static void find_route(const fabric *f, int from, int to, detour aside, route *r) {
    (void)aside;
    int level = 0, down[MOST_LEVELS];
    for (int a, b; (a = from / f->tree[level].span) != (b = to / f->tree[level].span); level++) {
        route_add(f, r, link_number(f, level, a, to, false), 1);
        down[level] = link_number(f, level, b, to, true);
        r->latency += 2 * f->network.latency[level ? LINK_GLOBAL : LINK_LOCAL];
    }
    while (level--)
        route_add(f, r, down[level], 1);
}

typedef struct place {
    int level, subtree, index;
} place;

static place place_of(const fabric *f, int at) {
    int level = f->network.levels - 1;
    while (at < f->tree[level].first_switch)
        level--;
    const tree_level *t = &f->tree[level];
    return (place){level, (at - t->first_switch) / t->width, (at - t->first_switch) % t->width};
}

static int ports(const fabric *f, int at) {
    int level = place_of(f, at).level;
    return f->tree[level].up + (level ? f->tree[level].children : 0);
}

static fabric_port port_at(const fabric *f, int at, int outlet) {
    place p = place_of(f, at);
    const tree_level *t = &f->tree[p.level];
    if (outlet < t->up) {
        const tree_level *above = t + 1;
        int upper = p.index + outlet * t->width;
        return (fabric_port){above->first_switch + p.subtree / above->children * above->width +
                                 upper,
                             above->up + p.subtree % above->children,
                             link_number(f, p.level, p.subtree, upper, false)};
    }
    const tree_level *below = t - 1;
    int subtree = p.subtree * t->children + outlet - t->up;
    return (fabric_port){below->first_switch + subtree * below->width + p.index % below->width,
                         p.index / below->width,
                         link_number(f, p.level - 1, subtree, p.index, true)};
}

static int next_ports(const fabric *f, int at, int node, int *found) {
    place p = place_of(f, at);
    const tree_level *t = &f->tree[p.level];
    if (node / t->span == p.subtree) {
        found[0] = t->up + node / t[-1].span % t->children;
        return 1;
    }
    if (f->network.routing == ROUTING_STATIC) {
        found[0] = node / t->width % t->up;
        return 1;
    }
    for (int outlet = 0; outlet < t->up; outlet++)
        found[outlet] = outlet;
    return t->up;
}

const shape fat_tree_shape = {size, describe, link_at, find_route, ports, port_at, next_ports};
