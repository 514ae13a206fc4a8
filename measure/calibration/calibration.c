/* Only a few nodes take part, so that a large job takes no longer than a small one. */
#include "measure/calibration/calibration.h"

#include <math.h>

#include "comm/collective.h"
#include "measure/calibration/stages.h"
#include "network/keys.h"

enum { MOST_CALIBRATED_NODES = 4 };

static int ranks_on(const context *ctx, int node) {
    int count = 0;
    for (int rank = 0; rank < ctx->ranks; rank++)
        count += ctx->topology.node_of[rank] == node;
    return count;
}

/* The fullest node must become node 0. A context numbers its nodes by their first ranks, so the
 * nodes before it are left out. The last node is never chosen as the fullest, so that a second node
 * remains. */
bool calibration_needs_rank(context *ctx) {
    int nodes = ctx->topology.nodes, own = ctx->topology.node_of[ctx->rank];
    int64_t size = own + 1 < nodes ? ranks_on(ctx, own) : 0;
    int first = nodes - 1 - (int)(collective_max(ctx, size * nodes + (nodes - 1 - own)) % nodes);
    int left = nodes - first, taken = LESSER(left, MOST_CALIBRATED_NODES);
    for (int i = 0; i < taken; i++)
        if (own == first + share_start(left, i, taken))
            return true;
    return false;
}

/* With its arrays, buffers and two engines, a probe takes about eight times as much memory as a
 * rank sends and receives. */
static int64_t most_rank_bytes(context *ctx) {
    double share = fmin(alloc_available_bytes(&ctx->resources) / 16, 0x1p30) /
                   GREATER(ctx->topology.host_ranks, 1);
    return (int64_t)-collective_max_real(ctx, -fmin(share, 32 << 20));
}

static void run_stage(survey *s, void (*calibrate)(survey *), double end, const char *activity) {
    if (s->ctx->failure.status)
        return;
    context_inform(s->ctx, "%s", activity);
    s->stage_end = end;
    calibrate(s);
}

/* Costs that could not be measured are copied from those between nodes. */
static void fill_in(const survey *s, network *n) {
    if (s->per_node == 1) {
        n->shared_overhead = n->put_overhead = n->overhead[WITHIN_NODE] =
            n->overhead[BETWEEN_NODES];
        n->eager_limit[WITHIN_NODE] = n->eager_limit[BETWEEN_NODES];
    }
    for (int kind = LINK_LOCAL; kind < LINK_CLASSES; kind++) {
        n->bandwidth[kind] = n->bandwidth[LINK_NODE];
        n->latency[kind] = n->latency[LINK_NODE];
    }
}

int calibration_run(context *ctx, double budget_seconds, calibration *c) {
    *c = (calibration){network_of_kind(NETWORK_SWITCH)};
    survey s = {ctx,
                c,
                ranks_on(ctx, 0),
                MPI_Wtime(),
                budget_seconds,
                .most_rank_bytes = most_rank_bytes(ctx)};
    bool has_links = ctx->topology.nodes > 1;
    if (s.per_node > 1)
        run_stage(&s, calibrate_node, has_links ? 0.25 : 0.6, "measuring within a node");
    if (has_links)
        run_stage(&s, calibrate_links, 0.7, "measuring between nodes");
    fill_in(&s, &c->network);
    run_stage(&s, calibrate_test, 0.9, "testing on other patterns");
    return ctx->failure.status;
}

void calibration_free(calibration *c) {
    for (int i = 0; i < REACHES; i++)
        observation_list_free(&c->fitted[i]);
    observation_list_free(&c->tested);
}
