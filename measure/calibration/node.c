/* Within a node, a round is the sum of a rank's overheads and copies, and the rate of a copy falls
 * as the round outgrows each cache. */
#include <math.h>

#include "comm/collective.h"
#include "measure/calibration/eager_limit.h"
#include "measure/calibration/fit.h"
#include "measure/calibration/stages.h"

static double observe_messages(survey *s, int ranks, int degree, int64_t count, int64_t bytes) {
    return survey_observe(s,
                          (probe){count > 1 ? &bandwidth_mode : &latency_mode, PROBE_RING, 1, ranks,
                                  LESSER(degree, ranks - 1), count, bytes},
                          &s->found->fitted[WITHIN_NODE]);
}

static void add_point(rate_curve *curve, int64_t bytes) {
    curve->bytes[curve->points++] = (double)bytes;
}

/* Probes at growing volumes, each being what a rank sends and receives in a round. They become the
 * points of the copy-rate curves. */
static void observe_volumes(survey *s) {
    network *n = &s->found->network;
    observation_list *list = &s->found->fitted[WITHIN_NODE];
    double seconds = 0;
    for (int64_t bytes = 2 << 10, turn = 0;
         bytes <= s->most_rank_bytes && 4 * seconds < survey_longest_round(s); bytes *= 4, turn++) {
        const struct {
            probe_shape shape;
            int degree;
        } forms[] = {{PROBE_RING, 2}, {PROBE_RING, DENSE_DEGREE}, {PROBE_HUB, DENSE_DEGREE / 2}};
        for (int i = 0; i < (int)COUNT_OF(forms); i++) {
            double found = survey_observe(s,
                                          survey_halo(forms[i].shape, 1, s->per_node,
                                                      forms[i].degree, bytes / 2, (int)turn + i),
                                          list);
            if (!i && found <= 0)
                return;
            seconds = fmax(seconds, found);
        }
        add_point(&n->mpi_copy_bandwidth, bytes);
        add_point(&n->shared_copy_bandwidth, bytes);
        if (turn % 2 &&
            observe_messages(s, s->per_node, 2, 1, bytes / 2 / LESSER(2, s->per_node - 1)) > 0)
            add_point(&n->copy_bandwidth, bytes);
    }
}

/* The copy rates already account for the time, so the node's bandwidth is simply set to the highest
 * rate seen. */
static double fastest_rate(const observation_list *list) {
    double most = 1e6;
    for (const observation *o = list->items; o < list->items + list->count; o++)
        most = fmax(most, (double)o->round.totals.bytes / o->seconds);
    return fit_rounded(most);
}

static bool has_puts(const observation_list *list) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i].engine == engine_named("rma-pscw"))
            return true;
    return false;
}

static void fit_node(survey *s, double pair_seconds) {
    network *n = &s->found->network;
    const observation_list *list = &s->found->fitted[WITHIN_NODE];
    fit f = {n};
    n->node_bandwidth = fastest_rate(list);
    n->sender_share = 100;
    fit_add(&f, &n->overhead[WITHIN_NODE], pair_seconds / 3, 1e-9, 0.1);
    fit_add(&f, &n->shared_overhead, pair_seconds / 12, 1e-9, 0.1);
    fit_add(&f, &n->node_latency, pair_seconds / 12, 1e-9, 0.1);
    fit_add(&f, &n->vertex_overhead, 1e-9, 1e-11, 1e-6);
    if (isfinite(n->eager_limit[WITHIN_NODE]))
        fit_add(&f, &n->node_handshake, pair_seconds / 3, 1e-9, 0.1);
    fit_add_curve(&f, &n->copy_bandwidth);
    fit_add_curve(&f, &n->mpi_copy_bandwidth);
    fit_add_curve(&f, &n->shared_copy_bandwidth);
    if (has_puts(list)) {
        n->put_copy_bandwidth = n->mpi_copy_bandwidth;
        fit_add(&f, &n->put_overhead, pair_seconds / 6, 1e-9, 0.1);
        fit_add_curve(&f, &n->put_copy_bandwidth);
    }
    fit_run(s->ctx, &f, list, s->budget_seconds / 10);
    if (!has_puts(list)) {
        n->put_overhead = n->overhead[WITHIN_NODE];
        n->put_copy_bandwidth = n->mpi_copy_bandwidth;
    }
}

void calibrate_node(survey *s) {
    context *ctx = s->ctx;
    int dense = LESSER(DENSE_DEGREE, s->per_node - 1);
    double pair_seconds = observe_messages(s, 2, 1, 1, 8);
    observe_messages(s, s->per_node, dense, DENSE_DEGREE / dense, 8);
    double limit = s->found->network.eager_limit[WITHIN_NODE] =
        eager_limit_find(ctx, survey_peer_on(s, 0), 1 << 20);
    if (isfinite(limit)) {
        observe_messages(s, s->per_node, 4, 1, (int64_t)limit);
        observe_messages(s, s->per_node, 4, 1, (int64_t)limit + 1);
    }
    observe_volumes(s);
    if (!ctx->failure.status && ctx->rank == 0)
        fit_node(s, pair_seconds);
    collective_agree(ctx);
}
