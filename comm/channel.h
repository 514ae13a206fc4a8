/* Opens, drives and closes any engine. */
#pragma once

#include "comm/engine.h"
#include "comm/requests.h"

/* Collective. The caller has set ctx, engine, plan and memory (and inner and stages for
 * staging), and calls wire_close whether or not this succeeds. */
int channel_open(channel *w);
void channel_close(channel *w);

/* Collective among neighbours, for use in `open`. Each source gets its item of `told`, which has
 * one for each incoming link; `heard` gets one for each outgoing link. Agrees on failures first. */
int channel_tell_sources(context *ctx, const plan *p, const void *told, void *heard,
                         size_t item_bytes);

static inline void channel_begin(channel *w) {
    w->round++;
}

/* For a completed set that begins with its receives. */
static inline void channel_count_arrivals(channel *w, const request_set *done, int receives) {
    for (int i = 0, bytes = 0; done->statuses && i < receives; i++) {
        CHECKED(w->ctx, MPI_Get_count(&done->statuses[i], MPI_BYTE, &bytes));
        w->arrived_messages += done->statuses[i].MPI_SOURCE == done->ranks[i];
        w->arrived_bytes += bytes;
    }
}

static inline bool channel_progress(channel *w) {
    return w->engine->progress && w->engine->progress(w);
}
