/* Caches the routes that a search asks for again and again. A node's route to itself is a single
 * hop through its memory. */
#pragma once

#include "network/fabric.h"

/* Links are numbered as they are met, so that a small job in a large network needs few. */
typedef struct hop {
    int link;
    float seconds_per_byte; /* per byte of the flow, allowing for this link's share */
} hop;

typedef struct cached_route {
    int from, to;
    int first, count; /* its part of `hops`; `count` is 0 in an empty slot */
    float latency;
} cached_route;

typedef struct route_cache {
    const fabric *fabric;
    detour aside;
    int nodes, most_links, links_met;
    int *numbers; /* each fabric link's number here plus 1, or 0 */
    cached_route *slots;
    int64_t slot_count;
    hop *hops;
    int hop_count, hop_room;
    route *found;
} route_cache;

/* Local; a failure is noted in the context. For the fabric's first `nodes`. Close it in any case.
 */
bool route_cache_open(context *ctx, route_cache *c, const fabric *f, int nodes, detour aside);
void route_cache_close(route_cache *c);

void route_cache_fill(route_cache *c, cached_route *slot, int from, int to);

/* Valid until the next call. */
static inline const cached_route *route_cache_find(route_cache *c, int from, int to) {
    int64_t pair = (int64_t)from * c->nodes + to;
    cached_route *slot = &c->slots[pair < c->slot_count ? pair : pair % c->slot_count];
    if (UNLIKELY(slot->from != from || slot->to != to || !slot->count))
        route_cache_fill(c, slot, from, to);
    return slot;
}
