/* Tests the fit on random patterns. They are new to it: no fitted probe is random, or has traffic
 * both within and between nodes. */
#include <math.h>

#include "comm/collective.h"
#include "measure/calibration/stages.h"
#include "measure/samples.h"

static void note_errors(context *ctx, calibration *c) {
    series errors = {0};
    for (const observation *o = c->tested.items; o < c->tested.items + c->tested.count; o++) {
        double error = fabs(observation_predict(ctx, o, &c->network, false) / o->seconds - 1);
        series_append(ctx, &errors, &error, 1);
    }
    summary all = series_summarise(ctx, &errors);
    if (errors.count) {
        c->network.error = round(1000 * all.median) / 10;
        c->network.worst_error = fmin(round(1000 * all.max) / 10, 1e6);
    }
    series_free(&errors);
}

void calibrate_test(survey *s) {
    context *ctx = s->ctx;
    int nodes = ctx->topology.nodes;
    double seconds = 0;
    int turn = 0;
    for (int64_t bytes = 1500;
         2 * bytes <= s->most_rank_bytes && 2 * seconds < survey_longest_round(s);
         bytes = bytes * 5 / 2, turn++) {
        probe p = survey_halo(PROBE_RANDOM, nodes, s->per_node, 3 + turn % 3 * 3, bytes, turn);
        seconds = survey_observe(s, p, &s->found->tested);
    }
    if (!ctx->failure.status && ctx->rank == 0)
        note_errors(ctx, s->found);
    collective_agree(ctx);
}
