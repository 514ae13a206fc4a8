/* Refines an order on the network's real routes. A round lasts as long as its busiest link and its
 * latest message, so this lowers a soft maximum of each. Unlike a true maximum, that can be updated
 * from just the few flows that a swap moves. Local; a failure is noted in the context. */
#pragma once

#include "network/model/schedule.h"
#include "traffic/placement/swaps.h"

typedef struct relief {
    annealing plan;
    double softness; /* in seconds: a time this far below the maximum weighs 1/e as much */
    detour aside;
} relief;

/* Each rank sends its `messages` in the order listed. The full model may rate the result worse than
 * the start, so the caller must check it. */
void placement_relieve(context *ctx, placement *p, const affinity *a, const stage *messages,
                       const fabric *f, relief how);
