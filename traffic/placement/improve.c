/* Recursive bisection to exact node sizes, refinement between every two nodes that talk, and last
 * annealing by swaps. */
#include "traffic/placement/bisect.h"
#include "traffic/placement/divide.h"
#include "traffic/placement/swaps.h"

/* Roughly the arcs that one refinement, or one annealing, may look at. */
enum { REFINEMENT_ARCS = 1 << 27, ANNEALING_ARCS = 1 << 27 };

typedef struct search {
    context *ctx;
    const affinity *a;
    placement *p;
    int *zeros, *sides, *members; /* scratch, each for all ranks */
} search;

/* Writes the members back into the order: side 0 from place `first` on, and side 1 from `second`
 * on. */
static void deal(const search *s, int count, int first, int second) {
    int next[] = {first, second};
    for (int i = 0; i < count; i++)
        placement_put(s->p, s->members[i], next[s->sides[i]]++);
}

/* Refines the cut between two nodes. `node` is below `other`, and so is full: only the last node
 * may be short. Returns the bytes saved. */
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
        saved -= bisect_refine(s->ctx, &part, NULL, size, s->sides);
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

static void keep_if_better(const search *s, placement *best, int64_t *best_bytes) {
    int64_t bytes = s->ctx->failure.status ? 0 : placement_off_node_bytes(s->ctx, s->p, s->a);
    if (!s->ctx->failure.status && bytes < *best_bytes) {
        *best_bytes = bytes;
        placement_copy(best, s->p);
        placement_sort_nodes(best);
    }
}

static void anneal(const search *s, placement *best, int64_t *best_bytes, uint64_t seed) {
    enum { MOVES_A_RANK = 4000 };
    static const double heats[] = {0.05, 0.01};
    for (size_t i = 0; i < COUNT_OF(heats) && *best_bytes && !s->ctx->failure.status; i++) {
        placement_copy(s->p, best);
        placement_swap_ranks(s->ctx, s->p, s->a, &(distances){0},
                             (annealing){random_at(seed, i), heats[i],
                                         MOVES_A_RANK * (int64_t)best->ranks, ANNEALING_ARCS});
        if (!s->ctx->failure.status)
            refine(s);
        keep_if_better(s, best, best_bytes);
    }
}

void placement_improve(context *ctx, placement *p, const affinity *a, uint64_t seed) {
    if (p->per_node == 1)
        return;
    int64_t n = p->ranks, best = placement_off_node_bytes(ctx, p, a),
            affordable = bisect_affordable_tries(a);
    int *pool = NEW(ctx, int, 3 * n), attempts = affordable > 256 ? 9 : affordable ? 3 : 2;
    placement trial;
    if (placement_open(ctx, &trial, p->ranks, p->per_node) && pool) {
        search s = {ctx, a, &trial, pool, pool + n, pool + 2 * n};
        /* The first attempt only refines the usual order, which is often good already. */
        for (int attempt = 0; !ctx->failure.status && best && attempt < attempts; attempt++) {
            if (attempt)
                placement_divide(ctx, &trial, a, &(distances){0},
                                 (division){random_at(seed, (uint64_t)attempt), attempt % 2});
            if (!ctx->failure.status)
                refine(&s);
            keep_if_better(&s, p, &best);
        }
        anneal(&s, p, &best, ~seed);
    }
    placement_free(&trial);
    alloc_free(pool);
}
