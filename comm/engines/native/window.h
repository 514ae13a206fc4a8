/* An RMA window over a channel's receive buffers, and puts into it. */
#pragma once

#include "comm/engine.h"

/* Where a sender's link lies in its receiver's window. */
typedef struct window_target {
    MPI_Aint offset, slot_bytes;
    int64_t link; /* its position among the receiver's sources */
} window_target;

typedef struct window {
    channel *w;
    MPI_Win win;
    char *base;
    bool two_slots, pinned;
    window_target *own;     /* for each incoming link */
    window_target *targets; /* for each outgoing link */
    const bool *chosen;     /* the outgoing links that window_put serves; NULL for all */
} window;

/* Collective. With `two_slots`, links have as many as slots.h says. */
int window_open(window *v, channel *w, bool two_slots);
void window_close(window *v);
void window_needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need);

/* Collective. A window that the MPI allocates, of at least `bytes`, zeroed. */
int window_allocate(context *ctx, size_t bytes, char **base, MPI_Win *win);

/* One MPI_Put for each of a wave's messages. */
void window_put(window *v, int64_t wave);

/* Points receive_at at this round's slots. */
void window_select_slots(window *v);

/* Collective. Call it before making any window: MPICH 4.0 aborts if it runs out of communicators
 * while it makes one. */
int window_check_communicators(context *ctx);
