/* Three ordinary halos:
 *
 *   local       the links within the node, as `shared` or `cuda-ipc` carries them
 *   crossing    from each owner to its gateways on other nodes, by `isend`
 *   spreading   from the gateways to the ghosts on their node, again through shared memory
 *
 * An update crosses and then spreads. A reduction runs them backwards, so the gateways send each
 * entry's sum over their node. */
#include "comm/engines/node_aware/forwarding.h"

#include "comm/collective.h"
#include "comm/engines/node_aware/gateways.h"
#include "comm/halo/exchange.h"

enum { LOCAL, CROSSING, SPREADING, STAGES };

typedef struct forwarding {
    halo_shape shapes[STAGES];
    transfer *stages[STAGES];
    halo_array imports;
    halo_arrays own_arrays, no_arrays;
    transfer *first, *second; /* crossing, then spreading; the reverse in a reduction */
    bool forwarded, local_ended;
} forwarding;

/* The links to ranks on this node. Their entry lists are borrowed from `whole`. */
static halo_side local_side(context *ctx, const halo_side *whole) {
    const int *node_of = ctx->topology.node_of;
    halo_side side = {whole->entries, 0, NEW(ctx, halo_link, whole->count)};
    for (int i = 0; side.links && i < whole->count; i++)
        if (node_of[whole->links[i].rank] == node_of[ctx->rank])
            side.links[side.count++] = whole->links[i];
    return side;
}

/* Where ranks cannot reach each other's memory, `isend` carries the stages within a node too. */
static transfer *open_stage(halo_shape *shape, const engine *sharing, bool reduces) {
    transfer *stage = sharing ? exchange_open(shape, sharing, reduces) : NULL;
    if (shape->ctx->failure.status == STATUS_UNAVAILABLE)
        context_recover(shape->ctx);
    if (!stage && !shape->ctx->failure.status)
        stage = exchange_open(shape, engine_named("isend"), reduces);
    if (stage)
        stage->is_stage = true;
    return stage;
}

/* The ranks of a node pull their ghosts straight out of the gateways' imports, if they can. */
static int make_imports(forwarding *f, bool reduces) {
    halo_shape *shape = &f->shapes[SPREADING];
    const halo_method *method = f->stages[SPREADING]->method;
    size_t bytes = shape->map.owned.entries * shape->element.bytes;
    if (reduces || !method->share) {
        f->imports.values = memory_allocate(&shape->memory, bytes);
        return collective_agree(shape->ctx);
    }
    f->imports.method = method;
    f->own_arrays = (halo_arrays){1, &f->imports};
    f->stages[SPREADING]->copy = COPY_PULL;
    return method->share(shape, bytes, &f->imports);
}

static int open_forwarding(transfer *t) {
    forwarding *f = t->state;
    const halo_shape *whole = t->shape;
    context *ctx = whole->ctx;
    const engine *sharing = exchange_sharing_engine(whole);
    halo_arrays *arrays[STAGES] = {whole->arrays, &f->no_arrays, &f->own_arrays};
    for (int i = 0; i < STAGES; i++)
        f->shapes[i] = (halo_shape){ctx,           whole->settings, whole->devices,
                                    whole->memory, whole->element,  .arrays = arrays[i]};
    f->shapes[LOCAL].map =
        (halo_map){local_side(ctx, &whole->map.owned), local_side(ctx, &whole->map.ghosts)};
    if (gateways_split(&whole->memory, &whole->map, &f->shapes[CROSSING].map,
                       &f->shapes[SPREADING].map))
        return ctx->failure.status;
    for (int i = 0; i < STAGES; i++) {
        halo_shape *shape = &f->shapes[i];
        if (t->reduces)
            reduction_open(&shape->reduction, &shape->memory, &shape->element, &shape->map.owned,
                           i == SPREADING ? shape->map.owned.entries : 0);
        if (collective_agree(ctx) ||
            !(f->stages[i] = open_stage(shape, i == CROSSING ? NULL : sharing, t->reduces)))
            return ctx->failure.status;
        t->messages += f->stages[i]->messages;
    }
    /* A stage may deliver before its end is called. In a reduction the local stage writes the
     * caller's owned entries, which must not change until then, so it is not marked as a stage. */
    f->stages[LOCAL]->is_stage = !t->reduces;
    t->wire_bytes = f->stages[CROSSING]->wire_bytes;
    f->first = f->stages[t->reduces ? SPREADING : CROSSING];
    f->second = f->stages[t->reduces ? CROSSING : SPREADING];
    return make_imports(f, t->reduces);
}

static void close_forwarding(transfer *t) {
    forwarding *f = t->state;
    for (int i = 0; i < STAGES; i++)
        exchange_close(f->stages[i]);
    transfer_free_array(&f->shapes[SPREADING], &f->imports);
    for (int i = 0; i < STAGES; i++) {
        reduction_close(&f->shapes[i].reduction);
        map_free(&t->shape->memory, &f->shapes[i].map);
    }
}

static void begin(transfer *t) {
    forwarding *f = t->state;
    const halo_shape *spreading = &f->shapes[SPREADING];
    f->forwarded = f->local_ended = false;
    if (t->reduces)
        reduction_clear(&spreading->reduction, f->imports.values, spreading->map.owned.entries,
                        t->how.op);
    exchange_begin(f->first, t->from, f->imports.values, t->how);

    f->stages[LOCAL]->copy = t->copy;
    exchange_begin(f->stages[LOCAL], t->from, t->to, t->how);
}

static void forward(transfer *t) {
    forwarding *f = t->state;
    exchange_end(f->first);
    if ((f->forwarded = !t->shape->ctx->broken))
        exchange_begin(f->second, f->imports.values, t->to, t->how);
}

static bool progress(transfer *t) {
    forwarding *f = t->state;
    if (!f->forwarded && f->first->method->progress(f->first))
        forward(t);
    if (f->forwarded)
        f->second->method->progress(f->second);
    if (!f->local_ended)
        f->stages[LOCAL]->method->progress(f->stages[LOCAL]);
    return false;
}

/* Forwarding comes first, since other ranks wait for it. The local stage ends before the second, so
 * a reduction takes its own node's terms before those of other nodes. */
static void end(transfer *t) {
    forwarding *f = t->state;
    context *ctx = t->shape->ctx;
    if (!f->forwarded)
        forward(t);
    if (!ctx->broken && !f->local_ended) {
        exchange_end(f->stages[LOCAL]);
        f->local_ended = !ctx->broken;
    }
    if (!ctx->broken)
        exchange_end(f->second);
    t->copied_bytes = 0;
    for (int i = 0; i < STAGES; i++)
        t->copied_bytes += f->stages[i]->copied_bytes;
}

const halo_method forwarding_method = {
    sizeof(forwarding), open_forwarding, close_forwarding, begin, progress, end,
    .has_stages = true};
