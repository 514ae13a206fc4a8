/* The bytes between each pair of ranks, both ways together, as a symmetric CSR. None of it is
 * collective; a failure is noted in the context. */
#pragma once

#include "traffic/matrix.h"

typedef struct affinity {
    int ranks;
    int64_t *offsets, *bytes;
    int32_t *neighbors;
} affinity;

/* Builds it from a round's messages, which must all be on this process. Free it even after a
 * failure. */
bool affinity_of(context *ctx, const traffic_matrix *sent, affinity *a);

/* The subgraph of `members`, renumbered in the order listed. `scratch` has an int for each rank,
 * all 0 before and after. */
bool affinity_among(context *ctx, const affinity *whole, const int *members, int count,
                    int *scratch, affinity *part);

void affinity_free(affinity *a);

/* The bytes between ranks of different groups. */
int64_t affinity_cut(const affinity *a, const int *group_of);

/* What to divide the bytes by, rounding up, so that their sum fits METIS's 32 bits. */
int64_t affinity_divisor(const affinity *a);
