/* Cuts ranks into two sides of exact sizes. None of it is collective. */
#pragma once

#include "traffic/affinity.h"

/* Moves ranks between sides 0 and 1 until side 0 has `wanted` ranks, and then for as long as the
 * cut shrinks. If the sizes were already right, the cut never grows. Returns the cut.
 *
 * `pulls` may be NULL. A positive pull draws its rank to side 0, and a negative one to side 1. If
 * the rank ends up on the other side, the size of its pull is added to the cut. */
int64_t bisect_refine(context *ctx, const affinity *a, const int64_t *pulls, int wanted,
                      int *sides);

/* Keeps the best of 2 * `tries` refined starts. Half come from METIS, if it is built in; the others
 * are grown from one random rank. */
void bisect(context *ctx, const affinity *a, const int64_t *pulls, int wanted, int tries,
            uint64_t seed, int *sides);

/* How many tries make each level of a recursive bisection look at about a million arcs. */
static inline int64_t bisect_affordable_tries(const affinity *a) {
    return (1 << 20) / (a->offsets[a->ranks] + 4 * (int64_t)a->ranks);
}
