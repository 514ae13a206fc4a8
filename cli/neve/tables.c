/* The widths and the formulas are NEVE's, so that old scripts and figures carry over. */
#include "cli/neve/tables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/neve/say.h"
#include "measure/samples.h"

void neve_table_begin(const neve_table *t, const char *variant) {
    char title[64];
    int length =
        snprintf(title, sizeof title, "%s test%s%s%s", t->bandwidth ? "Bandwidth" : "Latency",
                 variant ? " (" : "", variant ? variant : "", variant ? ")" : "");
    int width = t->clique     ? 42
                : length > 23 ? 33
                              : 32,
        before = t->bandwidth && !variant ? 8 : (width - length + 1) / 2;
    neve_say(t->ctx, "%.*s\n%.*s%s%.*s\n%.*s\n", width, NEVE_RULE, before, NEVE_RULE, title,
             width - length - before, NEVE_RULE, width, NEVE_RULE);
    if (t->bandwidth)
        neve_say(t->ctx, "%12s%13s%13s%18s%15s%16s\n", "# Bytes", "MB/s", "Msg/s", "Variance",
                 "STDDEV", "95% CI");
    else
        neve_say(t->ctx, "%12s%15s%16s%16s%16s%15s%16s\n", "# Bytes", "Lat(us)", "Max(us)",
                 "99%(us)", "Variance", "STDDEV", "95% CI");
}

typedef struct across_ranks {
    double sum, variance, p99, max;
} across_ranks;

static across_ranks summarise(context *ctx, const result *row, double scale) {
    across_ranks of = {0};
    series samples = {0};
    for (int rank = 0; rank < ctx->ranks; rank++) {
        double sample = scale * row->ranks[rank].mean_seconds;
        series_append(ctx, &samples, &sample, 1);
        of.sum += sample;
    }
    for (int rank = 0; rank < ctx->ranks; rank++)
        of.variance +=
            pow(scale * row->ranks[rank].mean_seconds - of.sum / ctx->ranks, 2) / ctx->ranks;
    summary ordered = series_summarise(ctx, &samples);
    series_free(&samples);
    of.p99 = ordered.p99;
    of.max = ordered.max;
    return of;
}

void neve_table_add(void *table, const result *row) {
    const neve_table *t = table;
    double rounds = (double)row->rounds, sampled = t->ctx->ranks,
           pairs = t->clique ? sampled : (double)GREATER(t->pairs, 1);
    across_ranks of = summarise(t->ctx, row, t->bandwidth ? rounds : t->clique ? 0.5e6 : 1e6);
    double deviation = sqrt(of.variance);
    if (t->bandwidth) {
        double sent = rounds * (double)t->messages, per_second = sent / fmax(of.sum / pairs, 1e-12);
        neve_say(t->ctx, "%10lld%15g%15g%18g%16g%16g\n", (long long)row->size_bytes,
                 per_second * (double)row->size_bytes / 1e6, per_second, of.variance, deviation,
                 1.96 * deviation / sqrt(fmax(sent, 1)));
        return;
    }
    double divisor = t->clique       ? 2 * (sampled - 1)
                     : t->collective ? sampled
                                     : pairs,
           share = t->collective ? 1 : 0.5;
    neve_say(t->ctx, "%10lld%17g%16g%16g%16g%16g%16g\n", (long long)row->size_bytes,
             of.sum / divisor, share * of.max, share * of.p99, of.variance, deviation,
             1.96 * deviation / sqrt(rounds * pairs));
}
