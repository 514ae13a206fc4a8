/* Candidate orders are built from the distances between nodes, and the best is then refined on the
 * real routes by congestion.h. The full model judges every candidate. */
#include "traffic/placement/on_network.h"

#include "traffic/placement/bisect.h"
#include "traffic/placement/congestion.h"
#include "traffic/placement/divide.h"

prediction placement_predict(context *ctx, const placement *p, placed_round round) {
    prediction found = {0};
    int *node_of = placement_list_nodes(ctx, p);
    if (node_of && !ctx->failure.status)
        predict(ctx, &(prediction_request){{round.fabric, round.schedule, node_of}}, &found);
    alloc_free(node_of);
    return found;
}

typedef struct contest {
    context *ctx;
    const affinity *a;
    placed_round round;
    uint64_t seed;
    placement *best, trial;
    double seconds; /* of the best */
    int64_t off_node_bytes;
    bool never_waits; /* one rank is busy for all of the round, so no route can shorten it */
} contest;

static void judge(contest *c) {
    prediction found = placement_predict(c->ctx, &c->trial, c->round);
    double seconds = found.seconds;
    int64_t bytes = placement_off_node_bytes(c->ctx, &c->trial, c->a);
    if (c->ctx->failure.status || seconds > c->seconds ||
        (seconds == c->seconds && bytes >= c->off_node_bytes))
        return;
    c->seconds = seconds;
    c->off_node_bytes = bytes;
    c->never_waits = found.busiest[LIMIT_RANK].seconds >= seconds * (1 - 1e-9);
    placement_copy(c->best, &c->trial);
}

static void draw_up(contest *c, const distances *d) {
    enum { MOVES_A_RANK = 1000, EFFORT = 1 << 24 };
    int64_t affordable = bisect_affordable_tries(c->a);
    int attempts = affordable > 64 ? 8 : affordable > 1 ? 4 : 2;
    for (int i = 0; i < attempts && !c->never_waits && !c->ctx->failure.status; i++) {
        uint64_t seed = random_at(c->seed, (uint64_t)i);
        placement_divide(c->ctx, &c->trial, c->a, d, (division){seed, i / 2 % 2, i % 2});
        judge(c);
        placement_swap_ranks(
            c->ctx, &c->trial, c->a, d,
            (annealing){seed, 0.03, MOVES_A_RANK * (int64_t)c->trial.ranks, EFFORT});
        judge(c);
    }
}

/* The passes vary both settings. A softer maximum also sees what is nearly the worst, while a
 * harder one is nearer to the true time. Heat escapes a poor order but destroys a regular one, so
 * cold passes come in between. */
static void relieve(contest *c) {
    enum { MOVES_A_RANK = 100, EFFORT = 1 << 23, DETOUR_GROUPS = 8 };
    static const struct {
        double softness, heat; /* softness is a fraction of the round's time */
        int length;
    } passes[] = {{0.03, 0, 2},  {0.01, 0, 1},      {0.05, 0.05, 8},   {0.02, 0.01, 8},
                  {0.01, 0, 2},  {0.01, 0.02, 8},   {0.005, 0.003, 4}, {0.005, 0, 1},
                  {0.002, 0, 1}, {0.002, 0.003, 2}, {0.001, 0, 1},     {0.001, 0.001, 1}};
    const network *n = &c->round.fabric->network;
    bool adapts = n->kind == NETWORK_DRAGONFLY && n->routing == ROUTING_ADAPTIVE;
    for (size_t i = 0; i < COUNT_OF(passes) && !c->never_waits && !c->ctx->failure.status; i++) {
        int64_t length = passes[i].length;
        relief how = {{random_at(~c->seed, i), passes[i].heat,
                       length * MOVES_A_RANK * c->trial.ranks, length * EFFORT},
                      passes[i].softness * c->seconds,
                      {n->routing == ROUTING_VALIANT ? 1
                       : adapts && i % 2             ? 0.5F
                                                     : 0,
                       DETOUR_GROUPS}};
        placement_copy(&c->trial, c->best);
        placement_relieve(c->ctx, &c->trial, c->a, c->round.all_messages, c->round.fabric, how);
        judge(c);
    }
}

void placement_improve_on(context *ctx, placement *p, const affinity *a, placed_round round,
                          uint64_t seed) {
    contest c = {ctx, a, round, seed, p, .seconds = INFINITY};
    distances d = {0};
    if (placement_nodes(p) > 1 && placement_open(ctx, &c.trial, p->ranks, p->per_node) &&
        distances_open(ctx, &d, round.fabric, placement_nodes(p))) {
        placement_copy(&c.trial, p);
        judge(&c);
        placement_improve(ctx, &c.trial, a, seed);
        judge(&c);
        draw_up(&c, &d);
        relieve(&c);
        placement_sort_nodes(p);
    }
    distances_free(&d);
    placement_free(&c.trial);
}
