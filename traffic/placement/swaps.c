/* Annealing may end worse than it began, so the best order at the end of any step is kept. */
#include "traffic/placement/swaps.h"

static int draw_peer(annealer *n, const affinity *a, int rank) {
    int64_t degree = a->offsets[rank + 1] - a->offsets[rank];
    return degree ? a->neighbors[a->offsets[rank] + annealer_draw(n, degree)] : rank;
}

int swaps_propose(annealer *n, const placement *p, const affinity *a, int rank) {
    int other = draw_peer(n, a, rank);
    if (!annealer_draw(n, p->per_node == 1 ? 2 : 8))
        other = draw_peer(n, a, other);
    int node = placement_node(p, other), nodes = placement_nodes(p);
    /* Consecutive nodes are near each other on every network. */
    if (!annealer_draw(n, p->per_node == 1 ? 3 : 16))
        node = (node + nodes + annealer_draw(n, 2) * 2 - 1) % nodes;
    int first = node * p->per_node;
    return first + annealer_draw(n, LESSER(p->per_node, p->ranks - first));
}

typedef struct swapper {
    placement *p;
    const affinity *a;
    const distances *d;
    int *node_of;
    annealer annealer;
} swapper;

static double loss_of_move(swapper *s, int rank, int partner) {
    const affinity *a = s->a;
    int from = s->node_of[rank], to = s->node_of[partner];
    double loss = 0;
    for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++) {
        int other = a->neighbors[arc], node = s->node_of[other];
        if (other != partner)
            loss += (double)a->bytes[arc] *
                    (distance_between(s->d, to, node) - distance_between(s->d, from, node));
    }
    s->annealer.effort += a->offsets[rank + 1] - a->offsets[rank];
    return loss;
}

/* Returns the change in cost, or 0 if the swap was not made. */
static double try_swap(swapper *s) {
    enum { EFFORT_OF_A_MOVE = 8 };
    int rank = annealer_draw(&s->annealer, s->p->ranks);
    int partner = s->p->order[swaps_propose(&s->annealer, s->p, s->a, rank)];
    int node = s->node_of[rank], place = s->p->place[rank];
    s->annealer.effort += EFFORT_OF_A_MOVE;
    if (node == s->node_of[partner])
        return 0;
    double loss = loss_of_move(s, rank, partner) + loss_of_move(s, partner, rank);
    if (!annealer_takes(&s->annealer, loss))
        return 0;
    placement_put(s->p, rank, s->p->place[partner]);
    placement_put(s->p, partner, place);
    s->node_of[rank] = s->node_of[partner];
    s->node_of[partner] = node;
    return loss;
}

void placement_swap_ranks(context *ctx, placement *p, const affinity *a, const distances *d,
                          annealing plan) {
    placement moving;
    swapper s = {&moving, a, d, placement_list_nodes(ctx, p), {plan}};
    if (placement_open(ctx, &moving, p->ranks, p->per_node))
        placement_copy(&moving, p);
    double loss = 0, least = 0;
    for (int step = 0; step < ANNEALING_STEPS && !ctx->failure.status; step++) {
        annealer_begin_step(&s.annealer, step);
        while (annealer_goes_on(&s.annealer, step))
            loss += try_swap(&s);
        if (loss < least) {
            least = loss;
            placement_copy(p, &moving);
        }
        context_note_signal(ctx);
    }
    placement_free(&moving);
    alloc_free(s.node_of);
}
