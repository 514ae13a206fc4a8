/* The owner chooses the gateways, since only it knows which ranks of a node need its entries. Each
 * of those ranks then asks its gateway for the entries, and is told their positions among the
 * imports. */
#include "comm/engines/node_aware/gateways.h"

#include <string.h>

#include "base/groups.h"
#include "base/radix.h"
#include "comm/collective.h"
#include "comm/engines/node_aware/gateway_rules.h"
#include "comm/sparse.h"

static void name_gateways(context *ctx, const halo_side *owned, int *gateways) {
    const topology *t = &ctx->topology;
    int *nodes = NEW(ctx, int, owned->count);
    int64_t *starts = NEW(ctx, int64_t, t->nodes + 2), place = 0;
    uint32_t *by_node = NEW(ctx, uint32_t, owned->count);
    if (!ctx->failure.status) {
        for (int rank = 0; rank < ctx->rank; rank++)
            place += t->node_of[rank] == t->node_of[ctx->rank];
        for (int i = 0; i < owned->count; i++)
            nodes[i] = t->node_of[owned->links[i].rank];
        group_members(nodes, owned->count, t->nodes, starts, by_node);
        for (int i = 0; i < owned->count; i++) {
            int64_t first = starts[nodes[i]], count = starts[nodes[i] + 1] - first;
            int64_t chosen = gateway_for_owner(t->node_of[ctx->rank], place, count);
            gateways[i] = owned->links[by_node[first + chosen]].rank;
        }
    }
    alloc_free(nodes);
    alloc_free(starts);
    alloc_free(by_node);
}

/* Tells each rank that needs our entries its gateway. `heard` gets our own gateway for each link of
 * the ghosts' side. */
static int hear_gateways(context *ctx, const halo_side *owned, received *heard) {
    int *gateways = NEW(ctx, int, owned->count), *ranks = NEW(ctx, int, owned->count);
    name_gateways(ctx, owned, gateways);
    for (int i = 0; ranks && i < owned->count; i++)
        ranks[i] = owned->links[i].rank;
    sparse_route(ctx, gateways, ranks, owned->count, sizeof *gateways, heard, NULL);
    alloc_free(gateways);
    alloc_free(ranks);
    return ctx->failure.status;
}

/* This rank's ghosts from other nodes. A key is an owner and one of its entries. */
typedef struct far_ghosts {
    int64_t count;
    uint64_t *keys;
    int *gateways;
    uint32_t *places;
    int64_t *imports; /* each request's position as sent; later, its place among the imports */
} far_ghosts;

static void list_far_ghosts(context *ctx, const halo_side *ghosts, const int *gateways,
                            far_ghosts *far) {
    const int *node_of = ctx->topology.node_of;
    size_t most = ghosts->entries;
    *far = (far_ghosts){0, NEW(ctx, uint64_t, most), NEW(ctx, int, most), NEW(ctx, uint32_t, most),
                        NEW(ctx, int64_t, most)};
    for (int i = 0; !ctx->failure.status && i < ghosts->count; i++) {
        const halo_link *link = &ghosts->links[i];
        for (size_t k = 0; node_of[link->rank] != node_of[ctx->rank] && k < link->count; k++) {
            far->keys[far->count] = (uint64_t)link->rank << 32 | entry_at(&link->far, k);
            far->gateways[far->count] = gateways[i];
            far->places[far->count++] = (uint32_t)entry_at(&link->near, k);
        }
    }
}

/* Makes one import for each distinct key that was asked for, and replaces each key with its place
 * among the imports. */
static int import_keys(const memory *m, size_t owned, received *asked, halo_map *crossing) {
    context *ctx = m->ctx;
    size_t count = (size_t)asked->starts[ctx->ranks], imports = 0;
    uint64_t *wanted = asked->items, *keys = NEW(ctx, uint64_t, 2 * count);
    if (keys && count)
        imports =
            radix_sort_distinct(memcpy(keys, wanted, count * sizeof *keys), keys + count, count);
    int *ranks = NEW(ctx, int, imports);
    int64_t *indices = NEW(ctx, int64_t, imports);
    for (size_t i = 0; !ctx->failure.status && i < imports; i++) {
        ranks[i] = (int)(keys[i] >> 32);
        indices[i] = (uint32_t)keys[i];
    }
    for (size_t i = 0; keys && i < count; i++)
        wanted[i] = radix_lower_bound(keys, imports, wanted[i]);
    map_build(m, (ghost_list){(int64_t)owned, (int64_t)imports, ranks, indices}, crossing);
    alloc_free(keys);
    alloc_free(ranks);
    alloc_free(indices);
    return ctx->failure.status;
}

int gateways_split(const memory *m, const halo_map *whole, halo_map *crossing,
                   halo_map *spreading) {
    context *ctx = m->ctx;
    received gateways = {0}, asked = {0}, answers = {0};
    far_ghosts far = {0};
    if (!hear_gateways(ctx, &whole->owned, &gateways))
        list_far_ghosts(ctx, &whole->ghosts, gateways.items, &far);
    if (!sparse_route(ctx, far.keys, far.gateways, far.count, sizeof *far.keys, &asked,
                      far.imports) &&
        !import_keys(m, whole->owned.entries, &asked, crossing) &&
        !sparse_exchange(ctx, asked.items, asked.starts, sizeof(uint64_t), &answers)) {
        for (int64_t i = 0; i < far.count; i++)
            far.imports[i] = ((const int64_t *)answers.items)[far.imports[i]];
        map_build(m,
                  (ghost_list){(int64_t)crossing->ghosts.entries, far.count, far.gateways,
                               far.imports, far.places, whole->ghosts.entries},
                  spreading);
    }
    sparse_free(&gateways);
    sparse_free(&asked);
    sparse_free(&answers);
    alloc_free(far.keys);
    alloc_free(far.gateways);
    alloc_free(far.places);
    alloc_free(far.imports);
    return ctx->failure.status;
}
