/* Matches rows by their case's name, and pools each side's launches. */
#include "report/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "comm/context.h"
#include "measure/samples.h"
#include "report/ranking.h"
#include "report/writers.h"

/* From this many launches a side, their own spread is a fair measure of the noise. */
enum { ENOUGH_LAUNCHES = 4 };

typedef struct sighting {
    char name[CASE_NAME_BYTES];
    const value *row;
    int side, order;
    bool simulated;
} sighting;

static int by_name(const void *first, const void *second) {
    const sighting *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : a->order - b->order;
}

static sighting *list_sightings(context *ctx, const saved_runs sides[2], int *count) {
    sighting *all = NEW(ctx, sighting, 1);
    *count = 0;
    for (int side = 0; side < 2; side++) {
        for (const saved_run *run = sides[side].runs; run < sides[side].runs + sides[side].count;
             run++) {
            for (const value *row = saved_rows(run); row; row = row->next) {
                if (!row_is_timed(row) ||
                    !context_grow(ctx, &all, (size_t)(*count + 1) * sizeof *all))
                    continue;
                all[*count] =
                    (sighting){"", row, side, *count,
                               value_real(value_find(run->root, "run"), "simulated", 0) > 0};
                row_case_name(row, true, all[(*count)++].name, CASE_NAME_BYTES);
            }
        }
    }
    return all;
}

/* Returns whether there is any measure of the noise. */
static bool pool(context *ctx, const sighting *seen, int launches, row_times *pooled) {
    series medians = {0};
    bool has_interval = true;
    *pooled = row_times_of(seen->row);
    for (int i = 0; i < launches; i++) {
        row_times own = row_times_of(seen[i].row);
        series_append(ctx, &medians, &own.median, 1);
        *pooled =
            (row_times){pooled->median, fmin(pooled->low, own.low), fmax(pooled->high, own.high)};
        has_interval &=
            seen[i].simulated ||
            value_real(seen[i].row, "rounds", LEAST_INTERVAL_SAMPLES) >= LEAST_INTERVAL_SAMPLES;
    }
    summary of = series_summarise(ctx, &medians);
    series_free(&medians);
    if (launches > 1)
        pooled->median = of.median;
    if (launches >= ENOUGH_LAUNCHES)
        *pooled = (row_times){of.median, of.low, of.high};
    return has_interval || launches >= ENOUGH_LAUNCHES;
}

static void judge(context *ctx, const sighting *seen, compared_case *c) {
    bool bounded = pool(ctx, seen, c->launches[0], &c->times[0]);
    bounded &= pool(ctx, seen + c->launches[0], c->launches[1], &c->times[1]);
    const row_times *a = &c->times[0], *b = &c->times[1];
    c->ratio = b->median / a->median;
    c->verdict = !bounded                                                   ? UNCLEAR
                 : ranking_is_slower(b->median, b->low, a->median, a->high) ? SLOWER
                 : ranking_is_slower(a->median, a->low, b->median, b->high) ? FASTER
                                                                            : UNCLEAR;
}

compared_case *compare_sets(context *ctx, const saved_runs sides[2], int *count) {
    int sightings = 0;
    sighting *all = list_sightings(ctx, sides, &sightings);
    /* Each case first goes where it was first seen, and the gaps are then closed. */
    compared_case *cases = NEW(ctx, compared_case, sightings);
    if (!ctx->failure.status)
        qsort(all, (size_t)sightings, sizeof *all, by_name);
    for (int first = 0, end = 0; !ctx->failure.status && first < sightings; first = end) {
        compared_case *c = &cases[all[first].order];
        memcpy(c->name, all[first].name, sizeof c->name);
        c->row = all[first].row;
        for (; end < sightings && !strcmp(all[end].name, c->name); end++)
            c->launches[all[end].side]++;
        if (c->launches[0] && c->launches[1])
            judge(ctx, all + first, c);
    }
    *count = 0;
    for (int i = 0; !ctx->failure.status && i < sightings; i++)
        if (cases[i].row)
            cases[(*count)++] = cases[i];
    alloc_free(all);
    return cases;
}

void compare_conditions(const saved_runs sides[2], void (*tell)(void *data, const char *difference),
                        void *data) {
    static const char *const conditions[][2] = {
        {"run", "version"},        {"run", "mpi"},          {"run", "ranks"},
        {"run", "nodes"},          {"run", "threads"},      {"run", "oversubscribed"},
        {"run", "hosts"},          {"run", "binding"},      {"run", "seed"},
        {"run", "wait"},           {"run", "buffers"},      {"run", "read_received"},
        {"run", "window"},         {"run", "order"},        {"run", "work"},
        {"run", "shrink_percent"}, {"run", "neighborhood"}, {"run", "placement"},
        {"run", "payload"},        {"run", "cuda_aware"},   {"run", "mps"},
        {"run", "arrays"},         {"run", "direction"},    {"graph", "vertices"},
        {"graph", "edges"},        {"pattern", "bytes"},    {"partition", "method"},
        {"partition", "cut_edges"}};
    const saved_run *first = sides[0].runs;
    for (size_t c = 0; c < COUNT_OF(conditions); c++) {
        const value *usual =
            value_find(value_find(first->root, conditions[c][0]), conditions[c][1]);
        for (int i = 1; i < sides[0].count + sides[1].count; i++) {
            const saved_run *run =
                i < sides[0].count ? &sides[0].runs[i] : &sides[1].runs[i - sides[0].count];
            const value *own =
                value_find(value_find(run->root, conditions[c][0]), conditions[c][1]);
            if (value_equals(usual, own))
                continue;
            char spelled[2][80], difference[MESSAGE_BYTES];
            table_spell(spelled[0], sizeof spelled[0], UNIT_PLAIN, usual);
            table_spell(spelled[1], sizeof spelled[1], UNIT_PLAIN, own);
            snprintf(difference, sizeof difference, "%s.%s is %s in %.300s, and %s in %.300s",
                     conditions[c][0], conditions[c][1], spelled[0], first->name, spelled[1],
                     run->name);
            tell(data, difference);
            break;
        }
    }
}
