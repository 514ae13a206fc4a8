/* Opens, drives and closes any engine. */
#pragma once

#include "comm/engine.h"

/* Collective. The caller has set ctx, engine, plan, memory and packs (and inner and stages for
 * staging), and calls wire_close whether or not this succeeds. */
int wire_open(wire *w);
void wire_close(wire *w);

/* Collective among neighbours, for use in `open`. Each source gets its item of `told`, which has
 * one for each incoming link; `heard` gets one for each outgoing link. Agrees on failures first. */
int wire_tell_sources(wire *w, const void *told, void *heard, size_t item_bytes);

/* Begins a round. If the wire `packs`, the caller now writes its data at send_at. */
static inline void wire_begin(wire *w) {
    w->round++;
    if (w->packs && w->engine->claim)
        w->engine->claim(w);
}

static inline void wire_progress(wire *w) {
    if (w->engine->progress)
        w->engine->progress(w);
}
