/* The bytes between each pair of ranks, both ways together, as a symmetric CSR. None of it is
 * collective; a failure is noted in the context. */
#pragma once

#include "traffic/matrix.h"

typedef struct affinity {
    int ranks;
    int64_t *offsets, *bytes;
    int32_t *neighbors;
} affinity;

/* From the messages of a round, all on this process. Free it in any case. */
bool affinity_of(context *ctx, const traffic_matrix *sent, affinity *a);

/* Among the `members` only, numbered as they are listed. `scratch` has a 0 for each rank. */
bool affinity_among(context *ctx, const affinity *whole, const int *members, int count,
                    int *scratch, affinity *part);

void affinity_free(affinity *a);

/* The bytes between ranks of different groups. */
int64_t affinity_cut(const affinity *a, const int *group_of);

/* What to divide the bytes by, rounding up, so that their sum fits METIS's 32 bits. */
int64_t affinity_divisor(const affinity *a);
