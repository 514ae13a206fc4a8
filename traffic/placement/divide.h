/* Dual recursive bipartitioning (Pellegrini, 1994): cuts the nodes in two and the ranks to match,
 * again and again. Local; a failure is noted in the context. */
#pragma once

#include "traffic/placement/distances.h"
#include "traffic/placement/placement.h"

typedef struct division {
    uint64_t seed;
    /* Cut at a factor of the count: 9 nodes in a 3 x 3 grid split cleanly after 3, but not after
     * 4. */
    bool by_factors;
    bool wraps; /* on a torus, whether the links that close the rings count */
} division;

/* Replaces the order. */
void placement_divide(context *ctx, placement *p, const affinity *a, const distances *d,
                      division how);
