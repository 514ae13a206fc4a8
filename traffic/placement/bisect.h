/* Cuts ranks into two sides of exact sizes. None of it is collective. */
#pragma once

#include "traffic/affinity.h"

/* Moves ranks between sides 0 and 1 until side 0 has `wanted`, and then for as long as the cut
 * shrinks. Sides that already have their sizes never get worse. Returns the cut. */
int64_t bisect_refine(context *ctx, const affinity *a, int wanted, int *sides);

/* The best of `tries` starts from METIS, if it is there, and as many grown from one rank. */
void bisect(context *ctx, const affinity *a, int wanted, int tries, uint64_t seed, int *sides);
