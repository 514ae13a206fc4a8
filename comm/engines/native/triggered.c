/* A channel's rounds. They are always `queued`, and what arrives stays in the slots. */
#include "comm/engines/native/triggered.h"

#include "comm/engines/native/triggered_links.h"

static void needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)m, (void)d;
    need->bytes = (double)triggered_links_bytes(ctx, p) - (double)p->in.buffer_bytes;
}

static int open_triggered(channel *w) {
    triggered_links *d = w->state;
    if (triggered_links_open(d, &w->memory, w->plan, w->sharers))
        return w->ctx->failure.status;
    for (int i = 0; i < w->plan->out.count; i++)
        d->out[i].near.start = w->plan->out.links[i].offset;
    d->round.from = w->send;
    d->round.deadline_ns = (uint64_t)(1e9 * w->ctx->deadline_seconds);
    return triggered_links_upload(d);
}

static void close_triggered(channel *w) {
    triggered_links_close(w->state);
}

static void find_slots(channel *w) {
    const triggered_links *d = w->state;
    for (int i = 0; i < w->plan->in.count; i++)
        w->receive_at[i] = trigger_slot(&d->in[i], w->round);
}

static void start(channel *w) {
    const triggered_links *d = w->state;
    gpu_trigger(w->memory.gpu, &d->round, TRIGGER_SEND | (w->at_once ? TRIGGER_RECEIVE : 0));
}

static bool progress(channel *w) {
    triggered_links_inspect(w->state);
    return false;
}

static void finish(channel *w) {
    const triggered_links *d = w->state;
    if (!w->at_once)
        gpu_trigger(w->memory.gpu, &d->round, TRIGGER_RECEIVE);
    find_slots(w);
}

const engine triggered_engine = {"cuda-ipc",
                                 .state_bytes = sizeof(triggered_links),
                                 .merges = true,
                                 .owns_receive = true,
                                 .device_only = true,
                                 .halo = &triggered_method,
                                 .on_stream = &triggered_engine,
                                 .needs = needs,
                                 .open = open_triggered,
                                 .close = close_triggered,
                                 .rebind = find_slots,
                                 .start = start,
                                 .progress = progress,
                                 .wait = finish};
