/* When `hops` is full, the whole cache is emptied. */
#include "traffic/placement/route_cache.h"

#include <string.h>

bool route_cache_open(context *ctx, route_cache *c, const fabric *f, int nodes, detour aside) {
    /* A prime, so that no regular pattern of pairs falls on a few slots. */
    enum { MOST_SLOTS = 1048583, HOPS_A_SLOT = 8, FEWEST_HOPS = 1 << 21 };
    *c = (route_cache){f, aside, nodes, f->links + nodes};
    c->slot_count = LESSER((int64_t)nodes * nodes, MOST_SLOTS);
    c->hop_room = (int)GREATER(HOPS_A_SLOT * c->slot_count, nodes > 16 ? FEWEST_HOPS : 1 << 16);
    c->numbers = NEW(ctx, int, c->most_links);
    c->slots = NEW(ctx, cached_route, c->slot_count);
    c->hops = NEW(ctx, hop, c->hop_room);
    c->found = NEW(ctx, route, 1);
    return c->numbers && c->slots && c->hops && c->found;
}

void route_cache_close(route_cache *c) {
    alloc_free(c->numbers);
    alloc_free(c->slots);
    alloc_free(c->hops);
    alloc_free(c->found);
}

static void add_hop(route_cache *c, int link, double seconds_per_byte) {
    if (!c->numbers[link])
        c->numbers[link] = ++c->links_met;
    c->hops[c->hop_count++] = (hop){c->numbers[link] - 1, (float)seconds_per_byte};
}

void route_cache_fill(route_cache *c, cached_route *slot, int from, int to) {
    const fabric *f = c->fabric;
    if (c->hop_count + MOST_ROUTE_LINKS > c->hop_room) {
        memset(c->slots, 0, (size_t)c->slot_count * sizeof *c->slots);
        c->hop_count = 0;
    }
    if (from == to) {
        *slot = (cached_route){from, to, c->hop_count, 1, (float)f->network.node_latency};
        add_hop(c, f->links + from, 1 / f->network.node_bandwidth);
        return;
    }
    const route *r = c->found;
    fabric_route_with_detour(f, from, to, c->aside, c->found);
    *slot = (cached_route){from, to, c->hop_count, r->count, (float)r->latency};
    for (int i = 0; i < r->count; i++)
        add_hop(c, r->links[i], r->shares[i] / fabric_link_at(f, r->links[i]).bandwidth);
}
