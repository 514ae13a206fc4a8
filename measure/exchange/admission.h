/* The one place that accepts or refuses a case, alike on all ranks. */
#pragma once

#include "measure/exchange/experiment.h"

/* MPICH 4.0 aborts at about 262,000 requests. */
enum { MAX_HELD_REQUESTS = 200000 };

/* On the rank that needs most. */
typedef struct case_cost {
    double bytes, requests;
} case_cost;

/* Local. False, with the reason and an alternative, if this cannot run at any size. */
bool admission_allows_combination(const mode *m, const engine *e, const memory_kind *kind,
                                  const devices *d, char why[MESSAGE_BYTES]);

/* Collective. False, with the reason, if this plan is too much for the engine or the machine.
 * `value_bytes` is what the halo's own array takes. */
bool admission_allows_plan(context *ctx, const plan *p, double value_bytes, const engine *e,
                           const memory_kind *kind, const devices *d, double limit_bytes,
                           case_cost *cost, char why[MESSAGE_BYTES]);
