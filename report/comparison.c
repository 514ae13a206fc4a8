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

/* Returns whether there is any measure of the noise. Unlike report/pool.c, this uses each launch's
 * own interval while there are few, so that it can judge single launches. */
static bool pool_side(context *ctx, const sighting *seen, int launches, row_times *pooled) {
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
    bool bounded = pool_side(ctx, seen, c->launches[0], &c->times[0]);
    bounded &= pool_side(ctx, seen + c->launches[0], c->launches[1], &c->times[1]);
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

typedef struct inquiry {
    const saved_runs *sides;
    int runs;
    void (*tell)(void *data, const char *difference);
    void *data;
} inquiry;

static const saved_run *run_at(const inquiry *q, int index) {
    int in_first = q->sides[0].count;
    return index < in_first ? &q->sides[0].runs[index] : &q->sides[1].runs[index - in_first];
}

/* Of two long lists of settings, the leading ones that are alike would hide the difference. */
static size_t alike_settings_bytes(const value *const values[2], size_t room) {
    size_t alike = 0;
    if (!values[0] || !values[1] || values[0]->kind != VALUE_TEXT || values[1]->kind != VALUE_TEXT)
        return 0;
    const char *a = values[0]->text, *b = values[1]->text;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        alike = a[i] == ',' ? i : alike;
    return alike > room / 2 ? alike : 0;
}

/* Returns whether they differ. */
static bool tell_if_different(const inquiry *q, const char *object, const char *key,
                              const saved_run *const runs[2], const value *const values[2]) {
    if (value_equals(values[0], values[1]))
        return false;
    char spelled[2][160], difference[MESSAGE_BYTES];
    size_t alike = alike_settings_bytes(values, sizeof spelled[0]);
    for (int i = 0; i < 2; i++) {
        table_spell(spelled[i], sizeof spelled[i], UNIT_PLAIN, values[i]);
        if (alike)
            snprintf(spelled[i], sizeof spelled[i], "...%s", values[i]->text + alike);
        text_make_printable(spelled[i]);
    }
    snprintf(difference, sizeof difference, "%.20s.%.100s is %s in %.270s, and %s in %.270s",
             object, key, spelled[0], runs[0]->name, spelled[1], runs[1]->name);
    q->tell(q->data, difference);
    return true;
}

static const value *settings_of(const saved_run *run) {
    return value_find(value_find(run->root, "run"), "environment");
}

/* A result that has no environment says nothing of any setting. */
static void compare_setting(const inquiry *q, const char *name) {
    const saved_run *first = NULL;
    for (int i = 0; i < q->runs; i++) {
        const saved_run *run = run_at(q, i);
        if (!settings_of(run))
            continue;
        first = first ? first : run;
        const value *values[] = {value_find(settings_of(first), name),
                                 value_find(settings_of(run), name)};
        if (tell_if_different(q, "run.environment", name, (const saved_run *[]){first, run},
                              values))
            return;
    }
}

static void compare_environments(const inquiry *q) {
    for (int i = 0; i < q->runs; i++) {
        const value *settings = settings_of(run_at(q, i));
        for (const value *v = settings ? settings->first : NULL; v && v->key; v = v->next) {
            int earliest = 0;
            while (!value_find(settings_of(run_at(q, earliest)), v->key))
                earliest++;
            if (earliest == i)
                compare_setting(q, v->key);
        }
    }
}

/* Each rank's node. A run on one node has none. */
static const value *layout_of(const saved_run *run) {
    return value_find(value_find(run->root, "run"), "rank_nodes");
}

/* Names the first rank that moved, since two long lists would be cut before they differ. */
static void compare_layouts(const inquiry *q) {
    const saved_run *first = NULL;
    for (int i = 0; i < q->runs; i++) {
        const saved_run *run = run_at(q, i);
        if (!layout_of(run))
            continue;
        first = first ? first : run;
        const value *a = layout_of(first)->first, *b = layout_of(run)->first;
        for (int rank = 0; a && b; a = a->next, b = b->next, rank++) {
            if (value_equals(a, b))
                continue;
            char key[32];
            snprintf(key, sizeof key, "rank_nodes[%d]", rank);
            tell_if_different(q, "run", key, (const saved_run *[]){first, run},
                              (const value *[]){a, b});
            return;
        }
    }
}

static const char *const conditions[][2] = {{"run", "version"},
                                            {"run", "mpi"},
                                            {"run", "ranks"},
                                            {"run", "nodes"},
                                            {"run", "threads"},
                                            {"run", "oversubscribed"},
                                            {"run", "hosts"},
                                            {"run", "binding"},
                                            {"run", "seed"},
                                            {"run", "wait"},
                                            {"run", "buffers"},
                                            {"run", "read_received"},
                                            {"run", "queue"},
                                            {"run", "rest"},
                                            {"run", "delayed_rank"},
                                            {"run", "delay_us"},
                                            {"run", "window"},
                                            {"run", "order"},
                                            {"run", "work"},
                                            {"run", "shrink_percent"},
                                            {"run", "neighborhood"},
                                            {"run", "placement"},
                                            {"run", "payload"},
                                            {"run", "cuda_aware"},
                                            {"run", "mps"},
                                            {"run", "arrays"},
                                            {"run", "direction"},
                                            {"graph", "vertices"},
                                            {"graph", "edges"},
                                            {"pattern", "bytes"},
                                            {"partition", "method"},
                                            {"partition", "cut_edges"},
                                            {"run", "predicted"},
                                            {"run", "allocation"},
                                            {"run", "background"},
                                            {"network", "description"},
                                            {"network", "ranks_per_node"}};

uint64_t conditions_hash(const saved_run *run) {
    uint64_t hash = value_hash(layout_of(run), value_hash(settings_of(run), 0));
    for (size_t c = 0; c < COUNT_OF(conditions); c++)
        hash =
            value_hash(value_find(value_find(run->root, conditions[c][0]), conditions[c][1]), hash);
    return hash;
}

void compare_conditions(const saved_runs sides[2], void (*tell)(void *data, const char *difference),
                        void *data) {
    const inquiry q = {sides, sides[0].count + sides[1].count, tell, data};
    for (size_t c = 0; c < COUNT_OF(conditions); c++) {
        const char *object = conditions[c][0], *key = conditions[c][1];
        for (int i = 1; i < q.runs; i++) {
            const saved_run *runs[] = {run_at(&q, 0), run_at(&q, i)};
            const value *values[] = {value_find(value_find(runs[0]->root, object), key),
                                     value_find(value_find(runs[1]->root, object), key)};
            if (tell_if_different(&q, object, key, runs, values))
                break;
        }
    }
    compare_layouts(&q);
    compare_environments(&q);
}
