/* Chooses the method, after asking whether the engine supports the transfer. */
#include "comm/halo/exchange.h"

#include <stdio.h>

#include "comm/halo/packed.h"
#include "comm/supports.h"

static bool is_supported(transfer *t, char why[MESSAGE_BYTES]) {
    halo_shape *shape = t->shape;
    channel_cost cost;
    if (t->engine->one_block) {
        snprintf(why, MESSAGE_BYTES, "it sends all neighbours the same block");
        return false;
    }
    if (!supports_memory(t->engine, shape->settings.memory, &shape->devices, why) ||
        packed_plan(t, false, &t->plan))
        return false;
    supports_estimate(shape->ctx, &t->plan, t->engine, shape->settings.memory, &shape->devices, 0,
                      &cost);
    return !collective_agree(shape->ctx) &&
           supports_plan(shape->ctx, &t->plan, &shape->devices, &cost, why);
}

transfer *exchange_open(halo_shape *shape, const engine *e, bool reduces) {
    context *ctx = shape->ctx;
    const halo_map *map = &shape->map;
    const halo_method *method = e->halo && (e->halo->has_stages || !shape->settings.memory->staged)
                                    ? e->halo
                                    : &packed_method;
    char why[MESSAGE_BYTES] = "";
    transfer *t = NEW(ctx, transfer, 1);
    void *state = context_allocate(ctx, method->state_bytes, 1);
    if (t) {
        *t = (transfer){shape,
                        e,
                        method,
                        reduces,
                        false,
                        reduces ? &map->ghosts : &map->owned,
                        reduces ? &map->owned : &map->ghosts,
                        .copy = shape->settings.copy};
        t->arrivals = NEW(ctx, segment, t->in->count);
        t->far_terms = NEW(ctx, segment, t->in->count);
    }
    if (!collective_agree(ctx) && t && is_supported(t, why)) {
        t->state = state;
        t->wire_bytes = plan_off_node_bytes(&t->plan);
        method->open(t);
        if (!collective_agree(ctx))
            return t;
    } else {
        alloc_free(state);
        context_fail(ctx, STATUS_UNAVAILABLE, "%s", why);
    }
    exchange_close(t);
    return NULL;
}

void exchange_close(transfer *t) {
    if (!t)
        return;
    if (t->state)
        t->method->close(t);
    plan_free(&t->plan);
    alloc_free(t->arrivals);
    alloc_free(t->far_terms);
    alloc_free(t->state);
    alloc_free(t);
}

static int own_link(const transfer *t) {
    for (int i = 0; t->in->count > t->plan.in.count && i < t->in->count; i++)
        if (t->in->links[i].rank == t->shape->ctx->rank)
            return i;
    return -1;
}

void exchange_begin(transfer *t, const void *from, void *to, combination how) {
    int own = own_link(t);
    t->from = from;
    t->to = to;
    t->how = how;
    t->copied_bytes = 0;
    if (own >= 0)
        transfer_note_arrival(t, own, from, false);
    if (t->shape->memory.gpu && !t->is_stage && !t->queued)
        gpu_finish(t->shape->memory.gpu, GPU_WORK);
    t->method->begin(t);
}

void exchange_end(transfer *t) {
    /* Work that was queued since the begin may still be writing the owned entries. */
    if (t->reduces && t->shape->memory.gpu && !t->is_stage && !t->queued)
        gpu_finish(t->shape->memory.gpu, GPU_WORK);
    t->method->end(t);
}

const engine *exchange_sharing_engine(const halo_shape *shape) {
    char why[MESSAGE_BYTES];
    for (size_t i = 0; engine_at(i) && shape->ctx->topology.nodes_share_memory; i++) {
        const engine *e = engine_at(i);
        if (e->halo && e->halo->share &&
            supports_memory(e, shape->settings.memory, &shape->devices, why))
            return e;
    }
    return NULL;
}
