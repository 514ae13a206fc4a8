/* The bottleneck is the part that is busy for longest. */
#include "network/model/prediction.h"

#include <string.h>

#include "base/threads.h"
#include "network/model/timeline.h"

const char *limit_kind_name(limit_kind kind) {
    return kind == LIMIT_NODE      ? "node"
           : kind == LIMIT_RANK    ? "rank"
           : kind == LIMIT_LATENCY ? "latency"
                                   : link_class_name((link_class)kind);
}

/* Rounding must not decide between two parts that are equally busy. */
static bool is_busier(double seconds, const limit *than) {
    return seconds > than->seconds * (1 + 1e-6);
}

static limit limit_of(const fabric *f, const load *l, limit_kind kind, double seconds) {
    limit found = {kind, {""}, l->round_bytes, seconds};
    if (kind == LIMIT_NODE)
        snprintf(found.name.text, sizeof found.name.text, "node %d", l->link - f->links);
    else
        found.name = fabric_link_name(f, l->link);
    return found;
}

static void list_link(prediction *p, const fabric *f, const load *l, limit_kind kind,
                      double seconds) {
    int at = p->link_count;
    while (at && is_busier(seconds, &p->links[at - 1]))
        at--;
    if (at == LISTED_LINKS)
        return;
    p->link_count = LESSER(p->link_count + 1, LISTED_LINKS);
    memmove(p->links + at + 1, p->links + at, (size_t)(p->link_count - at - 1) * sizeof *p->links);
    p->links[at] = limit_of(f, l, kind, seconds);
}

static void survey_loads(const load_table *t, prediction *p) {
    const fabric *f = t->fabric;
    for (const load *l = t->loads; l < t->loads + t->count; l++) {
        if (l->round_bytes <= 0)
            continue;
        limit_kind kind =
            l->link < f->links ? (limit_kind)fabric_link_at(f, l->link).kind : LIMIT_NODE;
        if (is_busier(l->round_seconds, &p->busiest[kind]))
            p->busiest[kind] = limit_of(f, l, kind, l->round_seconds);
        if (kind == LIMIT_NODE)
            continue;
        p->used[kind]++;
        p->mean_seconds[kind] += (l->round_seconds - p->mean_seconds[kind]) / p->used[kind];
        list_link(p, f, l, kind, l->round_seconds);
    }
}

static void survey(const routed_job *job, const timeline *t, prediction *p) {
    const schedule *s = job->layout.schedule;
    *p = (prediction){t->seconds, t->last_rank, true};
    for (int i = 0; i < s->stage_count; i++)
        p->stepped &=
            s->stages[i].kind != STAGE_DATA || !s->stages[i].count || job->stages[i].crossings;
    for (limit_kind kind = 0; kind < LIMIT_KINDS; kind++)
        p->busiest[kind].kind = kind;
    survey_loads(&job->table, p);

    limit *rank = &p->busiest[LIMIT_RANK], *latency = &p->busiest[LIMIT_LATENCY];
    rank->bytes =
        s->payloads[t->busiest_rank].sent_bytes + s->payloads[t->busiest_rank].received_bytes;
    rank->seconds = t->busiest_seconds;
    snprintf(rank->name.text, sizeof rank->name.text, "rank %d", t->busiest_rank);
    latency->bytes = (double)t->farthest.count * (double)t->farthest.bytes;
    latency->seconds = t->latency_seconds;
    snprintf(latency->name.text, sizeof latency->name.text,
             t->farthest.count ? "rank %d to rank %d" : "nothing is sent", t->farthest.source,
             t->farthest.target);
}

/* The last entry is the unchanged network. */
static const adjustment adjustments[UPGRADES + 1] = {[DOUBLE_BANDWIDTH] = {2, 1, 1, 1},
                                                     [DOUBLE_NODE_BANDWIDTH] = {1, 2, 1, 1},
                                                     [HALF_LATENCY] = {1, 1, 0.5, 1},
                                                     [HALF_OVERHEAD] = {1, 1, 1, 0.5},
                                                     [UPGRADES] = {1, 1, 1, 1}};

void prediction_upgrade(network *n, upgrade which) {
    adjustment by = adjustments[which];
    for (int kind = 0; kind < LINK_CLASSES; kind++) {
        n->bandwidth[kind] *= by.link_bandwidth;
        n->latency[kind] *= by.latency;
    }
    n->node_bandwidth *= by.node_bandwidth;
    n->node_latency *= by.latency;
    double *overheads[] = {&n->overhead[BETWEEN_NODES], &n->overhead[WITHIN_NODE],
                           &n->shared_overhead, &n->put_overhead, &n->node_handshake};
    for (size_t i = 0; i < COUNT_OF(overheads); i++)
        *overheads[i] *= by.overhead;
}

static int choose_adjustments(const routed_job *job, bool upgrades, int chosen[UPGRADES + 1]) {
    bool useful[UPGRADES + 1] = {
        [HALF_LATENCY] = upgrades, [HALF_OVERHEAD] = upgrades, [UPGRADES] = true};
    const load_table *t = &job->table;
    for (const load *l = t->loads; upgrades && l < t->loads + t->count; l++)
        useful[l->link < t->fabric->links ? DOUBLE_BANDWIDTH : DOUBLE_NODE_BANDWIDTH] |=
            l->round_bytes > 0;
    int count = 0;
    for (int i = UPGRADES; i >= 0; i--)
        if (useful[i])
            chosen[count++] = i;
    return count;
}

static void predict_round(context *ctx, const prediction_request *request, prediction *result) {
    routed_job job;
    *result = (prediction){0};
    if (routed_job_open(ctx, &job, request->layout, request->background, !request->rough)) {
        int chosen[UPGRADES + 1], count = choose_adjustments(&job, request->upgrades, chosen);
        timeline played[UPGRADES + 1];
        PARALLEL_LANES_IF(count > 1)
        for (int i = 0; i < count; i++)
            played[i] = timeline_play(ctx, &job, adjustments[chosen[i]]);
        survey(&job, played, result);
        for (int i = 0; i < UPGRADES; i++)
            result->upgraded_seconds[i] = result->seconds;
        /* Each run uses a different time step. That error must not make an upgrade look slower. */
        for (int i = 1; i < count; i++)
            result->upgraded_seconds[chosen[i]] = LESSER(played[i].seconds, result->seconds);
    }
    routed_job_close(&job);
}

/* Adds one round's limit to the sum, which is named after the round that contributes most. `most`
 * is that contribution. */
static void add_limit(limit *sum, double *most, const limit *l, double repeats) {
    if (repeats * l->seconds > *most) {
        *most = repeats * l->seconds;
        sum->name = l->name;
    }
    *sum = (limit){l->kind, sum->name.text[0] ? sum->name : l->name,
                   sum->bytes + repeats * l->bytes, sum->seconds + repeats * l->seconds};
}

/* The list of links is that of the round which takes the most time in all. */
static void take_links(prediction *sum, const prediction *p, double repeats) {
    sum->last_rank = p->last_rank;
    sum->link_count = p->link_count;
    for (int i = 0; i < p->link_count; i++)
        sum->links[i] = (limit){p->links[i].kind, p->links[i].name, repeats * p->links[i].bytes,
                                repeats * p->links[i].seconds};
}

int predict(context *ctx, const prediction_request *request, prediction *sum) {
    double longest = -1, most[LIMIT_KINDS] = {0};
    *sum = (prediction){.stepped = true, .bottleneck = LIMIT_LATENCY};
    for (prediction_request one = *request; one.layout.schedule && !ctx->failure.status;
         one.layout.schedule = one.layout.schedule->next) {
        prediction p;
        double repeats = (double)one.layout.schedule->repeats;
        predict_round(ctx, &one, &p);
        sum->seconds += repeats * p.seconds;
        sum->stepped &= p.stepped;
        for (int i = 0; i < UPGRADES; i++)
            sum->upgraded_seconds[i] += repeats * p.upgraded_seconds[i];
        for (int kind = 0; kind < LIMIT_KINDS; kind++)
            add_limit(&sum->busiest[kind], &most[kind], &p.busiest[kind], repeats);
        for (int kind = 0; kind < LINK_CLASSES; kind++) {
            sum->used[kind] = GREATER(sum->used[kind], p.used[kind]);
            sum->mean_seconds[kind] += repeats * p.mean_seconds[kind];
        }
        if (repeats * p.seconds > longest) {
            longest = repeats * p.seconds;
            take_links(sum, &p, repeats);
        }
    }
    for (limit_kind kind = 0; kind < LIMIT_LATENCY; kind++)
        if (is_busier(sum->busiest[kind].seconds, &sum->busiest[sum->bottleneck]))
            sum->bottleneck = kind;
    return ctx->failure.status;
}

/* Adds all the bytes of a round's repeats, and returns their time. */
static double add_background(context *ctx, job_layout layout, background *traffic) {
    routed_job job;
    double repeats = (double)layout.schedule->repeats, seconds = 0;
    if (routed_job_open(ctx, &job, layout, (background){0}, true))
        seconds = repeats * timeline_play(ctx, &job, adjustments[UPGRADES]).seconds;
    for (const routed_stage *r = job.stages;
         r < job.stages + MOST_STAGES && !ctx->failure.status &&
         context_grow(ctx, &traffic->pairs,
                      (size_t)(traffic->count + r->pair_count + 1) * sizeof(node_pair));
         r++) {
        for (const node_pair *pair = r->pairs; pair < r->pairs + r->pair_count; pair++) {
            if (pair->from != pair->to && pair->bytes > 0) {
                traffic->pairs[traffic->count] = *pair;
                traffic->pairs[traffic->count++].bytes *= repeats;
            }
        }
    }
    routed_job_close(&job);
    return seconds;
}

int predict_background(context *ctx, job_layout layout, background *traffic) {
    double seconds = 0;
    *traffic = (background){0};
    for (; layout.schedule && !ctx->failure.status; layout.schedule = layout.schedule->next)
        seconds += add_background(ctx, layout, traffic);
    for (int64_t i = 0; i < traffic->count; i++)
        traffic->pairs[i].bytes /= seconds;
    return ctx->failure.status;
}
