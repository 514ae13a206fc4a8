/* Messages take three hops: to a gateway on their own node, merged to a gateway on the target's
 * node, and on to the target. A halo takes two: each value crosses once to a gateway on each node
 * that needs it, and is spread from there. */
#include "traffic/rounds/forwarded.h"

#include <stdlib.h>

#include "base/groups.h"
#include "base/radix.h"
#include "comm/engines/node_aware/gateway_rules.h"

/* Bounds the work of listing the vertices that a pattern file only counts. */
enum { MOST_INVENTED_VERTICES = 1 << 27 };

typedef struct forwarder {
    context *ctx;
    const traffic_matrix *sent, *imports;
    int64_t vertex_bytes;
    int *node_of;
    int64_t *starts;
    uint32_t *members; /* node after node, in ascending rank */
    forwarded_flows *out;

    const flow *next_import;
    uint64_t *vertices;
    int64_t invented;
} forwarder;

static void add_hop(forwarder *f, int hop, int source, int target, int64_t bytes) {
    traffic_matrix *m = &f->out->hops[hop];
    m->flows[m->count++] = (flow){source, target, 1, bytes};
}

static int gateway(const forwarder *f, int node, int other_node, bool incoming) {
    int64_t first = f->starts[node], ranks = f->starts[node + 1] - first;
    return (int)f->members[first + gateway_for_node(ranks, other_node, incoming)];
}

static void forward_messages(forwarder *f) {
    for (const flow *x = f->sent->flows; x < f->sent->flows + f->sent->count; x++) {
        int from = f->node_of[x->source], to = f->node_of[x->target];
        if (from == to)
            continue;
        int stops[] = {x->source, gateway(f, from, to, false), gateway(f, to, from, true),
                       x->target};
        for (int hop = 0; hop < MOST_HOPS; hop++)
            add_hop(f, hop, stops[hop], stops[hop + 1], x->count * x->amount);
    }
}

typedef struct needer {
    int node, rank;
    int64_t vertices;
} needer;

static int by_node(const void *first, const void *second) {
    const needer *a = first, *b = second;
    return a->node != b->node ? a->node - b->node : a->rank - b->rank;
}

/* Counts the distinct vertices that these ranks need from one owner. Like traffic/share.c, it takes
 * each one's vertices to be evenly spaced among the owner's. */
static int64_t count_invented(forwarder *f, int64_t owned, const needer *first, const needer *end) {
    size_t count = 0;
    for (const needer *n = first; n < end; n++)
        count += (size_t)n->vertices;
    if (end == first + 1)
        return (int64_t)count;
    if ((f->invented += (int64_t)count) > MOST_INVENTED_VERTICES) {
        context_fail(f->ctx, STATUS_UNAVAILABLE,
                     "for so large a halo, node-aware needs the graph, and not only its traffic");
        return 0;
    }
    if (!context_grow(f->ctx, &f->vertices, 2 * count * sizeof *f->vertices))
        return 0;
    uint64_t *next = f->vertices;
    for (const needer *n = first; n < end; n++)
        for (int64_t i = 0; i < n->vertices; i++)
            *next++ = (uint64_t)share_start(owned, i, n->vertices);
    return (int64_t)radix_sort_distinct(f->vertices, f->vertices + count, count);
}

static void forward_owner(forwarder *f, int owner, int64_t owned, needer *needers, int count) {
    int node = f->node_of[owner];
    int64_t place = 0;
    for (int64_t span = f->starts[node + 1] - f->starts[node]; span > 1;) {
        int64_t half = span / 2;
        place += f->members[f->starts[node] + place + half] <= (uint32_t)owner ? half : 0;
        span -= half;
    }
    qsort(needers, (size_t)count, sizeof *needers, by_node);
    for (const needer *first = needers, *end = first; first < needers + count; first = end) {
        while (end < needers + count && end->node == first->node)
            end++;
        int via = first[gateway_for_owner(node, place, end - first)].rank;
        int64_t vertices =
            f->imports ? f->next_import++->amount : count_invented(f, owned, first, end);
        add_hop(f, 0, owner, via, vertices * f->vertex_bytes);
        for (const needer *n = first; n < end; n++)
            add_hop(f, 1, via, n->rank, n->vertices * f->vertex_bytes);
    }
}

static void forward_halo(forwarder *f) {
    const traffic_matrix *sent = f->sent;
    needer *needers = NEW(f->ctx, needer, sent->ranks);
    const flow *x = sent->flows, *end = x + sent->count;
    while (needers && x < end && !f->ctx->failure.status) {
        int owner = x->source, count = 0;
        int64_t owned = sent->loads ? sent->loads[owner].vertices : 0;
        for (; x < end && x->source == owner; x++) {
            int64_t vertices = x->amount / f->vertex_bytes;
            owned = GREATER(owned, vertices);
            if (f->node_of[x->target] != f->node_of[owner])
                needers[count++] = (needer){f->node_of[x->target], x->target, vertices};
        }
        forward_owner(f, owner, owned, needers, count);
    }
    alloc_free(needers);
}

/* traffic_matrix_sort adds up a pair's flows only for FROM_GRAPH, so the hop poses as that. */
static void merge_hop(context *ctx, traffic_matrix *hop) {
    hop->kind = FROM_GRAPH;
    traffic_matrix_sort(ctx, hop);
    hop->kind = FROM_APPLICATION;
    for (flow *x = hop->flows; x < hop->flows + hop->count; x++)
        x->count = 1;
}

int forwarded_flows_find(context *ctx, const traffic_matrix *sent, const placement *p,
                         int64_t vertex_bytes, const traffic_matrix *imports,
                         forwarded_flows *out) {
    traffic_matrix empty = {FROM_APPLICATION, sent->ranks};
    *out = (forwarded_flows){empty, vertex_bytes ? 2 : MOST_HOPS, {empty, empty, empty}};
    out->local.flows = NEW(ctx, flow, sent->count);
    for (int hop = 0; hop < out->hop_count; hop++)
        out->hops[hop].flows = NEW(ctx, flow, sent->count);
    forwarder f = {ctx,
                   sent,
                   imports,
                   vertex_bytes,
                   NEW(ctx, int, p->ranks),
                   NEW(ctx, int64_t, placement_nodes(p) + 2),
                   NEW(ctx, uint32_t, p->ranks),
                   out,
                   imports ? imports->flows : NULL};
    if (!ctx->failure.status) {
        for (int rank = 0; rank < p->ranks; rank++)
            f.node_of[rank] = placement_node(p, rank);
        group_members(f.node_of, p->ranks, placement_nodes(p), f.starts, f.members);
        for (const flow *x = sent->flows; x < sent->flows + sent->count; x++)
            if (f.node_of[x->source] == f.node_of[x->target])
                out->local.flows[out->local.count++] = *x;
        (vertex_bytes ? forward_halo : forward_messages)(&f);
        for (int hop = 0; hop < out->hop_count; hop++)
            merge_hop(ctx, &out->hops[hop]);
    }
    alloc_free(f.node_of);
    alloc_free(f.starts);
    alloc_free(f.members);
    alloc_free(f.vertices);
    return ctx->failure.status;
}

void forwarded_flows_free(forwarded_flows *flows) {
    traffic_matrix_free(&flows->local);
    for (int hop = 0; hop < MOST_HOPS; hop++)
        traffic_matrix_free(&flows->hops[hop]);
}
