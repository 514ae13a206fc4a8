/* Rows are sorted so that launches of a case are neighbours, and so are a contest's cases. */
#include "report/pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/ranking.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int first_nonzero(const int *orders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int by_job(const pooled_case *a, const pooled_case *b) {
    const int orders[] = {strcmp(a->mode, b->mode),
                          ORDER(a->from->predicted, b->from->predicted),
                          ORDER(a->ranks, b->ranks),
                          ORDER(a->from->job, b->from->job),
                          ORDER(a->size_bytes, b->size_bytes),
                          strcmp(a->memory, b->memory),
                          strcmp(a->work, b->work)};
    return first_nonzero(orders, COUNT_OF(orders));
}

bool pool_is_same_job(const pooled_case *a, const pooled_case *b) {
    return !by_job(a, b);
}

static int by_contest(const pooled_case *a, const pooled_case *b) {
    int order = by_job(a, b);
    return order || !a->apart ? order : a->from->first_run - b->from->first_run;
}

static int by_name(const pooled_case *a, const pooled_case *b) {
    int order = by_job(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static int by_case(const void *first, const void *second) {
    const pooled_case *a = first, *b = second;
    int order = by_name(a, b);
    order = order ? order : strcmp(a->from->label, b->from->label);
    order = order ? order : ORDER(a->from->ranks, b->from->ranks);
    return order ? order : a->order - b->order;
}

static int by_standing(const void *first, const void *second) {
    const pooled_case *a = first, *b = second;
    const int orders[] = {by_contest(a, b), ORDER(b->competes, a->competes),
                          ORDER(a->times.median, b->times.median), a->order - b->order};
    return first_nonzero(orders, COUNT_OF(orders));
}

static void spell(const value *row, const char *const *keys, char text[PART_BYTES]) {
    for (; *keys; keys++) {
        const value *v = value_find(row, *keys);
        if (v && v->kind == VALUE_TEXT)
            text_append(text, PART_BYTES, "%s%.40s", text[0] ? " " : "", v->text);
        else if (v)
            text_append(text, PART_BYTES, "%s%s=%.0f", text[0] ? " " : "", *keys, v->real);
    }
}

static pooled_case sighting_of(const value *row, const saved_run *run, const run_identity *from,
                               int order) {
    double ranks = value_real(row, "ranks", from->ranks), size = value_real(row, "size_bytes", -1);
    pooled_case c = {row,
                     run,
                     from,
                     value_find(row, "kernel") ? "kernel" : value_text(row, "mode"),
                     value_text(row, "memory"),
                     .ranks = ranks >= 0 && ranks < INT32_MAX ? (int)ranks : 0,
                     .order = order,
                     .size_bytes = fmax(size, -1),
                     .times = row_times_of(row),
                     .competes = strcmp(value_text(row, "engine"), "null") != 0 &&
                                 value_real(row, "messages", 1) > 0};
    /* Alone, a rank has only itself to send to. */
    c.competes &= c.ranks != 1 || !text_is_listed(c.mode, strlen(c.mode), "ring allreduce");
    spell(row, (const char *const[]){"kernel", "root", "op", "m", "k", "n", NULL}, c.work);
    spell(row,
          (const char *const[]){"device", "library", "host_memory", "method", "engine", "sweep",
                                NULL},
          c.name);
    return c;
}

/* An allreduce also times subsets of its ranks. Within a larger job they have idle neighbours and
 * may lie on other nodes, so only the smallest job that has a case counts for it. */
static void keep_smallest_jobs(pool *p) {
    int kept = 0;
    for (const pooled_case *c = p->cases; c < p->cases + p->count; c++) {
        const pooled_case *last = kept ? &p->cases[kept - 1] : c;
        if (last->from->ranks == c->from->ranks || by_name(last, c) ||
            strcmp(last->from->label, c->from->label) != 0)
            p->cases[kept++] = *c;
    }
    p->count = kept;
}

static void list_sightings(context *ctx, pool *p) {
    size_t most = 0;
    for (int i = 0; i < p->runs->count; i++)
        for (const value *row = saved_rows(&p->runs->runs[i]); row; row = row->next)
            most++;
    p->cases = NEW(ctx, pooled_case, most);
    for (int i = 0; !ctx->failure.status && i < p->runs->count; i++) {
        for (const value *row = saved_rows(&p->runs->runs[i]); row; row = row->next) {
            if (row_is_timed(row)) {
                p->cases[p->count] =
                    sighting_of(row, &p->runs->runs[i], &p->identities[i], p->count);
                p->count++;
            }
        }
    }
    if (p->count)
        qsort(p->cases, (size_t)p->count, sizeof *p->cases, by_case);
    keep_smallest_jobs(p);
}

typedef struct launch_score {
    const run_identity *from;
    const saved_run *run;
    double sum;
    int cases;
} launch_score;

/* A launch's score is its geometric mean over the cases, each relative to all launches of it. */
static void score_launches(const pool *p, launch_score *scores) {
    const pooled_case *stop = p->cases + p->count;
    for (const pooled_case *first = p->cases, *end = first; first < stop; first = end) {
        double sum = 0;
        for (; end < stop && !by_name(first, end); end++)
            sum += log(end->times.median);
        bool is_shared = strcmp(first->from->label, end[-1].from->label) != 0;
        for (const pooled_case *c = first; is_shared && first->competes && c < end; c++) {
            launch_score *score = &scores[c->run - p->runs->runs];
            *score = (launch_score){c->from, c->run,
                                    score->sum + log(c->times.median) - sum / (double)(end - first),
                                    score->cases + 1};
        }
    }
}

static int by_size_of_job(const run_identity *a, const run_identity *b) {
    const int orders[] = {ORDER(a->predicted, b->predicted), ORDER(a->ranks, b->ranks),
                          ORDER(a->job, b->job)};
    return first_nonzero(orders, COUNT_OF(orders));
}

static int by_configuration(const void *first, const void *second) {
    const launch_score *a = first, *b = second;
    int order = by_size_of_job(a->from, b->from);
    order = order ? order : strcmp(a->from->label, b->from->label);
    return order ? order : ORDER(a->run, b->run);
}

static int by_score(const void *first, const void *second) {
    const standing_configuration *a = first, *b = second;
    return ORDER(a->times.median, b->times.median);
}

static void rank_configurations(standing_configuration *all, int count, int comparisons) {
    standing_configuration *baseline = all;
    for (int i = 1; i < count; i++)
        baseline = all[i].run < baseline->run ? &all[i] : baseline;
    baseline->is_baseline = true;
    for (standing_configuration *s = all; s < all + count; s++) {
        s->comparisons = comparisons * count / 2;
        s->relative = launches_compare(&s->times, &baseline->times, NULL, s->comparisons);
    }
    qsort(all, (size_t)count, sizeof *all, by_score);
    for (int i = 0, leader = 0; i < count; i++) {
        launch_ratio r =
            launches_compare(&all[i].times, &all[leader].times, NULL, all[i].comparisons);
        leader =
            (run_is_exact(all[i].run) ? r.median > TIE_RATIO : ratio_shows_slower(r)) ? i : leader;
        all[i].place = leader + 1;
        all[i].tied = all[leader].tied = i > leader;
    }
}

static void pool_configurations(context *ctx, pool *p) {
    launch_score *scores = NEW(ctx, launch_score, p->runs->count);
    standing_configuration *all = p->configurations =
        NEW(ctx, standing_configuration, p->runs->count);
    int scored = 0, count = 0, groups = 0;
    if (scores && all) {
        score_launches(p, scores);
        for (int i = 0; i < p->runs->count; i++)
            if (scores[i].cases)
                scores[scored++] = scores[i];
        qsort(scores, (size_t)scored, sizeof *scores, by_configuration);
    }
    for (int first = 0, end = 0; first < scored; first = end) {
        for (; end < scored && !by_size_of_job(scores[first].from, scores[end].from) &&
               !strcmp(scores[first].from->label, scores[end].from->label);
             end++)
            p->scratch[end - first] = exp(scores[end].sum / scores[end].cases);
        groups += !count || by_size_of_job(all[count - 1].from, scores[first].from);
        all[count++] = (standing_configuration){scores[first].from, scores[first].run,
                                                launches_summarise(p->scratch, end - first)};
    }
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_size_of_job(all[first].from, all[end].from))
            end++;
        rank_configurations(all + first, end - first, count - groups);
    }
    p->configuration_count = count;
    alloc_free(scores);
}

static void pool_launches(pool *p) {
    int kept = 0;
    for (int first = 0, end = 0; first < p->count; first = end) {
        pooled_case c = p->cases[first];
        for (; end < p->count && !by_name(&c, &p->cases[end]) &&
               !strcmp(c.from->label, p->cases[end].from->label);
             end++) {
            p->samples[end] = (launch_sample){p->cases[end].run, p->cases[end].times.median};
            p->scratch[end - first] = p->cases[end].times.median;
        }
        c.samples = p->samples + first;
        c.apart = p->configuration_count > 0;
        c.launches = launches_summarise(p->scratch, end - first);
        if (c.launches.count > 1)
            c.times = (row_times){c.launches.median, c.launches.low, c.launches.high};
        p->cases[kept++] = c;
    }
    p->count = kept;
}

/* The place that its own run gave it, from evidence that the row does not keep; or 0. */
static double place_in_run(const pooled_case *c) {
    const value *ranking = value_find(c->run->root, "ranking");
    for (const value *entry = ranking ? ranking->first : NULL; entry; entry = entry->next)
        if (value_real(entry, "median_us", 0) == c->times.median &&
            value_equals(value_find(entry, "engine"), value_find(c->row, "engine")))
            return value_real(entry, "place", 0);
    return 0;
}

/* What slows a whole launch cancels in the ratio of two cases that it has both timed. */
launch_ratio pool_compare(const pool *p, const pooled_case *a, const pooled_case *b,
                          int comparisons) {
    int count = a->launches.count, shared = 0;
    for (; count == b->launches.count && shared < count &&
           a->samples[shared].run == b->samples[shared].run;
         shared++)
        p->scratch[shared] = a->samples[shared].median / b->samples[shared].median;
    launch_times paired =
        shared == count ? launches_summarise(p->scratch, count) : (launch_times){0};
    return launches_compare(&a->launches, &b->launches, paired.count ? &paired : NULL, comparisons);
}

static bool is_slower(const pool *p, const pooled_case *a, const pooled_case *b, int rivals) {
    if (a->launches.count > 1 && b->launches.count > 1)
        return ratio_shows_slower(pool_compare(p, a, b, rivals));
    double own = a->run == b->run ? place_in_run(a) : 0, other = own > 0 ? place_in_run(b) : 0;
    return other > 0
               ? own > other
               : ranking_is_slower(a->times.median, a->times.low, b->times.median, b->times.high);
}

/* What a program would use without Firn: `isend`, or the MPI's own collective. */
static bool is_usual(const pooled_case *c) {
    return !strcmp(value_text(c->row, "engine"), "isend") ||
           !strcmp(value_text(c->row, "method"), "library");
}

static void rank_contest(const pool *p, pooled_case *first, pooled_case *end) {
    pooled_case *baseline = NULL, *leader = first;
    int competing = 0;
    for (pooled_case *c = first; c < end && c->competes; c++, competing++) {
        if (!baseline ||
            (is_usual(c) != is_usual(baseline) ? is_usual(c) : c->order < baseline->order))
            baseline = c;
        leader = is_slower(p, c, leader, (int)(end - first) - 1) ? c : leader;
        c->place = (int)(leader - first) + 1;
        c->tied = leader->tied = c > leader;
    }
    for (pooled_case *c = first; c < end; c++) {
        c->baseline = baseline;
        c->rivals = GREATER(competing - 1, 0);
    }
}

const pooled_case *pool_leader(const pool *p, const pooled_case *c) {
    while (c > p->cases && c[-1].baseline == c->baseline)
        c--;
    return c;
}

const pooled_case *pool_contest_end(const pool *p, const pooled_case *first) {
    const pooled_case *end = first;
    while (end < p->cases + p->count && !by_contest(first, end))
        end++;
    return end;
}

pool pool_open(context *ctx, const saved_runs *runs) {
    pool p = {runs, identify_runs(ctx, runs)};
    list_sightings(ctx, &p);
    p.samples = NEW(ctx, launch_sample, p.count);
    p.scratch = NEW(ctx, double, p.count);
    if (!ctx->failure.status)
        pool_configurations(ctx, &p);
    p.count = ctx->failure.status ? 0 : p.count;
    pool_launches(&p);
    if (p.count)
        qsort(p.cases, (size_t)p.count, sizeof *p.cases, by_standing);
    for (int first = 0, end = 0; first < p.count; first = end) {
        end = (int)(pool_contest_end(&p, p.cases + first) - p.cases);
        rank_contest(&p, p.cases + first, p.cases + end);
    }
    return p;
}

void pool_free(pool *p) {
    alloc_free(p->identities);
    alloc_free(p->cases);
    alloc_free(p->configurations);
    alloc_free(p->samples);
    alloc_free(p->scratch);
}

case_label pool_label(const pooled_case *c, bool with_configuration) {
    const char *parts[] = {c->work, c->name};
    case_label label = {""};
    if (with_configuration && c->from->label[0])
        text_append(label.text, sizeof label.text, "%s:", c->from->label);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][0])
            text_append(label.text, sizeof label.text, "%s%.60s", label.text[0] ? " " : "",
                        parts[i]);
    if (c->memory[0] && strcmp(c->memory, "host") != 0)
        text_append(label.text, sizeof label.text, "%s%.60s", label.text[0] ? " on " : "",
                    c->memory);
    return label;
}
