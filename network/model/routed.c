/* The batches between two nodes take one route, so it is found once for them all. */
#include "network/model/routed.h"

#include <math.h>

#include "base/groups.h"

typedef struct grouping {
    const stage *stage;
    const int *node_of;
    uint32_t *members;
} grouping;

static int64_t source_node(void *data, int64_t index) {
    const grouping *g = data;
    return g->node_of[stage_batch(g->stage, index).source];
}

static int64_t target_rank(void *data, int64_t index) {
    return stage_batch(((const grouping *)data)->stage, index).target;
}

static void place_batch(void *data, int64_t index, int64_t position) {
    ((grouping *)data)->members[position] = (uint32_t)index;
}

static void find_pairs(context *ctx, const job_layout *layout, const stage *s, routed_stage *r) {
    const fabric *f = layout->fabric;
    int64_t *starts = NEW(ctx, int64_t, f->nodes + 2);
    uint32_t *latest = NEW(ctx, uint32_t, f->nodes); /* the last pair that led to each node */
    grouping g = {s, layout->node_of, r->by_target};
    if (starts && latest) {
        group_by_key(&g, s->count, source_node, place_batch, f->nodes, starts);
        for (int64_t i = 0; i < s->count; i++) {
            batch b = stage_batch(s, g.members[i]);
            int from = layout->node_of[b.source], to = layout->node_of[b.target];
            node_pair *pair = &r->pairs[latest[to]];
            if (!r->pair_count || pair->from != from || pair->to != to) {
                latest[to] = (uint32_t)r->pair_count++;
                pair = &r->pairs[latest[to]];
                *pair = (node_pair){from, to};
            }
            double bytes = (double)b.count * wire_bytes_of(&f->network, pair, b.bytes);
            double held = from != to && needs_handshake(&f->network, BY_NETWORK, b.bytes)
                              ? fmin(f->network.two_way_loss / 100, 1)
                              : 0;
            pair->bytes += bytes;
            pair->largest = GREATER(pair->largest, (float)bytes);
            if (bytes > 0)
                pair->held += (float)((held - pair->held) * bytes / pair->bytes);
            pair->flows += bytes > 0 ? 1 : 0;
            r->pair_of[g.members[i]] = latest[to];
        }
    }
    alloc_free(starts);
    alloc_free(latest);
}

/* Appends a pair's path. Links that this stage does not use are left out: they carry only
 * background traffic, which fits on them by itself. */
static bool add_path(load_table *t, const node_pair *pair, float flows, routed_stage *r,
                     int64_t *count) {
    const route *found = load_table_route(t, pair);
    if (*count + found->count > MOST_STEPPED_CROSSINGS)
        return false;
    size_t needed = (size_t)(*count + found->count) * sizeof(crossing);
    if (needed > alloc_bytes(r->crossings) && !context_grow(t->ctx, &r->crossings, 2 * needed))
        return false;
    for (int i = 0; i < found->count; i++)
        if (t->loads[found->links[i]].flows > 0 && found->shares[i] > 0)
            r->crossings[(*count)++] = (crossing){found->links[i], found->shares[i] * flows};
    return true;
}

/* Leaves the stage without paths if it is too large to step. */
static void keep_paths(routed_job *job, const stage *s, routed_stage *r) {
    const background *others = &job->background;
    int64_t paths = r->pair_count + others->count, count = 0;
    if (s->count + others->count > MOST_STEPPED_BATCHES ||
        !(r->path_starts = NEW(job->table.ctx, int64_t, paths + 1)))
        return;
    bool fits = true;
    for (int64_t i = 0; fits && i < paths; r->path_starts[++i] = count) {
        bool own = i < r->pair_count;
        const node_pair *pair = own ? &r->pairs[i] : &others->pairs[i - r->pair_count];
        fits = add_path(&job->table, pair, own ? 1 : pair->flows, r, &count);
    }
    count -= r->path_starts[r->pair_count];
    for (int64_t i = 0; fits && i < s->count; i++)
        count += r->path_starts[r->pair_of[i] + 1] - r->path_starts[r->pair_of[i]];
    if (!fits || count > MOST_STEPPED_CROSSINGS) {
        alloc_free(r->crossings);
        r->crossings = NULL;
    }
}

static void route_stage(context *ctx, routed_job *job, const stage *s, routed_stage *r) {
    int ranks = job->layout.schedule->ranks;
    if (s->count > INT32_MAX) {
        context_fail(ctx, STATUS_BAD_INPUT, "a prediction may have up to 2^31 - 1 flows");
        return;
    }
    *r = (routed_stage){NEW(ctx, node_pair, s->count), 0, NEW(ctx, uint32_t, s->count),
                        NEW(ctx, uint32_t, s->count), NEW(ctx, int64_t, ranks + 2)};
    if (ctx->failure.status)
        return;
    find_pairs(ctx, &job->layout, s, r);
    group_by_key(&(grouping){s, NULL, r->by_target}, s->count, target_rank, place_batch, ranks,
                 r->target_starts);
    for (int rank = 0; rank < ranks; rank++)
        r->most_received =
            GREATER(r->most_received, r->target_starts[rank + 1] - r->target_starts[rank]);
    load_table_set_stage(&job->table, r->pairs, r->pair_count);
}

bool routed_job_open(context *ctx, routed_job *job, job_layout layout, background others,
                     bool stepped) {
    const schedule *s = layout.schedule;
    *job = (routed_job){layout, others, .paces = NEW(ctx, rank_pace, s->ranks)};
    if (!load_table_open(&job->table, ctx, layout.fabric) || !job->paces)
        return false;
    for (int rank = 0; rank < s->ranks; rank++)
        job->paces[rank] = rank_pace_of(&layout.fabric->network, s, rank);
    load_table_add_background(&job->table, others.pairs, others.count);
    for (int i = 0; i < s->stage_count && !ctx->failure.status; i++) {
        route_stage(ctx, job, &s->stages[i], &job->stages[i]);
        if (stepped && s->stages[i].kind == STAGE_DATA && !ctx->failure.status)
            keep_paths(job, &s->stages[i], &job->stages[i]);
    }
    return !ctx->failure.status;
}

void routed_job_close(routed_job *job) {
    for (routed_stage *r = job->stages; r < job->stages + MOST_STAGES; r++) {
        alloc_free(r->pairs);
        alloc_free(r->pair_of);
        alloc_free(r->by_target);
        alloc_free(r->target_starts);
        alloc_free(r->crossings);
        alloc_free(r->path_starts);
    }
    load_table_close(&job->table);
    alloc_free(job->paces);
}
