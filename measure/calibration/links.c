/* Between nodes the links may be a million times slower on one machine than on another, so their
 * rate is found first, and the other probes are sized by it. */
#include <math.h>

#include "comm/collective.h"
#include "measure/calibration/eager_limit.h"
#include "measure/calibration/fit.h"
#include "measure/calibration/stages.h"

enum { MOST_MESSAGE_BYTES = 1 << 20 };

static double observe_between(survey *s, probe p) {
    return survey_observe(s, p, &s->found->fitted[BETWEEN_NODES]);
}

/* Several ranks send at once, since one may not fill a link, or may use only one of the NICs. Only
 * the longest round counts, since in a short one buffering hides the link's rate. */
static void find_rate(survey *s) {
    enum { MOST_SENDERS = 16 };
    int senders = 0;
    for (int rank = 0; rank < s->ctx->ranks; rank++)
        senders += s->ctx->topology.node_of[rank] == 1 && senders < MOST_SENDERS;
    observation_list ramp = {0};
    double seconds = 0, rate = 0;
    for (int64_t bytes = 4096 / GREATER(senders, 1);
         bytes <= 4 * (int64_t)MOST_MESSAGE_BYTES && 4 * seconds < survey_longest_round(s);
         bytes *= 4) {
        seconds = survey_observe(s, (probe){&latency_mode, PROBE_ONE_WAY, 2, senders, 1, 1, bytes},
                                 &ramp);
        if (seconds <= 0)
            break;
        rate = (double)(senders * bytes) / seconds;
    }
    observation_list_free(&ramp);
    s->link_rate = fmax(rate, 1e3);
}

/* Short messages are limited either by each rank's overhead or by their headers on the node's link.
 * Probing with one rank and then with all tells the two apart, since only the second grows with the
 * senders. */
static void observe_short_messages(survey *s) {
    enum { MESSAGES = 32 };
    for (int64_t bytes = 8; bytes <= 512; bytes *= 64) {
        observe_between(s, (probe){&bandwidth_mode, PROBE_RING, 2, 1, 1, MESSAGES, bytes});
        observe_between(s,
                        (probe){&bandwidth_mode, PROBE_RING, 2, s->per_node, 2, MESSAGES, bytes});
    }
}

/* Most of these halos have messages past the eager limit, where the two directions slow each other
 * down. */
static void observe_halos(survey *s, double eager_limit) {
    const struct {
        probe_shape shape;
        int degree;
        double limits;
    } forms[] = {{PROBE_RING, 2, 4}, {PROBE_RING, 6, 3},  {PROBE_HUB, 6, 4}, {PROBE_RING, 6, 0.5},
                 {PROBE_RING, 4, 4}, {PROBE_RING, 2, 12}, {PROBE_HUB, 3, 12}};
    double unit = fmax(eager_limit, 1024);
    for (int i = 0; i < (int)COUNT_OF(forms); i++) {
        double bytes = fmin(forms[i].limits * unit, MOST_MESSAGE_BYTES) * forms[i].degree;
        observe_between(s, survey_halo(forms[i].shape, s->ctx->topology.nodes, s->per_node,
                                       forms[i].degree, (int64_t)bytes, 1 + i % 2));
    }
}

static void fit_links(survey *s, double pair_seconds) {
    network *n = &s->found->network;
    fit f = {n};
    n->bandwidth[LINK_NODE] = fit_rounded(s->link_rate);
    fit_add(&f, &n->overhead[BETWEEN_NODES], pair_seconds / 8, 1e-9, 0.1);
    fit_add(&f, &n->latency[LINK_NODE], pair_seconds / 4, 1e-9, 0.5);
    fit_add(&f, &n->header_bytes, 32, 0.1, 1024);
    if (isfinite(n->eager_limit[BETWEEN_NODES]))
        fit_add(&f, &n->two_way_loss, 25, 0.1, 100);
    fit_run(s->ctx, &f, &s->found->fitted[BETWEEN_NODES], s->budget_seconds / 25);
    n->header_bytes = round(n->header_bytes);
    n->two_way_loss = round(n->two_way_loss);
}

void calibrate_links(survey *s) {
    context *ctx = s->ctx;
    double pair_seconds = observe_between(s, (probe){&latency_mode, PROBE_RING, 2, 1, 1, 1, 8});
    find_rate(s);
    double affordable = s->link_rate * survey_longest_round(s);
    double limit = s->found->network.eager_limit[BETWEEN_NODES] = eager_limit_find(
        ctx, survey_peer_on(s, 1), (int)fmax(1024, fmin(affordable, MOST_MESSAGE_BYTES)));
    observe_short_messages(s);
    observe_halos(s, isfinite(limit) ? limit : fmin(affordable / 64, MOST_MESSAGE_BYTES / 16.0));
    if (!ctx->failure.status && ctx->rank == 0)
        fit_links(s, pair_seconds);
    collective_agree(ctx);
}
