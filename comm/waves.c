/* Receives are posted before sends, and each has its own bytes. */
#include "comm/waves.h"

static int64_t last_wave(const plan *p, const plan_side *side, link_choice choice) {
    int64_t most = 0;
    for (int link = 0; link < side->count; link++)
        if (link_is_chosen(&side->links[link], choice))
            most = GREATER(most, side->links[link].messages);
    return (most + p->per_wave - 1) / p->per_wave;
}

void waves_open(waves *v, wire *w, link_choice choice) {
    const plan *p = w->plan;
    *v = (waves){.w = w,
                 .choice = choice,
                 .count = GREATER(last_wave(p, &p->in, choice), last_wave(p, &p->out, choice))};
    requests_open(w->ctx, &v->pending,
                  (int64_t)plan_wave_capacity(p, &p->in) + plan_wave_capacity(p, &p->out));
}

void waves_close(waves *v) {
    requests_close(&v->pending);
}

static inline void post_receive(void *data, int link, int64_t message) {
    waves *v = data;
    const link_plan *from = &v->w->plan->in.links[link];
    if (link_is_chosen(from, v->choice))
        CHECKED(MPI_Irecv(wire_receive_message(v->w, link, message), (int)from->message_bytes,
                          MPI_BYTE, v->to_nobody ? MPI_PROC_NULL : from->rank, TAG_DATA,
                          v->w->ctx->comm, requests_add(&v->pending, from->rank)));
}

static inline void post_send(void *data, int link, int64_t message) {
    waves *v = data;
    const link_plan *to = &v->w->plan->out.links[link];
    if (link_is_chosen(to, v->choice))
        CHECKED(MPI_Isend(wire_send_message(v->w, link, message), (int)to->message_bytes, MPI_BYTE,
                          v->to_nobody ? MPI_PROC_NULL : to->rank, TAG_DATA, v->w->ctx->comm,
                          requests_add(&v->pending, to->rank)));
}

static void post_wave(waves *v, int64_t wave) {
    const plan *p = v->w->plan;
    v->current = wave;
    v->pending.count = 0;
    if (wave < v->count) {
        plan_visit(p, &p->in, wave, post_receive, v);
        plan_visit(p, &p->out, wave, post_send, v);
        context_beat(v->w->ctx);
    }
}

void waves_start(waves *v) {
    post_wave(v, 0);
}

bool waves_progress(waves *v) {
    while (v->current < v->count && requests_test(&v->pending))
        post_wave(v, v->current + 1);
    return v->current >= v->count;
}

void waves_wait(waves *v) {
    for (; v->current < v->count; post_wave(v, v->current + 1))
        requests_wait(v->w->ctx, &v->pending);
}

int64_t waves_messages(const waves *v, int *other_links) {
    const plan_side *out = &v->w->plan->out;
    int64_t messages = 0;
    *other_links = 0;
    for (int link = 0; link < out->count; link++) {
        if (link_is_chosen(&out->links[link], v->choice))
            messages += out->links[link].messages;
        else
            ++*other_links;
    }
    return messages;
}
