/* In a power-law graph a few columns take most of the reads. Put side by side, they stay in cache.
 */
#pragma once

#include "kernels/rows/row_set.h"

typedef struct column_order {
    int64_t count;       /* of the columns that some arc names */
    uint32_t *columns;   /* those, the most used first; NULL if an order would not help */
    uint32_t *positions; /* each column's place among them */
} column_order;

/* Local; a failure is noted in the context. The caller frees both arrays. */
column_order column_order_of(context *ctx, const row_set *set);
