/* Follows what each engine declares of itself in comm/engine.h. */
#include "traffic/rounds/engine_round.h"

#include <string.h>

#include "traffic/rounds/forwarded.h"

typedef struct builder {
    context *ctx;
    const round_request *request;
    engine_round *round;
    int lists, per_wave;
} builder;

static bool on_one_node(const placement *p, int source, int target) {
    return placement_node(p, source) == placement_node(p, target);
}

/* Adds up the payloads, and sets the wave size. Returns the number of messages before any
 * merging. */
static int64_t count_payload(builder *b) {
    const traffic_matrix *sent = b->request->sent;
    rank_payload *payloads = b->round->schedule.payloads;
    int(*degrees)[2] = context_allocate(b->ctx, (size_t)sent->ranks, sizeof *degrees), most = 1;
    int64_t messages = 0;
    for (const flow *f = sent->flows; degrees && f < sent->flows + sent->count; f++) {
        int64_t bytes = f->count * f->amount;
        messages += f->count;
        b->round->totals.bytes += bytes;
        if (!on_one_node(b->request->placement, f->source, f->target))
            b->round->totals.off_node_bytes += bytes;
        payloads[f->source].sent_bytes += (double)bytes;
        payloads[f->target].received_bytes += (double)bytes;
        if (f == sent->flows || !flows_share_pair(f, f - 1)) {
            int out = ++degrees[f->source][0], in = ++degrees[f->target][1];
            most = GREATER(most, GREATER(out, in));
        }
    }
    b->per_wave = plan_per_wave(USUAL_IN_FLIGHT, most);
    alloc_free(degrees);
    return messages;
}

typedef enum { MERGE_NONE, MERGE_WITHIN_NODES, MERGE_ALL } merging;

/* Each rank sends its flows of `first` and then those of `second`, which may be NULL. In a halo it
 * sends to the higher ranks first, starting with the next one up. */
static stage list_batches(builder *b, const traffic_matrix *first, const traffic_matrix *second,
                          merging merge) {
    const traffic_matrix *parts[] = {first, second};
    batch *list = b->round->lists[b->lists++] =
        NEW(b->ctx, batch, first->count + (second ? second->count : 0));
    int64_t count = 0;
    bool staggered = b->request->vertex_bytes > 0;
    for (int pass = 0; list && pass < (second ? 4 : 2); pass++) {
        const traffic_matrix *m = parts[pass / 2];
        int64_t start = count;
        for (const flow *f = m->flows; f < m->flows + m->count; f++) {
            if ((staggered && f->target < f->source) != pass % 2)
                continue;
            batch *last = count > start ? &list[count - 1] : NULL;
            if (merge == MERGE_NONE || (merge == MERGE_WITHIN_NODES &&
                                        !on_one_node(b->request->placement, f->source, f->target)))
                list[count++] = (batch){f->source, f->target, f->count, f->amount};
            else if (last && last->source == f->source && last->target == f->target)
                last->bytes += f->count * f->amount;
            else
                list[count++] = (batch){f->source, f->target, 1, f->count * f->amount};
        }
    }
    return (stage){STAGE_DATA, list, count, .per_wave = b->per_wave};
}

static void add(builder *b, stage s, stage_kind kind) {
    schedule *whole = &b->round->schedule;
    s.kind = kind;
    whole->stages[whole->stage_count++] = s;
}

/* forwarding.c has three stages for a halo. Its local and crossing stages begin together, so here
 * they are one. */
static void add_forwarded(builder *b) {
    const round_request *q = b->request;
    forwarded_flows flows;
    if (!forwarded_flows_find(b->ctx, q->sent, q->placement, q->vertex_bytes, q->imports, &flows)) {
        for (int i = 0; i < flows.hop_count; i++) {
            stage s = list_batches(b, &flows.hops[i], i ? NULL : &flows.local, MERGE_NONE);
            s.shares_memory = q->vertex_bytes > 0;
            add(b, s, STAGE_DATA);
        }
    }
    forwarded_flows_free(&flows);
}

static void add_stages(builder *b) {
    const engine *e = b->request->engine;
    const traffic_matrix *sent = b->request->sent;
    if (e->protocol == PROTOCOL_GATEWAYS) {
        add_forwarded(b);
        return;
    }
    bool shares = e->protocol == PROTOCOL_SHARED_MEMORY;
    stage data = list_batches(b, sent, NULL,
                              shares      ? MERGE_WITHIN_NODES
                              : e->merges ? MERGE_ALL
                                          : MERGE_NONE);
    data.shares_memory = shares;
    bool puts = e->protocol == PROTOCOL_FENCES || e->protocol == PROTOCOL_EPOCHS ||
                e->protocol == PROTOCOL_COUNTERS;
    stage pairs = puts ? list_batches(b, sent, NULL, MERGE_ALL) : data;
    data.one_sided = pairs.one_sided = puts;
    if (e->protocol == PROTOCOL_FENCES)
        add(b, (stage){0}, STAGE_BARRIER);
    if (e->protocol == PROTOCOL_EPOCHS)
        add(b, pairs, STAGE_REPLIES);
    add(b, data, STAGE_DATA);
    if (e->protocol == PROTOCOL_EPOCHS)
        add(b, pairs, STAGE_NOTICES);
    else if (puts || e->protocol == PROTOCOL_CONSENSUS)
        add(b, pairs, STAGE_REPLIES);
    if (e->protocol == PROTOCOL_FENCES || e->protocol == PROTOCOL_CONSENSUS)
        add(b, (stage){0}, STAGE_BARRIER);
    if (e->protocol == PROTOCOL_COUNTERS) {
        add(b, pairs, STAGE_NOTICES);
        add(b, pairs, STAGE_REPLIES);
    }
}

static void count_sent(engine_round *r, const placement *p) {
    for (const stage *s = r->schedule.stages; s < r->schedule.stages + r->schedule.stage_count;
         s++) {
        for (int64_t i = 0; s->kind == STAGE_DATA && i < s->count; i++) {
            const batch *sent = &s->batches[i];
            r->totals.messages += sent->source != sent->target ? sent->count : 0;
            if (!on_one_node(p, sent->source, sent->target))
                r->totals.wire_bytes += sent->count * sent->bytes;
        }
    }
}

static void refuse(context *ctx, const engine *e, const traffic_matrix *sent) {
    if (e->missing)
        context_fail(ctx, STATUS_UNAVAILABLE, "%s", e->missing);
    else if (e->device_only)
        context_fail(ctx, STATUS_UNAVAILABLE, "the model has host memory only");
    else if (e->delivers_nothing)
        context_fail(ctx, STATUS_UNAVAILABLE, "%s sends nothing", e->name);
    else if (!e->start)
        context_fail(ctx, STATUS_UNAVAILABLE,
                     "%s chooses by timing the engines; predict them with --engine all", e->name);
    for (int64_t i = 1; e->protocol == PROTOCOL_PARTITIONS && i < sent->count; i++)
        if (flows_share_pair(&sent->flows[i], &sent->flows[i - 1]) &&
            sent->flows[i].amount != sent->flows[i - 1].amount && !ctx->failure.status)
            context_fail(ctx, STATUS_UNAVAILABLE,
                         "partitions are of one size, and a pair of ranks has messages of several");
}

static void build_step(context *ctx, round_request request, int index, engine_round *r) {
    traffic_step step = traffic_matrix_step(request.sent, index);
    int ranks = step.sent.ranks;
    bool is_recorded = request.sent->recording;
    request.sent = &step.sent;
    *r = (engine_round){{ranks, .payloads = NEW(ctx, rank_payload, ranks),
                         .vertex_bytes = request.vertex_bytes, .is_recorded = is_recorded,
                         .repeats = step.repeats}};
    refuse(ctx, request.engine, request.sent);
    if (ctx->failure.status)
        return;
    builder b = {ctx, &request, r};
    int64_t unmerged = count_payload(&b);
    add_stages(&b);
    count_sent(r, request.placement);
    r->totals.merged = r->totals.messages < unmerged;
}

int engine_round_build(context *ctx, const round_request *request, engine_round *r) {
    round_totals all = {0};
    engine_round *step = r;
    for (int i = 0;; step = step->next) {
        build_step(ctx, *request, i, step);
        int64_t repeats = step->schedule.repeats;
        all.messages += repeats * step->totals.messages;
        all.bytes += repeats * step->totals.bytes;
        all.off_node_bytes += repeats * step->totals.off_node_bytes;
        all.wire_bytes += repeats * step->totals.wire_bytes;
        all.merged |= step->totals.merged;
        if (++i >= traffic_matrix_steps(request->sent) || ctx->failure.status ||
            !(step->next = NEW(ctx, engine_round, 1)))
            break;
        step->schedule.next = &step->next->schedule;
    }
    r->totals = all;
    return ctx->failure.status;
}

static void free_step(engine_round *step) {
    alloc_free(step->schedule.payloads);
    for (int i = 0; i < MOST_STAGES; i++)
        alloc_free(step->lists[i]);
}

void engine_round_free(engine_round *r) {
    free_step(r);
    for (engine_round *step = r->next, *next = NULL; step; step = next) {
        next = step->next;
        free_step(step);
        alloc_free(step);
    }
    *r = (engine_round){0};
}
