/* The channel is pointed at the caller's arrays whenever those differ from the last exchange's. */
#include "comm/halo/packed.h"

#include <limits.h>

static void plan_links(const transfer *t, const halo_side *side, bool between_nodes_only,
                       plan_side *planned) {
    const context *ctx = t->shape->ctx;
    const int *node_of = ctx->topology.node_of;
    for (const halo_link *link = side->links; link < side->links + side->count; link++)
        if (between_nodes_only ? node_of[link->rank] != node_of[ctx->rank]
                               : link->rank != ctx->rank)
            plan_add(planned, link->rank, 1, transfer_link_bytes(t, link));
}

int packed_plan(transfer *t, bool between_nodes_only, plan *p) {
    if (plan_open(t->shape->ctx, p, t->out->count, t->in->count)) {
        plan_links(t, t->out, between_nodes_only, &p->out);
        plan_links(t, t->in, between_nodes_only, &p->in);
    }
    return plan_seal(t->shape->ctx, p, USUAL_IN_FLIGHT);
}

static packed_link *match_links(const transfer *t, const halo_side *side, const plan_side *planned,
                                in_place allowed) {
    packed_link *links = NEW(t->shape->ctx, packed_link, planned->count);
    bool all_runs = (double)side->entries * (double)t->shape->element.bytes <= INT_MAX;
    for (int i = 0, index = 0; links && i < planned->count; i++) {
        while (side->links[index].rank != planned->links[i].rank)
            index++;
        links[i] =
            (packed_link){index, allowed != IN_PLACE_NEVER && !side->links[index].near.listed};
        all_runs &= links[i].in_place;
    }
    for (int i = 0; links && allowed == IN_PLACE_ALL_LINKS && i < planned->count; i++)
        links[i].in_place = all_runs;
    return links;
}

int packed_open(packed *p, transfer *t, const engine *e, bool between_nodes_only) {
    halo_shape *shape = t->shape;
    bool staged = shape->settings.memory->staged;
    *p = (packed){t};
    if (packed_plan(t, between_nodes_only, &p->plan))
        return shape->ctx->failure.status;
    /* Stages are cut from a plan that has no order of its own. */
    if (!staged)
        plan_stagger_sends(shape->ctx, &p->plan);
    p->channel = (channel){.ctx = shape->ctx,
                           .engine = staged ? &staging_engine : e,
                           .plan = &p->plan,
                           .memory = shape->memory,
                           .inner = staged ? e : NULL,
                           .stages = shape->settings.stages};
    p->out = match_links(t, t->out, &p->plan.out, p->channel.engine->sends_in_place);
    p->in = match_links(t, t->in, &p->plan.in,
                        t->reduces ? IN_PLACE_NEVER : p->channel.engine->receives_in_place);
    p->packing = NEW(shape->ctx, segment, p->plan.out.count);
    channel_open(&p->channel);
    t->messages += p->channel.messages;
    return shape->ctx->failure.status;
}

void packed_close(packed *p) {
    channel_close(&p->channel);
    plan_free(&p->plan);
    alloc_free(p->out);
    alloc_free(p->in);
    alloc_free(p->packing);
}

static void bind_arrays(packed *p) {
    const transfer *t = p->transfer;
    channel *w = &p->channel;
    size_t entry_bytes = t->shape->element.bytes;
    bool moved = false;
    p->from = t->from;
    p->to = t->to;
    p->packing_count = 0;
    for (int i = 0; i < p->plan.out.count; i++) {
        const halo_link *link = &t->out->links[p->out[i].index];
        moved |= p->out[i].in_place;
        if (p->out[i].in_place)
            w->send_at[i] = (char *)t->from + link->near.first * entry_bytes;
        else
            p->packing[p->packing_count++] =
                transfer_segment(t, link, w->send_at[i], NULL, t->from, &link->near);
    }
    for (int i = 0; i < p->plan.in.count; i++) {
        moved |= p->in[i].in_place;
        if (p->in[i].in_place)
            w->receive_at[i] = t->to + t->in->links[p->in[i].index].near.first * entry_bytes;
    }
    if (moved && w->engine->rebind)
        w->engine->rebind(w);
}

static void start(packed *p) {
    p->started = true;
    p->channel.engine->start(&p->channel);
}

void packed_begin(packed *p) {
    transfer *t = p->transfer;
    channel *w = &p->channel;
    if (t->from != p->from || t->to != p->to)
        bind_arrays(p);
    channel_begin(w);
    if (p->packing_count)
        transfer_move(t, p->packing, p->packing_count);
    /* MPI ignores streams. */
    if (p->packing_count && !w->engine->on_stream)
        memory_finish(&t->shape->memory);
    /* A begin must not wait, so an engine that blocks does everything in the end. */
    p->started = false;
    if (!(w->inner ? w->inner : w->engine)->blocks)
        start(p);
}

bool packed_progress(packed *p) {
    return p->started && channel_progress(&p->channel);
}

bool packed_wait(packed *p) {
    transfer *t = p->transfer;
    channel *w = &p->channel;
    if (!p->started)
        start(p);
    w->engine->wait(w);
    for (int i = 0; i < p->plan.in.count; i++) {
        if (p->in[i].in_place)
            t->arrivals[p->in[i].index].bytes = 0;
        else
            transfer_note_arrival(t, p->in[i].index, w->receive_at[i], true);
    }
    return !w->ctx->broken;
}

static int open_all(transfer *t) {
    return packed_open(t->state, t, t->engine, false);
}

static void close_all(transfer *t) {
    packed_close(t->state);
}

/* A queued exchange runs on the halo's own stream, so that it overlaps the caller's work. */
static void begin(transfer *t) {
    packed *p = t->state;
    if ((p->channel.queued = t->queued))
        gpu_order(t->shape->memory.gpu, GPU_WORK, GPU_MAIN);
    packed_begin(p);
}

static bool progress(transfer *t) {
    return packed_progress(t->state);
}

static void end(transfer *t) {
    gpu *g = t->shape->memory.gpu;
    if (!packed_wait(t->state))
        return;
    if (!t->queued) {
        transfer_deliver_all(t);
        memory_finish(&t->shape->memory);
        return;
    }
    gpu_order(g, GPU_MAIN, GPU_WORK);
    gpu_merge_main(g, true);
    transfer_deliver_all(t);
    gpu_merge_main(g, false);
}

const halo_method packed_method = {sizeof(packed), open_all, close_all, begin, progress, end};
