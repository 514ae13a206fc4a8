/* Recursive bisection to exact node sizes, then refinement between every two nodes that talk. */
#include "traffic/placement/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "traffic/placement/bisect.h"

/* Roughly the arcs that all tries at one level of bisection, or one refinement, may look at. */
enum { BISECTION_ARCS = 1 << 20, MOST_TRIES = 16, REFINEMENT_ARCS = 1 << 27 };

bool placement_open(context *ctx, placement *p, int ranks, int per_node) {
    *p = (placement){ranks, LESSER(per_node, ranks), NEW(ctx, int, ranks), NEW(ctx, int, ranks)};
    for (int rank = 0; p->order && p->place && rank < ranks; rank++)
        p->order[rank] = p->place[rank] = rank;
    return p->order && p->place;
}

void placement_free(placement *p) {
    alloc_free(p->order);
    alloc_free(p->place);
    *p = (placement){0};
}

int64_t placement_off_node_bytes(context *ctx, const placement *p, const affinity *a) {
    int *nodes = NEW(ctx, int, p->ranks);
    for (int rank = 0; nodes && rank < p->ranks; rank++)
        nodes[rank] = placement_node(p, rank);
    int64_t bytes = nodes ? affinity_cut(a, nodes) : 0;
    alloc_free(nodes);
    return bytes;
}

typedef struct search {
    context *ctx;
    const affinity *a;
    placement *p;
    int tries;
    uint64_t seed;
    bool by_factors;
    int *zeros, *sides, *members; /* scratch, each for all ranks */
} search;

/* Side 0 fills the order from `first` on, and side 1 from `second` on. */
static void deal(const search *s, int count, int first, int second) {
    int next[] = {first, second};
    for (int i = 0; i < count; i++) {
        int place = next[s->sides[i]]++;
        s->p->place[s->p->order[place] = s->members[i]] = place;
    }
}

/* A grid of 3 by 3 nodes has a straight cut after 3 of them, but none after 4. */
static int first_share(const search *s, int nodes) {
    for (int factor = 2; s->by_factors && factor <= 7; factor++)
        if (nodes % factor == 0)
            return nodes / factor * (factor / 2);
    return nodes / 2;
}

// NOLINTNEXTLINE(misc-no-recursion): each level has at most two thirds of the nodes
static void divide(const search *s, int first, int count) {
    int nodes = (count - 1) / s->p->per_node + 1, wanted = first_share(s, nodes) * s->p->per_node;
    context_note_signal(s->ctx);
    if (nodes == 1 || s->ctx->failure.status)
        return;
    affinity part;
    memcpy(s->members, s->p->order + first, (size_t)count * sizeof *s->members);
    if (affinity_among(s->ctx, s->a, s->members, count, s->zeros, &part))
        bisect(s->ctx, &part, wanted, s->tries,
               random_at(s->seed, (uint64_t)first + (uint64_t)count), s->sides);
    affinity_free(&part);
    if (!s->ctx->failure.status)
        deal(s, count, first, first + wanted);
    divide(s, first, wanted);
    divide(s, first + wanted, count - wanted);
}

/* The first node is the lower, and so is full. Returns the bytes saved. */
static int64_t refine_pair(const search *s, int node, int other, int64_t *budget) {
    int size = s->p->per_node, count = size + LESSER(size, s->p->ranks - other * size);
    for (int i = 0; i < count; i++) {
        s->sides[i] = i >= size;
        int rank = s->members[i] =
            s->p->order[i < size ? node * size + i : other * size + i - size];
        *budget -= 16 + s->a->offsets[rank + 1] - s->a->offsets[rank];
    }
    affinity part;
    int64_t saved = 0;
    if (affinity_among(s->ctx, s->a, s->members, count, s->zeros, &part)) {
        saved = affinity_cut(&part, s->sides);
        saved -= bisect_refine(s->ctx, &part, size, s->sides);
        deal(s, count, node * size, other * size);
    }
    affinity_free(&part);
    return saved;
}

/* Lists the higher nodes that this one talks to. `met` is all false before and after. */
static int list_partners(const search *s, int node, bool *met, int *partners) {
    int count = 0;
    for (const int *rank = s->p->order + (int64_t)node * s->p->per_node,
                   *end = rank + s->p->per_node;
         rank < end; rank++) {
        for (int64_t arc = s->a->offsets[*rank]; arc < s->a->offsets[*rank + 1]; arc++) {
            int other = placement_node(s->p, s->a->neighbors[arc]);
            if (other > node && !met[other])
                met[partners[count++] = other] = true;
        }
    }
    for (int i = 0; i < count; i++)
        met[partners[i]] = false;
    return count;
}

static void refine(const search *s) {
    int nodes = placement_nodes(s->p), *partners = NEW(s->ctx, int, nodes);
    bool *met = NEW(s->ctx, bool, nodes);
    for (int64_t saved = 1, budget = REFINEMENT_ARCS; saved && budget > 0;) {
        saved = 0;
        for (int node = 0; node + 1 < nodes && budget > 0 && !s->ctx->failure.status; node++) {
            for (int i = 0, count = list_partners(s, node, met, partners); i < count && budget > 0;
                 i++)
                saved += refine_pair(s, node, partners[i], &budget);
            context_note_signal(s->ctx);
        }
    }
    alloc_free(partners);
    alloc_free(met);
}

static int compare_ranks(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void adopt(placement *p, const placement *better) {
    memcpy(p->order, better->order, (size_t)p->ranks * sizeof *p->order);
    for (int first = 0; first < p->ranks; first += p->per_node)
        qsort(p->order + first, (size_t)LESSER(p->per_node, p->ranks - first), sizeof *p->order,
              compare_ranks);
    for (int place = 0; place < p->ranks; place++)
        p->place[p->order[place]] = place;
}

void placement_improve(context *ctx, placement *p, const affinity *a, uint64_t seed) {
    int64_t n = p->ranks, best = placement_off_node_bytes(ctx, p, a),
            affordable = BISECTION_ARCS / (a->offsets[n] + 4 * n);
    int *pool = NEW(ctx, int, 3 * n);
    /* The first attempt only refines the usual order, which is often good already. */
    int attempts = p->per_node == 1 ? 0 : affordable > 256 ? 9 : affordable ? 3 : 2;
    for (int attempt = 0; !ctx->failure.status && best && attempt < attempts; attempt++) {
        placement trial;
        search s = {ctx,
                    a,
                    &trial,
                    (int)GREATER(1, LESSER(affordable, MOST_TRIES)),
                    random_at(seed, (uint64_t)attempt),
                    attempt % 2,
                    pool,
                    pool + n,
                    pool + 2 * n};
        if (placement_open(ctx, &trial, p->ranks, p->per_node) && attempt)
            divide(&s, 0, p->ranks);
        if (!ctx->failure.status)
            refine(&s);
        int64_t bytes = ctx->failure.status ? best : placement_off_node_bytes(ctx, &trial, a);
        if (!ctx->failure.status && bytes < best) {
            best = bytes;
            adopt(p, &trial);
        }
        placement_free(&trial);
    }
    alloc_free(pool);
}
