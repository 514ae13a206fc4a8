/* Process 0 sends each rank its outgoing flows, then its incoming ones. */
#include "traffic/share.h"

#include "comm/collective.h"
#include "graph/partition.h"

typedef struct shared_flow {
    flow flow;
    int64_t source_vertices;
} shared_flow;

typedef struct share_sizes {
    int64_t out, in, start;
    rank_load load;
} share_sizes;

static void measure_shares(const traffic_matrix *p, share_sizes *sizes) {
    int64_t of_pair = 0;
    for (const flow *f = p->flows; f < p->flows + p->count; f++) {
        sizes[f->source].out++;
        sizes[f->target].in++;
        /* Without a graph, a message stands for a vertex. */
        of_pair = f->count + (f > p->flows && flows_share_pair(f, f - 1) ? of_pair : 0);
        sizes[f->source].load.vertices = GREATER(sizes[f->source].load.vertices, of_pair);
    }
    for (int rank = 0; rank < p->ranks; rank++) {
        sizes[rank].start =
            rank ? sizes[rank - 1].start + sizes[rank - 1].out + sizes[rank - 1].in : 0;
        if (p->kind == FROM_GRAPH)
            sizes[rank].load = p->loads[rank];
    }
}

/* Lists each rank's outgoing flows, then its incoming ones. Afterwards each `start` is the end of
 * that rank's share. */
static void lay_out(const traffic_matrix *p, share_sizes *sizes, shared_flow *all) {
    for (int pass = 0; pass < 2; pass++)
        for (const flow *f = p->flows; f < p->flows + p->count; f++)
            all[sizes[pass ? f->target : f->source].start++] =
                (shared_flow){*f, sizes[f->source].load.vertices};
}

static void list_peers(context *ctx, traffic_origin kind, const shared_flow *flows, int64_t count,
                       message_run *runs, peer_list *list) {
    list->peers = NEW(ctx, peer, count);
    int64_t items = 0;
    for (int64_t i = 0; list->peers && i < count; i++) {
        const flow *f = &flows[i].flow;
        if (!i || !flows_share_pair(f, &flows[i - 1].flow))
            list->peers[list->count++] =
                (peer){f->source == ctx->rank ? f->target : f->source, .first_item = items,
                       .runs = kind == FROM_GRAPH ? NULL : &runs[i]};
        peer *last = &list->peers[list->count - 1];
        runs[i] = (message_run){f->count, f->amount};
        last->edges += f->count;
        last->items += kind == FROM_GRAPH ? f->amount : f->count;
        items = last->first_item + last->items;
    }
}

static int64_t items_of(const peer_list *list) {
    return list->count
               ? list->peers[list->count - 1].first_item + list->peers[list->count - 1].items
               : 0;
}

static void invent_vertices(context *ctx, const shared_flow *incoming, graph *g) {
    pattern *p = &g->pattern;
    if (g->owned > MAX_RANK_VERTICES) {
        context_fail(ctx, STATUS_BAD_INPUT,
                     "rank %d would have more than the 2^31 - 2 vertices that a rank can own",
                     ctx->rank);
        return;
    }
    g->first = (int64_t)ctx->rank << 32;
    p->send_items = NEW(ctx, uint32_t, p->send_item_count = items_of(&p->out));
    g->ghost_ids = NEW(ctx, uint64_t, g->ghosts = items_of(&p->in));
    for (const peer *to = p->out.peers; p->send_items && to < p->out.peers + p->out.count; to++)
        for (int64_t i = 0; i < to->items; i++)
            p->send_items[to->first_item + i] = (uint32_t)share_start(g->owned, i, to->items);
    for (const peer *from = p->in.peers; g->ghost_ids && from < p->in.peers + p->in.count; from++) {
        while (incoming->flow.source != from->rank)
            incoming++;
        for (int64_t i = 0; i < from->items; i++)
            g->ghost_ids[from->first_item + i] =
                ((uint64_t)from->rank << 32) +
                (uint64_t)share_start(incoming->source_vertices, i, from->items);
    }
}

int traffic_share_out(context *ctx, const traffic_matrix *p, bool for_halo, traffic_share *share) {
    share_sizes *sizes = NEW(ctx, share_sizes, ctx->rank ? 1 : p->ranks);
    shared_flow *flows = NULL;
    if (!collective_agree(ctx) && ctx->rank == 0)
        measure_shares(p, sizes);
    for (int rank = 1; !ctx->failure.status && ctx->rank == 0 && rank < ctx->ranks; rank++)
        collective_send(ctx, &sizes[rank], sizeof *sizes, rank);
    if (!ctx->failure.status && ctx->rank)
        collective_receive(ctx, sizes, sizeof *sizes, 0);
    if (!ctx->failure.status) {
        flows = NEW(ctx, shared_flow, ctx->rank ? sizes->out + sizes->in : 2 * p->count);
        *share = (traffic_share){{.owned = sizes->load.vertices},
                                 sizes->load.arcs,
                                 NEW(ctx, message_run, sizes->out + sizes->in)};
    }
    if (!collective_agree(ctx) && flows) {
        if (ctx->rank)
            collective_receive(ctx, flows, (size_t)(sizes->out + sizes->in) * sizeof *flows, 0);
        else
            lay_out(p, sizes, flows);
        for (int rank = 1; ctx->rank == 0 && rank < ctx->ranks; rank++)
            collective_send(ctx, flows + sizes[rank - 1].start,
                            (size_t)(sizes[rank].out + sizes[rank].in) * sizeof *flows, rank);
        list_peers(ctx, p->kind, flows, sizes->out, share->runs, &share->stand_in.pattern.out);
        list_peers(ctx, p->kind, flows + sizes->out, sizes->in, share->runs + sizes->out,
                   &share->stand_in.pattern.in);
        if (for_halo && !ctx->failure.status)
            invent_vertices(ctx, flows + sizes->out, &share->stand_in);
    }
    alloc_free(sizes);
    alloc_free(flows);
    return collective_agree(ctx);
}

void traffic_share_free(traffic_share *share) {
    graph_free(&share->stand_in);
    alloc_free(share->runs);
}
