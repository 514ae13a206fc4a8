/* Routes are recomputed whenever they are needed, since that is cheap and storing them would take
 * much memory. */
#include "network/model/loads.h"

#include <math.h>

#include "base/threads.h"

bool load_table_open(load_table *t, context *ctx, const fabric *f) {
    *t = (load_table){ctx, f, NEW(ctx, int, f->links + f->nodes), .route = NEW(ctx, route, 1)};
    return t->places && t->route;
}

void load_table_close(load_table *t) {
    alloc_free(t->places);
    alloc_free(t->loads);
    alloc_free(t->route);
    *t = (load_table){0};
}

static bool add_load(load_table *t, int link) {
    const fabric *f = t->fabric;
    if (t->count == t->room) {
        int room = (int)LESSER(GREATER(16 * (int64_t)t->room, 1024), f->links + f->nodes);
        if (t->ctx->failure.status || !context_grow(t->ctx, &t->loads, (size_t)room * sizeof(load)))
            return false;
        t->room = room;
    }
    t->loads[t->count] =
        (load){link, .capacity = link < f->links ? fabric_link_at(f, link).bandwidth
                                                 : f->network.node_bandwidth};
    t->places[link] = ++t->count;
    return true;
}

const route *load_table_route(load_table *t, const node_pair *pair) {
    route *r = t->route;
    if (pair->from != pair->to) {
        fabric_route_with_detour(t->fabric, pair->from, pair->to, pair->detour, r);
        for (int end = 0; pair->held > 0 && end < HELD_LINKS; end++) {
            r->links[r->count] =
                end ? fabric_link_from_node(pair->to) : fabric_link_to_node(pair->from);
            r->shares[r->count++] = pair->held;
        }
    } else {
        r->count = 1;
        r->latency = t->fabric->network.node_latency;
        r->links[0] = t->fabric->links + pair->from;
        r->shares[0] = 1;
    }
    for (int i = 0; i < r->count; i++) {
        if (UNLIKELY(!t->places[r->links[i]]) && !add_load(t, r->links[i]))
            r->count = 0;
        r->links[i] = t->places[r->links[i]] - 1;
    }
    return r;
}

void load_table_add_background(load_table *t, const node_pair *pairs, int64_t count) {
    for (const node_pair *pair = pairs; pair < pairs + count; pair++) {
        const route *r = load_table_route(t, pair);
        for (int i = 0; i < r->count; i++) {
            t->loads[r->links[i]].other_flows += pair->flows * r->shares[i];
            t->loads[r->links[i]].other_rate += (float)pair->bytes * r->shares[i];
        }
    }
}

double load_seconds(const load *l, double bytes) {
    if (l->other_flows == 0 || l->flows == 0)
        return bytes / l->capacity;
    return bytes /
           fmax(l->capacity * l->flows / (l->flows + l->other_flows), l->capacity - l->other_rate);
}

/* Puts the pairs' bytes on their routes' links. Returns the time of the busiest link, plus the
 * longest latency. */
static double lay_pairs(load_table *t, node_pair *pairs, int64_t count) {
    double latency = 0, busiest = 0;
    for (load *l = t->loads; l < t->loads + t->count; l++)
        l->bytes = l->held_bytes = l->flows = l->largest = 0;
    for (node_pair *pair = pairs; pair < pairs + count; pair++) {
        const route *r = load_table_route(t, pair);
        pair->latency = r->latency;
        latency = GREATER(latency, r->latency);
        for (int i = 0; i < r->count; i++) {
            load *l = &t->loads[r->links[i]];
            l->bytes += pair->bytes * r->shares[i];
            l->flows += pair->flows * r->shares[i];
            l->largest = GREATER(l->largest, pair->largest);
            if (pair->held > 0 && i >= r->count - HELD_LINKS)
                l->held_bytes += pair->bytes * r->shares[i];
        }
    }
    for (const load *l = t->loads; l < t->loads + t->count; l++)
        if (l->link < t->fabric->links)
            busiest = fmax(busiest, load_seconds(l, l->bytes));
    context_beat(t->ctx);
    return busiest + latency;
}

/* Sets each pair's drain, crowded, alone and rival. Links numbered below `first` count only for
 * `alone`. */
static void survey_some(load_table *t, node_pair *pairs, int64_t count, int first) {
    for (node_pair *pair = pairs; pair < pairs + count; pair++) {
        double drain = 0, crowded = 0, alone = 0;
        const route *r = pair->flows > 0 ? load_table_route(t, pair) : NULL;
        for (int i = 0; r && i < r->count; i++) {
            const load *l = &t->loads[r->links[i]];
            double per_byte = l->link >= first ? load_seconds(l, 1) : 0;
            if (l->bytes * per_byte > drain)
                drain = l->bytes * per_byte, pair->rival = l->largest;
            crowded = GREATER(crowded, l->flows * per_byte);
            alone = GREATER(alone, r->shares[i] / l->capacity);
        }
        pair->drain = (float)drain;
        pair->crowded = (float)crowded;
        pair->alone = (float)alone;
    }
}

/* Threads can share the table here: lay_pairs has already made an entry for every link of these
 * routes, so it is only read. */
static void survey_routes(load_table *t, node_pair *pairs, int64_t count, int first) {
    enum { MANY_PAIRS = 1 << 16, MOST_LANES = 16 };
    int lanes = t->ctx->failure.status ? 0 : count > MANY_PAIRS ? MOST_LANES : 1;
    route *routes = NEW(t->ctx, route, lanes);
    if (!routes)
        return;
    PARALLEL_LANES_IF(lanes > 1)
    for (int lane = 0; lane < lanes; lane++) {
        load_table own = *t;
        int64_t start = count * lane / lanes, end = count * (lane + 1) / lanes;
        own.route = &routes[lane];
        survey_some(&own, pairs + start, end - start, first);
    }
    alloc_free(routes);
}

/* Each pair detours the fraction of its bytes by which its shortest route's `drain` exceeds
 * `limit`. */
static double lay_with_limit(load_table *t, node_pair *pairs, int64_t count, double limit) {
    for (node_pair *pair = pairs; pair < pairs + count; pair++)
        pair->detour.share = pair->drain > limit ? (float)(1 - limit / pair->drain) : 0;
    return lay_pairs(t, pairs, count);
}

/* Adaptive routers detour only as much traffic as shortens their queues. To model that, this lowers
 * the limit for as long as the busiest link gains more than the longer paths cost. */
static void adapt(load_table *t, node_pair *pairs, int64_t count, double minimal_seconds) {
    enum { MOST_TRIES = 16 };
    const double factor = 0.7;
    survey_routes(t, pairs, count, 2 * t->fabric->nodes);
    double limit = 0, best = minimal_seconds;
    for (const node_pair *pair = pairs; pair < pairs + count; pair++)
        limit = pair->from != pair->to ? fmax(limit, pair->drain) : limit;
    double best_limit = INFINITY, at_nodes = 0;
    for (const load *l = t->loads; l < t->loads + t->count; l++)
        at_nodes =
            l->link < 2 * t->fabric->nodes ? fmax(at_nodes, load_seconds(l, l->bytes)) : at_nodes;
    if (limit <= at_nodes)
        return;
    for (int tries = 0, misses = 0; tries < MOST_TRIES && misses < 2; tries++) {
        double seconds = lay_with_limit(t, pairs, count, limit *= factor);
        if (seconds < 0.99 * best)
            best = seconds, best_limit = limit;
        else
            misses++;
    }
    lay_with_limit(t, pairs, count, best_limit);
}

void load_table_set_stage(load_table *t, node_pair *pairs, int64_t count) {
    const network *n = &t->fabric->network;
    /* The more pairs there are, the fewer detours each needs for the links to be loaded evenly. */
    enum { DETOURS_OF_ALL_PAIRS = 1 << 19 };
    int groups = (int)LESSER(DETOURS_OF_ALL_PAIRS / (count + 1) + 1, MOST_DETOURS);
    for (node_pair *pair = pairs; pair < pairs + count; pair++)
        pair->detour = (detour){n->routing == ROUTING_VALIANT ? 1 : 0, groups};
    double seconds = lay_pairs(t, pairs, count);
    if (n->kind == NETWORK_DRAGONFLY && n->routing == ROUTING_ADAPTIVE && n->groups > 2)
        adapt(t, pairs, count, seconds);
    survey_routes(t, pairs, count, 0);
    for (load *l = t->loads; l < t->loads + t->count; l++) {
        l->round_bytes += l->bytes - l->held_bytes;
        l->round_seconds += (float)load_seconds(l, l->bytes);
    }
}
