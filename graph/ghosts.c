/* Each rank tells the owners of its ghosts which vertices it needs. */
#include "graph/ghosts.h"

#include <string.h>

#include "base/radix.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "comm/sparse.h"

static void list_peers(context *ctx, const int64_t *starts, peer_list *list) {
    int count = 0;
    for (int rank = 0; rank < ctx->ranks; rank++)
        count += starts[rank + 1] > starts[rank];
    list->peers = NEW(ctx, peer, count);
    for (int rank = 0; list->peers && rank < ctx->ranks; rank++)
        if (starts[rank + 1] > starts[rank])
            list->peers[list->count++] =
                (peer){rank, 0, starts[rank + 1] - starts[rank], starts[rank]};
}

/* Range 0 holds the owned columns, and range 1 + i those of neighbour i. */
static bool index_columns(context *ctx, const graph *g, ranges *columns) {
    const peer_list *in = &g->pattern.in;
    if (!ranges_open(ctx, columns, in->count + 1))
        return false;
    for (int i = 0; i < in->count; i++)
        columns->starts[i + 1] = (uint64_t)(g->owned + in->peers[i].first_item);
    columns->starts[in->count + 1] = (uint64_t)(g->owned + g->ghosts);
    return ranges_index(ctx, columns, -1);
}

/* Consecutive arcs mostly have the same owner. Spreading them over several counters keeps each
 * increment from waiting for the last. */
enum { COUNTERS = 4 };

CPU_TUNED static void count_arcs(const ranges *by_owner, const uint32_t *columns, int64_t count,
                                 int64_t *counts) {
    const ranges index = *by_owner;
    for (int64_t arc = 0; arc < count; arc++)
        counts[(int64_t)ranges_find(&index, columns[arc]) * COUNTERS + (arc & (COUNTERS - 1))]++;
}

static void count_cut_edges(context *ctx, graph *g) {
    ranges columns;
    int peers = g->pattern.in.count, lanes = ctx->resources.threads;
    size_t stride = COUNTERS * ((size_t)peers + 3);
    int64_t *counts = NEW(ctx, int64_t, stride * (size_t)lanes);
    if (index_columns(ctx, g, &columns) && counts) {
        PARALLEL_LANES
        for (int lane = 0; lane < lanes; lane++) {
            int64_t first = share_start(graph_arcs(g), lane, lanes);
            count_arcs(&columns, g->columns + first,
                       share_start(graph_arcs(g), lane + 1, lanes) - first,
                       counts + stride * (size_t)lane);
        }
        for (int lane = 0; lane < lanes; lane++)
            for (int i = 0; i < peers * COUNTERS; i++)
                g->pattern.in.peers[i / COUNTERS].edges +=
                    counts[stride * (size_t)lane + COUNTERS + (size_t)i];
    }
    ranges_free(&columns);
    alloc_free(counts);
}

/* Sets the cut edges of each outgoing neighbour. In an undirected graph they equal the incoming
 * ones; in a directed graph each receiver reports its count to the sender. */
static void count_outgoing_cuts(context *ctx, graph *g) {
    const peer_list *in = &g->pattern.in, *out = &g->pattern.out;
    int64_t *cuts = NEW(ctx, int64_t, in->count);
    int *sources = NEW(ctx, int, in->count);
    for (int i = 0; cuts && sources && i < in->count; i++) {
        cuts[i] = in->peers[i].edges;
        sources[i] = in->peers[i].rank;
    }
    received told = {0};
    if (g->directed)
        sparse_route(ctx, cuts, sources, in->count, sizeof *cuts, &told, NULL);
    const int64_t *outgoing = g->directed ? told.items : cuts;
    for (int i = 0; !ctx->failure.status && outgoing && i < out->count; i++)
        out->peers[i].edges = outgoing[i];
    sparse_free(&told);
    alloc_free(cuts);
    alloc_free(sources);
}

int ghosts_derive_pattern(context *ctx, graph *g) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    uint32_t *wanted = NEW(ctx, uint32_t, g->ghosts);
    for (int rank = 0; !ctx->failure.status && rank < ctx->ranks; rank++) {
        starts[rank + 1] =
            (int64_t)radix_lower_bound(g->ghost_ids, (size_t)g->ghosts, g->owners.starts[rank + 1]);
        for (int64_t ghost = starts[rank]; ghost < starts[rank + 1]; ghost++)
            wanted[ghost] = (uint32_t)(g->ghost_ids[ghost] - g->owners.starts[rank]);
    }
    received asked;
    if (!sparse_exchange(ctx, wanted, starts, sizeof *wanted, &asked)) {
        list_peers(ctx, starts, &g->pattern.in);
        list_peers(ctx, asked.starts, &g->pattern.out);
        g->pattern.send_item_count = asked.starts[ctx->ranks];
        g->pattern.send_items = asked.items;
        asked.items = NULL;
        if (!ctx->failure.status && g->ghosts)
            count_cut_edges(ctx, g);
        count_outgoing_cuts(ctx, g);
    }
    sparse_free(&asked);
    alloc_free(wanted);
    alloc_free(starts);
    return collective_agree(ctx);
}

int ghosts_fetch(context *ctx, const graph *g, void *values) {
    const pattern *p = &g->pattern;
    uint64_t *packed = NEW(ctx, uint64_t, p->send_item_count);
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    if (!ctx->failure.status) {
        for (int64_t i = 0; i < p->send_item_count; i++)
            memcpy(&packed[i], (uint64_t *)values + p->send_items[i], sizeof *packed);
        for (int i = 0; i < p->out.count; i++)
            starts[p->out.peers[i].rank + 1] = p->out.peers[i].items;
        for (int rank = 0; rank < ctx->ranks; rank++)
            starts[rank + 1] += starts[rank];
    }
    received in;
    if (!sparse_exchange(ctx, packed, starts, sizeof *packed, &in))
        memcpy((uint64_t *)values + g->owned, in.items, (size_t)g->ghosts * sizeof *packed);
    sparse_free(&in);
    alloc_free(starts);
    alloc_free(packed);
    return ctx->failure.status;
}

int *ghosts_walk_order(context *ctx, const graph *g) {
    int64_t cut_arcs = 0;
    for (int i = 0; i < g->pattern.in.count; i++)
        cut_arcs += g->pattern.in.peers[i].edges;
    ranges columns;
    int *order = index_columns(ctx, g, &columns) ? NEW(ctx, int, cut_arcs) : NULL;
    for (int64_t arc = 0, met = 0; order && arc < graph_arcs(g); arc++)
        if (g->columns[arc] >= g->owned)
            order[met++] = ranges_find(&columns, g->columns[arc]) - 1;
    ranges_free(&columns);
    return order;
}
