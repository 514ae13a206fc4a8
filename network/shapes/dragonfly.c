/* A dragonfly. Port k of a router leads to router k of its group, and its global ports come after
 * those.
 *
 * Global ports are used in complete sets, each with one port to the same-numbered router of every
 * other group. The ports left over are numbered through the group, router after router, and used in
 * pairs as in a circulant graph: the first pair leads one group ahead and one behind, the second
 * pair two ahead and two behind, and so on.
 *
 * A router uses its own links to the destination's group if it has any, and otherwise those of the
 * routers in its group that do. */
#include <math.h>

#include "base/random.h"
#include "network/shapes/shape.h"

static bool is_possible(context *ctx, const network *n) {
    if (n->routers > MOST_PORTS || n->global > MOST_PORTS)
        context_fail(ctx, STATUS_USAGE,
                     "a dragonfly may have up to %d routers in a group, and as many global links "
                     "on a router, not %d and %d",
                     MOST_PORTS, n->routers, n->global);
    else if (n->groups - 1 > n->routers * n->global)
        context_fail(ctx, STATUS_USAGE,
                     "a group of %d router%s with %d global link%s each can reach %d other "
                     "group%s, and groups=%d needs %d",
                     n->routers, plural(n->routers), n->global, plural(n->global),
                     n->routers * n->global, plural(n->routers * n->global), n->groups,
                     n->groups - 1);
    return !ctx->failure.status;
}

/* A balanced dragonfly has twice as many routers in a group as nodes on a router. */
static void size(context *ctx, fabric *f, int nodes) {
    network *n = &f->network;
    int groups = n->groups;
    if (!n->nodes)
        n->nodes = n->routers && groups ? divide_up(nodes, (int64_t)n->routers * groups)
                   : n->routers         ? divide_up(n->routers, 2)
                   : groups             ? root_above(divide_up(nodes, 2 * groups), 2)
                                        : root_above(divide_up(nodes, 4), 3);
    if (!n->routers) {
        int routers = divide_up(nodes, n->nodes);
        n->routers = GREATER(2 * n->nodes, groups ? divide_up(routers, groups) : 0);
        if (n->global)
            n->routers = GREATER(n->routers, groups ? divide_up(groups - 1, n->global)
                                                    : root_above(divide_up(routers, n->global), 2));
    }
    if (!groups)
        n->groups = GREATER(divide_up(nodes, (int64_t)n->nodes * n->routers), 2);
    if (!groups && n->global)
        n->groups = (int)LESSER(n->groups, (int64_t)n->routers * n->global + 1);
    int others = GREATER(n->groups - 1, 1);
    if (!n->global)
        n->global =
            others <= n->routers ? others : GREATER(n->routers / 2, divide_up(others, n->routers));
    if (!is_possible(ctx, n))
        return;
    double routers = (double)n->groups * n->routers;
    f->nodes_per_switch = n->nodes;
    if (!shape_count(ctx, f, routers * n->nodes, routers, routers * (n->routers + n->global)))
        return;
    if (n->nodes > 1 && routers > 1)
        f->tier_nodes[f->tiers++] = n->nodes;
    if (n->routers > 1 && n->groups > 1)
        f->tier_nodes[f->tiers++] = n->nodes * n->routers;
}

static void describe(const fabric *f, fabric_text *out) {
    const network *n = &f->network;
    DESCRIBE(out, "dragonfly: %d group%s of %d router%s, with %d node%s on each", n->groups,
             plural(n->groups), n->routers, plural(n->routers), n->nodes, plural(n->nodes));
}

static int ports(const fabric *f, int at) {
    (void)at;
    return f->network.routers + f->network.global;
}

static fabric_port port_at(const fabric *f, int at, int outlet) {
    const network *n = &f->network;
    int router = at % n->routers, group = at / n->routers, others = n->groups - 1;
    fabric_port found = {-1, 0, at * ports(f, at) + outlet};
    if (outlet < n->routers)
        return (fabric_port){outlet == router ? -1 : at - router + outlet, router, found.link};
    if (!others)
        return found;
    int spare = n->global % others, first_spare = n->routers + n->global - spare;
    if (outlet < first_spare) {
        int k = (outlet - n->routers) % others, far = k + (k >= group);
        found.peer = far * n->routers + router;
        found.peer_port = outlet - k + group - (group > far);
        return found;
    }
    int slot = router * spare + outlet - first_spare, far_slot = slot ^ 1;
    int ahead = slot / 2 % others + 1;
    if (far_slot == n->routers * spare) {
        /* With an odd number of leftover ports, the last has no partner. It can only lead to the
         * group halfway round, if there is one. */
        if (n->groups % 2)
            return found;
        far_slot = slot, ahead = n->groups / 2;
    }
    int far = (group + (slot % 2 ? n->groups - ahead : ahead)) % n->groups;
    found.peer = far * n->routers + far_slot / spare;
    found.peer_port = first_spare + far_slot % spare;
    return found;
}

static fabric_link link_at(const fabric *f, int link, fabric_text *name) {
    int routers = f->network.routers, at = link / ports(f, 0), outlet = link % ports(f, 0);
    int peer = port_at(f, at, outlet).peer;
    if (name && peer >= 0 && outlet < routers)
        DESCRIBE(name, "group %d, router %d to %d", at / routers, at % routers, outlet);
    else if (name && peer >= 0)
        DESCRIBE(name, "group %d to %d, from router %d", at / routers, peer / routers,
                 at % routers);
    return (fabric_link){outlet < routers ? LINK_LOCAL : LINK_GLOBAL, peer >= 0};
}

static int lowest_first(int *found, int count, int outlet) {
    int i = count;
    while (i && found[i - 1] > outlet)
        i--;
    if (i && found[i - 1] == outlet)
        return count;
    for (int j = count; j > i; j--)
        found[j] = found[j - 1];
    found[i] = outlet;
    return count + 1;
}

/* The ports of `at` that lead to group `far` or, if it has none, to the routers that have such
 * ports. */
static int ports_to_group(const fabric *f, int at, int far, int *found) {
    const network *n = &f->network;
    int router = at % n->routers, group = at / n->routers, others = n->groups - 1, count = 0;
    int spare = n->global % others, first_spare = n->routers + n->global - spare;
    for (int outlet = n->routers + far - (far > group); outlet < first_spare; outlet += others)
        found[count++] = outlet;

    int ahead = (far - group + n->groups) % n->groups, slots = n->routers * spare;
    int paired = slots & ~1;
    int firsts[] = {2 * (ahead - 1), 2 * (others - ahead) + 1,
                    2 * ahead == n->groups ? paired : slots};
    bool direct = count > 0;
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        for (int slot = firsts[i]; slot < (i < 2 ? paired : slots); slot += 2 * others) {
            bool own = slot / spare == router;
            if (own && !direct)
                direct = true, count = 0;
            if (own || !direct)
                count = lowest_first(found, count, own ? first_spare + slot % spare : slot / spare);
        }
    }
    return count;
}

/* A `choice` of 0 or more keeps just one of those ports; -1 keeps all. */
static int ports_toward(const fabric *f, int at, int far, int choice, int *found) {
    int count = ports_to_group(f, at, far, found);
    if (choice < 0 || count < 2)
        return count;
    found[0] = found[choice % count];
    return 1;
}

static int choice_for(const fabric *f, int node) {
    return f->network.routing == ROUTING_STATIC ? node : -1;
}

static int next_ports(const fabric *f, int at, int node, int *found) {
    int routers = f->network.routers, goal = node / f->nodes_per_switch;
    if (goal / routers != at / routers)
        return ports_toward(f, at, goal / routers, choice_for(f, node), found);
    found[0] = goal % routers;
    return 1;
}

/* Adds the link out of `*at`, moves across it, and returns its latency. */
static double cross(const fabric *f, int *at, int outlet, double share, route *r) {
    fabric_port p = port_at(f, *at, outlet);
    route_add(f, r, p.link, share);
    *at = p.peer;
    return f->network.latency[outlet < f->network.routers ? LINK_LOCAL : LINK_GLOBAL];
}

static double finish_in_group(const fabric *f, int at, int goal, double share, route *r) {
    return at == goal ? 0 : cross(f, &at, goal % f->network.routers, share, r);
}

static double spread_minimally(const fabric *f, int start, int to, double share, route *r) {
    int routers = f->network.routers, goal = to / f->nodes_per_switch, far = goal / routers;
    int first[MOST_SWITCH_PORTS], second[MOST_SWITCH_PORTS];
    int count = ports_toward(f, start, far, choice_for(f, to), first);
    double slowest = 0;
    for (int i = 0; i < count; i++) {
        int gateway = start, exits = 1;
        double part = share / count, latency = 0;
        second[0] = first[i];
        if (first[i] < routers) {
            latency = cross(f, &gateway, first[i], part, r);
            exits = ports_toward(f, gateway, far, choice_for(f, to), second);
        }
        for (int j = 0; j < exits; j++) {
            int at = gateway;
            double rest = cross(f, &at, second[j], part / exits, r);
            rest += finish_in_group(f, at, goal, part / exits, r);
            slowest = fmax(slowest, latency + rest);
        }
    }
    return slowest;
}

static double enter_group(const fabric *f, int *at, int far, int choice, double share, route *r) {
    double latency = 0;
    for (int found[MOST_SWITCH_PORTS]; *at / f->network.routers != far;) {
        found[0] = 0;
        ports_toward(f, *at, far, choice, found);
        latency += cross(f, at, found[0], share, r);
    }
    return latency;
}

/* Spreads a detour over all other groups or, in a large network, over a run of consecutive ones.
 * Neighbouring nodes take neighbouring runs, which loads the links more evenly than a random choice
 * would. */
static double spread_through_others(const fabric *f, int from, int to, detour aside, route *r) {
    const network *n = &f->network;
    int start = from / n->nodes, goal = to / n->nodes, between = n->groups - 2;
    int low = LESSER(start, goal) / n->routers, high = GREATER(start, goal) / n->routers;
    int count = LESSER(between, aside.groups);
    int64_t first = (int64_t)from * count + (int64_t)(random_mix((uint64_t)(to - from)) >> 40);
    double slowest = 0, share = aside.share;
    for (int i = 0; i < count; i++) {
        int64_t turn = first + i;
        int at = start, middle = (int)(turn % between), choice = (int)(turn / between);
        middle += middle >= low;
        middle += middle >= high;
        double latency = enter_group(f, &at, middle, choice, share / count, r);
        latency += enter_group(f, &at, goal / n->routers, choice, share / count, r);
        slowest = fmax(slowest, latency + finish_in_group(f, at, goal, share / count, r));
    }
    return slowest;
}

static void find_route(const fabric *f, int from, int to, detour aside, route *r) {
    const network *n = &f->network;
    int start = from / n->nodes, goal = to / n->nodes;
    if (start / n->routers == goal / n->routers) {
        r->latency += finish_in_group(f, start, goal, 1, r);
        return;
    }
    double share = n->groups > 2 ? aside.share : 0;
    double direct = share < 1 ? spread_minimally(f, start, to, 1 - share, r) : 0;
    r->latency += fmax(direct, share > 0 ? spread_through_others(f, from, to, aside, r) : 0);
}

const shape dragonfly_shape = {size, describe, link_at, find_route, ports, port_at, next_ports};
