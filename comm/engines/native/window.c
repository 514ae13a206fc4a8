/* Host windows come from MPI_Win_allocate, which lets the MPI put them in shared or registered
 * memory. */
#include "comm/engines/native/window.h"

#include <string.h>

#include "comm/channel.h"
#include "comm/collective.h"
#include "comm/engines/native/slots.h"
#include "comm/supports.h"

void window_needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)ctx, (void)d;
    need->bytes = side_spare_bytes(&p->in);
    need->window_bytes = space_is_device(m->space) ? 0 : need->bytes + (double)p->in.buffer_bytes;
}

static void adopt_window(context *ctx, bool made, MPI_Win *win) {
    if (made) {
        TRIED(ctx, MPI_Win_set_errhandler(*win, MPI_ERRORS_RETURN));
    } else {
        *win = MPI_WIN_NULL;
        supports_advise_on_window(ctx, false);
    }
}

/* A communicator of one rank is made without waiting for any other. */
int window_check_communicators(context *ctx) {
    MPI_Comm spare[3];
    MPI_Group self;
    size_t made = 0;
    MPI_Comm_group(MPI_COMM_SELF, &self);
    while (made < COUNT_OF(spare) &&
           MPI_Comm_create_group(ctx->comm, self, 0, &spare[made]) == MPI_SUCCESS)
        made++;
    MPI_Group_free(&self);
    if (made < COUNT_OF(spare))
        context_fail(ctx, STATUS_UNAVAILABLE,
                     "the MPI has too few communicators left for a window");
    while (made)
        CHECKED(ctx, MPI_Comm_free(&spare[--made]));
    return collective_agree(ctx);
}

int window_allocate(context *ctx, size_t bytes, char **base, MPI_Win *win) {
    if (window_check_communicators(ctx))
        return ctx->failure.status;
    /* MPICH 4.0 silently loses puts unless every rank's size is a multiple of 16. */
    bytes = round_up(bytes + 1, CACHE_LINE_BYTES);
    adopt_window(
        ctx,
        TRIED_TOGETHER(ctx, ctx->comm,
                       MPI_Win_allocate((MPI_Aint)bytes, 1, MPI_INFO_NULL, ctx->comm, base, win)),
        win);
    if (*win != MPI_WIN_NULL)
        memset(*base, 0, bytes);
    return collective_agree(ctx);
}

int window_open(window *v, channel *w, bool two_slots) {
    context *ctx = w->ctx;
    const plan_side *in = &w->plan->in;
    *v = (window){.w = w,
                  .win = MPI_WIN_NULL,
                  .two_slots = two_slots,
                  .own = NEW(ctx, window_target, in->count),
                  .targets = NEW(ctx, window_target, w->plan->out.count)};
    size_t bytes = 0;
    for (int link = 0; v->own && link < in->count; link++) {
        size_t slot_bytes = round_up(in->links[link].bytes, CACHE_LINE_BYTES);
        v->own[link] = (window_target){(MPI_Aint)bytes, (MPI_Aint)slot_bytes, link};
        bytes += slot_bytes * (two_slots ? link_slots(&in->links[link]) : 1);
    }
    bool on_device = space_is_device(w->memory.space);
    if (on_device)
        v->base = w->receive = memory_allocate(&w->memory, bytes + CACHE_LINE_BYTES);
    if (channel_tell_sources(w->ctx, w->plan, v->own, v->targets, sizeof *v->own) || !v->own ||
        (on_device && window_check_communicators(ctx)))
        return ctx->failure.status;
    if (on_device)
        adopt_window(ctx,
                     TRIED_TOGETHER(ctx, ctx->comm,
                                    MPI_Win_create(v->base, (MPI_Aint)bytes + CACHE_LINE_BYTES, 1,
                                                   MPI_INFO_NULL, ctx->comm, &v->win)),
                     &v->win);
    else if (window_allocate(ctx, bytes, &v->base, &v->win))
        return ctx->failure.status;
    v->pinned = memory_adopt(&w->memory, v->base, bytes);
    window_select_slots(v);
    return collective_agree(ctx);
}

void window_close(window *v) {
    if (v->pinned)
        gpu_unpin(v->w->memory.gpu, v->base);
    if (v->win != MPI_WIN_NULL)
        CHECKED(v->w->ctx, MPI_Win_free(&v->win));
    alloc_free(v->own);
    alloc_free(v->targets);
}

static MPI_Aint slot_offset(const window *v, const window_target *place, const link_plan *link) {
    return place->offset +
           (v->two_slots ? (MPI_Aint)link_slot(link, v->w->round) * place->slot_bytes : 0);
}

static void put_message(void *data, int link, int64_t message) {
    const window *v = data;
    const link_plan *to = &v->w->plan->out.links[link];
    int bytes = link_message_bytes(to, message);
    if (!v->chosen || v->chosen[link])
        CHECKED(v->w->ctx,
                MPI_Put(channel_send_message(v->w, link, message), bytes, MPI_BYTE, to->rank,
                        slot_offset(v, &v->targets[link], to) +
                            (MPI_Aint)link_message_start(to, message),
                        bytes, MPI_BYTE, v->win));
}

void window_put(window *v, int64_t wave) {
    plan_visit(v->w->plan, &v->w->plan->out, wave, put_message, v);
    context_beat(v->w->ctx);
}

void window_select_slots(window *v) {
    const plan_side *in = &v->w->plan->in;
    for (int link = 0; link < in->count; link++)
        v->w->receive_at[link] = v->base + slot_offset(v, &v->own[link], &in->links[link]);
}
