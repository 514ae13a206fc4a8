/* Turns the run's settings into the library's options, and its failures back into the run's. */
#include "graph/halo.h"

#include "base/text.h"
#include "comm/collective.h"
#include "comm/engine.h"

int halo_list_ghosts(context *ctx, const graph *g, const pattern *p, double keep_percent,
                     ghost_lists *lists) {
    int64_t ghosts = 0, *firsts = NEW(ctx, int64_t, ctx->ranks);
    const peer *end = p->in.peers + p->in.count;
    for (const peer *from = p->in.peers; from < end; from++)
        ghosts += pattern_thinned(from->items, keep_percent);
    *lists = (ghost_lists){g->owned, 0, NEW(ctx, int, ghosts), NEW(ctx, int64_t, ghosts),
                           NEW(ctx, uint64_t, ghosts)};
    if (!collective_agree(ctx))
        collective_all_gather(ctx, &g->first, sizeof g->first, firsts);
    for (const peer *from = p->in.peers; from < end && !ctx->failure.status; from++) {
        for (int64_t i = 0, kept = pattern_thinned(from->items, keep_percent); i < kept; i++) {
            uint64_t id = lists->ids[lists->ghosts] = g->ghost_ids[from->first_item + i];
            lists->owner_ranks[lists->ghosts] = from->rank;
            lists->owner_indices[lists->ghosts++] = (int64_t)id - firsts[from->rank];
        }
    }
    alloc_free(firsts);
    return ctx->failure.status;
}

void halo_free_lists(ghost_lists *lists) {
    alloc_free(lists->owner_ranks);
    alloc_free(lists->owner_indices);
    alloc_free(lists->ids);
    *lists = (ghost_lists){0};
}

static failure failure_of(int code) {
    failure cause = {code == FIRN_SUCCESS             ? STATUS_OK
                     : code == FIRN_ERROR_UNAVAILABLE ? STATUS_UNAVAILABLE
                     : code == FIRN_ERROR_MEMORY      ? STATUS_NO_MEMORY
                     : code == FIRN_ERROR_DEADLINE    ? STATUS_STALLED
                                                      : STATUS_BAD_INPUT};
    snprintf(cause.message, sizeof cause.message, "%s", firn_error_message());
    return cause;
}

int halo_note(context *ctx, int code) {
    failure cause = failure_of(code);
    if (code == FIRN_ERROR_EXCHANGE)
        context_break_with(ctx, &cause);
    return code ? status_note(&ctx->failure, cause.status, cause.message) : ctx->failure.status;
}

void halo_break(context *ctx, int code) {
    failure cause = failure_of(code);
    context_break_with(ctx, &cause);
}

firn_halo *halo_create(context *ctx, const ghost_lists *lists, const halo_request *request) {
    const devices *d = request->devices;
    char options[400] = "";
    text_append(
        options, sizeof options, "engine=%s memory=%s direction=%s wait=%s deadline=%.9f node=%d",
        request->engine, request->kind->name, request->reduces ? "reduce" : "update",
        wait_style_names[ctx->wait], ctx->deadline_seconds, ctx->topology.node_of[ctx->rank]);
    if (engine_named(request->engine) && engine_named(request->engine)->delivers_nothing)
        text_append(options, sizeof options, " deliver=no");
    if (d->overridden)
        text_append(options, sizeof options, " cuda-aware=%s",
                    awareness_names[d->mpi_aware ? AWARE_YES : AWARE_NO]);
    if (!request->on_stream)
        text_append(options, sizeof options, " waiter=host");
    if (request->stages)
        text_append(options, sizeof options, " stages=%d", request->stages);
    if (ctx->resources.memory_limit_bytes)
        text_append(options, sizeof options, " max-memory=%zu", ctx->resources.memory_limit_bytes);
    firn_halo *halo = NULL;
    if (!collective_agree(ctx) &&
        !halo_note(ctx,
                   WAITING(ctx, firn_halo_create(ctx->comm, lists->owned, lists->ghosts,
                                                 lists->owner_ranks, lists->owner_indices,
                                                 request->type, request->width, options, &halo))) &&
        request->kind->space != SPACE_HOST)
        halo_check(ctx, firn_halo_set_stream(halo, gpu_stream_handle(d->gpu, GPU_WORK)));
    return halo;
}
