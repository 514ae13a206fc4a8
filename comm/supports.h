/* Whether an engine can carry a plan on a memory. The answer is the same on all ranks.
 *
 * A refusal says why, and where it can, what would work. That advice names settings as the library
 * does, as in "use memory=host". */
#pragma once

#include "comm/engine.h"

/* MPICH 4.0 aborts at about 262,000 requests. */
enum { MAX_HELD_REQUESTS = 200000 };

/* Local. False if this cannot run at any size. */
bool supports_memory(const engine *e, const memory_kind *kind, const devices *d,
                     char why[MESSAGE_BYTES]);

typedef struct channel_cost {
    double most_bytes, most_requests; /* on the rank that needs most */
    double on_host, on_device;        /* this rank's bytes */
    engine_needs needs;
} channel_cost;

/* Into how many stages `cuda-staged` cuts a plan, unless it is told. */
int supports_usual_stages(const plan *p);

/* Collective. What opening would take, with `value_bytes` more of the caller's own. */
void supports_estimate(context *ctx, const plan *p, const engine *e, const memory_kind *kind,
                       const devices *d, double value_bytes, channel_cost *cost);

/* Collective. False if the plan is too much for the engine or the machine. */
bool supports_plan(context *ctx, const plan *p, const devices *d, const channel_cost *cost,
                   char why[MESSAGE_BYTES]);

/* Collective. Whether each host has room for `bytes` more of shared memory from each rank. */
bool supports_windows(context *ctx, double bytes, char why[MESSAGE_BYTES]);

/* Local. After an MPI has failed to make a window, adds any known cure to the failure. */
void supports_advise_on_window(context *ctx, bool shared);
