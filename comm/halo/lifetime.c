/* The collective calls of firn.h: create, allocate and free. */
#include <string.h>

#include "comm/collective.h"
#include "comm/halo/choice.h"
#include "comm/halo/exchange.h"
#include "comm/halo/last_error.h"
#include "comm/halo/state.h"

static int open_context(MPI_Comm comm, context *ctx) {
    MPI_Comm own;
    if (!port_is_running())
        return context_fail(ctx, STATUS_USAGE,
                            "a halo can only be created between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return context_fail(ctx, STATUS_USAGE, "the communicator is MPI_COMM_NULL");
    int code = port_duplicate(comm, &own);
    if (code == MPI_SUCCESS)
        return ranks_open(ctx, own);
    if (code == MPI_ERR_COMM)
        return context_fail(ctx, STATUS_USAGE, "a halo needs an intracommunicator");
    char cause[MESSAGE_BYTES];
    port_describe_error(code, cause, sizeof cause);
    return context_fail(ctx, STATUS_UNAVAILABLE, "MPI_Comm_dup failed: %s", cause);
}

static int describe_entries(halo_shape *shape, MPI_Datatype type, int width) {
    context *ctx = shape->ctx;
    element *e = &shape->element;
    element_describe(ctx, type, width, space_is_device(shape->settings.memory->space), e);
    if (collective_agree(ctx))
        return ctx->failure.status;
    int differing =
        collective_first_difference(ctx, (int64_t[]){width, e->class, (int64_t)e->bytes}, 3);
    if (differing >= 0)
        context_fail(ctx, STATUS_USAGE, "the %s is not the same on all ranks",
                     differing ? "type" : "width");
    return ctx->failure.status;
}

static int open_memory(halo_shape *shape) {
    context *ctx = shape->ctx;
    space where = shape->settings.memory->space;
    if (where != SPACE_HOST && !devices_open(ctx, shape->settings.cuda_aware, &shape->devices) &&
        !shape->devices.gpu)
        context_fail(ctx, STATUS_UNAVAILABLE, "%s; use memory=host", shape->devices.why_none);
    shape->memory = (memory){ctx, shape->devices.gpu, where};
    return ctx->failure.status;
}

/* An application may have several halos, so its message says which engine refused. */
static void name_engine(context *ctx, const engine *e) {
    failure cause = context_recover(ctx);
    if (cause.status == STATUS_UNAVAILABLE && !strstr(cause.message, e->name))
        context_fail(ctx, cause.status, "%s cannot run: %s", e->name, cause.message);
    else
        status_note(&ctx->failure, cause.status, cause.message);
}

static int open_transfers(firn_halo *h) {
    halo_shape *shape = &h->shape;
    const halo_settings *s = &shape->settings;
    bool wanted[DIRECTIONS] = {s->direction != DIRECTION_REDUCE,
                               s->direction != DIRECTION_UPDATE &&
                                   shape->element.kind != NUMBER_NONE};
    combination how;
    if (!wanted[UPDATE] && !wanted[REDUCE])
        return context_fail(&h->ctx, STATUS_USAGE, "%s",
                            element_combination(&shape->element, MPI_SUM, &how));
    if (wanted[REDUCE])
        reduction_open(&shape->reduction, &shape->memory, &shape->element, &shape->map.owned, 0);
    double start = MPI_Wtime();
    for (int direction = 0; direction < DIRECTIONS && !collective_agree(&h->ctx); direction++)
        if (wanted[direction])
            h->transfers[direction] = s->engine
                                          ? exchange_open(shape, s->engine, direction == REDUCE)
                                          : choice_for_any_arrays(shape, direction == REDUCE);
    if (!s->engine)
        h->choosing_seconds = MPI_Wtime() - start;
    else if (h->ctx.failure.status)
        name_engine(&h->ctx, s->engine);
    return h->ctx.failure.status;
}

/* Whether the program will give its stream is not known yet, and that call is not collective. With
 * `auto`, stream order is worth more than any engine that makes the host wait. */
static int open_alternatives(firn_halo *h) {
    halo_shape *shape = &h->shape;
    const engine *named = shape->settings.engine,
                 *base = named ? named : exchange_sharing_engine(shape),
                 *e = base ? engine_on_stream(base, &h->ctx) : NULL;
    for (int direction = 0; e && e != base && !shape->settings.host_waits && direction < DIRECTIONS;
         direction++) {
        if (h->transfers[direction] && !h->ctx.failure.status)
            h->alternatives[direction] = exchange_open(shape, e, direction == REDUCE);
        if (!named && !h->ctx.broken)
            context_recover(&h->ctx);
    }
    return h->ctx.failure.status;
}

static void close_halo(firn_halo *h) {
    halo_shape *shape = &h->shape;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        exchange_close(h->alternatives[direction]);
        exchange_close(h->transfers[direction]);
    }
    for (int i = 0; i < shape->arrays->count; i++)
        transfer_free_array(shape, &shape->arrays->items[i]);
    alloc_free(shape->arrays->items);
    reduction_close(&shape->reduction);
    map_free(&shape->memory, &shape->map);
    ranks_close(&h->ctx);
}

int firn_halo_create(MPI_Comm comm, int64_t owned, int64_t ghosts, const int *owner_ranks,
                     const int64_t *owner_indices, MPI_Datatype type, int width,
                     const char *options, firn_halo **halo) {
    context first = {0};
    firn_halo *h = NULL;
    if (halo)
        *halo = NULL;
    if (!open_context(comm, &first)) {
        if (!halo)
            context_fail(&first, STATUS_USAGE, "rank %d gave NULL as the place for the halo",
                         first.rank);
        h = NEW(&first, firn_halo, 1);
        collective_agree(&first);
    }
    if (first.failure.status || !h || !halo) {
        ranks_close(&first);
        alloc_free(h);
        return last_error_from(&first.failure);
    }
    *h = (firn_halo){first, {.idle = in_flight_progress}, {&h->ctx, .arrays = &h->arrays}};
    context *ctx = &h->ctx;
    halo_shape *shape = &h->shape;
    const halo_settings *s = &shape->settings;
    ctx->monitor = &h->monitor;
    if (!settings_read(ctx, options, &shape->settings))
        ctx->resources.memory_limit_bytes = s->max_memory;
    if (ctx->failure.status || describe_entries(shape, type, width) ||
        ranks_locate(ctx, s->nodes, machine_allowed_cpus(), s->wait) || open_memory(shape) ||
        map_build(&shape->memory, (ghost_list){owned, ghosts, owner_ranks, owner_indices},
                  &shape->map) ||
        open_transfers(h) || open_alternatives(h)) {
        int code = last_error_from(&ctx->failure);
        close_halo(h);
        devices_close(&shape->devices);
        alloc_free(h);
        return code;
    }
    ctx->deadline_seconds = s->deadline_seconds;
    *halo = h;
    return FIRN_SUCCESS;
}

/* Only an engine that was named for its sharing cannot do without. */
static int make_array(halo_shape *shape, halo_array *array) {
    context *ctx = shape->ctx;
    const engine *sharing = choice_sharing_engine(shape);
    size_t bytes = (size_t)LESSER((double)(shape->map.owned.entries + shape->map.ghosts.entries) *
                                      (double)shape->element.bytes,
                                  0x1p62);
    char why[MESSAGE_BYTES];
    *array = (halo_array){0};
    if (!shape->memory.gpu && !collective_would_fit(ctx, (double)bytes, why))
        return context_fail(ctx, STATUS_NO_MEMORY, "the array %s", why);
    if (sharing) {
        *array = (halo_array){.method = sharing->halo};
        if (!sharing->halo->share(shape, bytes, array))
            return STATUS_OK;
        transfer_free_array(shape, array);
        if (shape->settings.engine == sharing)
            return ctx->failure.status;
        context_recover(ctx);
    }
    *array = (halo_array){memory_allocate_zeroed(&shape->memory, bytes)};
    if (collective_agree(ctx))
        transfer_free_array(shape, array);
    return ctx->failure.status;
}

static void choose_for_arrays(firn_halo *h, char *values) {
    double start = MPI_Wtime();
    h->chose_for_arrays = true;
    h->ctx.deadline_seconds = 0;
    for (int direction = 0; direction < DIRECTIONS && !h->ctx.failure.status; direction++)
        if (h->transfers[direction])
            choice_for_shared_array(&h->transfers[direction], values);
    h->ctx.deadline_seconds = h->shape.settings.deadline_seconds;
    h->choosing_seconds += MPI_Wtime() - start;
}

int firn_halo_allocate(firn_halo *halo, void **values) {
    if (values)
        *values = NULL;
    if (!halo)
        return last_error_set(FIRN_ERROR_ARGUMENT, "the halo is NULL");
    if (halo_ruin(halo)->status)
        return last_error_from(halo_ruin(halo));
    context *ctx = &halo->ctx;
    halo_shape *shape = &halo->shape;
    int device = halo_enter(halo);
    in_flight_hold(&halo->in_flight);
    if (!values || halo->current)
        context_fail(ctx, STATUS_USAGE, "rank %d %s", ctx->rank,
                     values ? "cannot allocate while an exchange is in flight"
                            : "gave NULL as the place for the array");
    context_grow(ctx, &shape->arrays->items,
                 (size_t)(shape->arrays->count + 1) * sizeof *shape->arrays->items);
    if (!collective_agree(ctx) && values &&
        !make_array(shape, &shape->arrays->items[shape->arrays->count])) {
        const halo_array *made = &shape->arrays->items[shape->arrays->count++];
        for (int direction = 0; made->method && direction < DIRECTIONS; direction++)
            if (halo->alternatives[direction])
                halo->alternatives[direction]->method->alternative->adopt_array(
                    halo->alternatives[direction]);
        if (made->method && !halo->chose_for_arrays)
            choose_for_arrays(halo, made->values);
        *values = ctx->failure.status ? NULL : made->values;
    }
    int code = last_error_from(&ctx->failure);
    if (!ctx->broken)
        context_recover(ctx);
    in_flight_release(&halo->in_flight);
    halo_leave(halo, device);
    return code;
}

/* A graph may have replayed any number of exchanges, so only the devices can tell whether the ranks
 * have made the same ones. Returns what went wrong there, unless the program has heard of it. */
static failure leave_devices(firn_halo *h) {
    bool was_ruined = halo_ruin(h)->status;
    if (h->current && h->current->method->alternative) {
        in_flight_remove(&h->in_flight);
        if (!was_ruined)
            exchange_end(h->current);
        h->current = NULL;
    }
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (h->alternatives[direction])
            h->alternatives[direction]->method->alternative->leave(h->alternatives[direction]);
    halo_inspect_device(h);
    return was_ruined ? (failure){STATUS_OK} : h->overdue;
}

/* Whether every rank has now ended the same exchanges. If not, messages may still be on their way
 * into the halo's buffers. */
static bool settle(firn_halo *h) {
    context *ctx = &h->ctx;
    wait_style usual = ctx->wait;
    ctx->deadline_seconds = 0;
    /* A neighbour may be in this engine's blocking call, and then cannot come to compare. */
    if (h->current && h->current->engine->blocks && !halo_ruin(h)->status) {
        in_flight_remove(&h->in_flight);
        exchange_end(h->current);
        h->current = NULL;
    }
    /* Waiting in this style keeps the exchange moving, for a neighbour that is ending it. */
    ctx->wait = port.can_poll ? WAIT_SLEEP : usual;
    bool alike = collective_first_difference(ctx,
                                             (int64_t[]){h->exchanges[UPDATE], h->exchanges[REDUCE],
                                                         ctx->broken ? ctx->rank + 1 : 0},
                                             3) < 0 &&
                 !ctx->broken;
    ctx->wait = usual;
    in_flight_remove(&h->in_flight);
    if (alike && h->current)
        exchange_end(h->current);
    return alike;
}

static void close_and_report(firn_halo *h, failure *on_device) {
    if (on_device->status)
        status_note(&h->ctx.failure, on_device->status, on_device->message);
    if (h->shape.memory.gpu)
        collective_agree(&h->ctx);
    *on_device = context_recover(&h->ctx);
    close_halo(h);
    if (on_device->status)
        status_note(&h->ctx.failure, on_device->status, on_device->message);
}

int firn_halo_free(firn_halo **halo) {
    if (!halo)
        return last_error_set(FIRN_ERROR_ARGUMENT, "the place of the halo is NULL");
    firn_halo *h = *halo;
    if (!h)
        return FIRN_SUCCESS;
    if (!port_is_running())
        return last_error_set(FIRN_ERROR_ARGUMENT, "a halo must be freed before MPI_Finalize");
    *halo = NULL;
    int device = halo_enter(h);
    failure on_device = leave_devices(h);
    if (!settle(h)) {
        halo_leave(h, device);
        return last_error_set(FIRN_ERROR_EXCHANGE,
                              "the ranks did not all complete the same exchanges, so the halo's "
                              "memory is kept, in case messages still arrive");
    }
    if (h->has_queued)
        gpu_finish_device(h->shape.memory.gpu);
    close_and_report(h, &on_device);
    halo_leave(h, device);
    devices_close(&h->shape.devices);
    int code = last_error_from(&h->ctx.failure);
    alloc_free(h);
    return code;
}
