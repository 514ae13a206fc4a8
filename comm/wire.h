/* Opens, drives and closes any engine. */
#pragma once

#include "comm/engine.h"

/* Collective. The caller has set ctx, engine, plan and memory (and inner and stages for staging),
 * and calls wire_close whether or not this succeeds. */
int wire_open(wire *w);
void wire_close(wire *w);

/* Collective among neighbours, for use in `open`. Each source gets its item of `told`, which has
 * one for each incoming link; `heard` gets one for each outgoing link. Agrees on failures first. */
int wire_tell_sources(wire *w, const void *told, void *heard, size_t item_bytes);

/* Begins a round. With `claim`, the caller will now write its data at send_at, which may be the
 * receiver's own memory; without, the data is already in the send buffer. */
static inline void wire_begin(wire *w, bool claim) {
    w->round++;
    w->claimed = claim;
    if (claim && w->engine->claim)
        w->engine->claim(w);
}

static inline void wire_progress(wire *w) {
    if (w->engine->progress)
        w->engine->progress(w);
}
