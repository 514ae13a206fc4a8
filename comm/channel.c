/* What all engines have in common: their state, their buffers and the places in them. */
#include "comm/channel.h"

#include <string.h>

#include "comm/collective.h"

static char **lay_out(context *ctx, const plan_side *side, char *buffer, bool one_block) {
    char **places = NEW(ctx, char *, side->count);
    for (int link = 0; places && buffer && link < side->count; link++)
        places[link] = buffer + (one_block ? 0 : side->links[link].offset);
    return places;
}

int channel_open(channel *w) {
    context *ctx = w->ctx;
    const plan *p = w->plan;
    w->messages = w->engine->merges ? p->out.count : p->out.messages;
    w->send = memory_allocate(&w->memory, p->out.buffer_bytes);
    w->receive = w->engine->owns_receive ? NULL : memory_allocate(&w->memory, p->in.buffer_bytes);
    w->send_at = lay_out(ctx, &p->out, w->send, (w->inner ? w->inner : w->engine)->one_block);
    w->receive_at = lay_out(ctx, &p->in, w->receive, false);
    void *state = context_allocate(ctx, w->engine->state_bytes, 1);
    if (collective_agree(ctx)) {
        alloc_free(state);
        return ctx->failure.status;
    }
    w->state = state;
    w->engine->open(w);
    return collective_agree(ctx);
}

void channel_close(channel *w) {
    if (w->state) {
        context_begin_wait(w->ctx);
        w->engine->close(w);
        context_end_wait(w->ctx, 0);
    }
    memory_free(&w->memory, w->send);
    memory_free(&w->memory, w->receive);
    alloc_free(w->send_at);
    alloc_free(w->receive_at);
    alloc_free(w->state);
    memset(w, 0, sizeof *w);
}

int channel_tell_sources(context *ctx, const plan *p, const void *told, void *heard,
                         size_t item_bytes) {
    MPI_Request *requests = NEW(ctx, MPI_Request, p->in.count + p->out.count);
    if (!collective_agree(ctx)) {
        for (int link = 0; link < p->out.count; link++)
            CHECKED(ctx,
                    MPI_Irecv((char *)heard + (size_t)link * item_bytes, (int)item_bytes, MPI_BYTE,
                              p->out.links[link].rank, TAG_SETUP, ctx->comm, &requests[link]));
        for (int link = 0; link < p->in.count; link++)
            CHECKED(ctx, MPI_Isend((const char *)told + (size_t)link * item_bytes, (int)item_bytes,
                                   MPI_BYTE, p->in.links[link].rank, TAG_SETUP, ctx->comm,
                                   &requests[p->out.count + link]));
        wait_requests(ctx, p->in.count + p->out.count, requests);
    }
    alloc_free(requests);
    return ctx->failure.status;
}
