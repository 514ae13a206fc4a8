/* An all-to-all exchange in which receivers do not know the sizes beforehand. */
#pragma once

#include "comm/context.h"

typedef struct received {
    void *items;     /* grouped by sender, in rank order */
    int64_t *starts; /* ranks + 1 positions in `items` */
} received;

/* Collective, and agrees on any failure noted earlier. Rank r gets items starts[r]..starts[r+1]. */
int sparse_exchange(context *ctx, const void *items, const int64_t *starts, size_t item_bytes,
                    received *in);

/* Collective. The same for items in any order, each with its destination. If `places` is not NULL,
 * it gets each item's position in the order sent. If the receivers answer each item with
 * sparse_exchange, that is where its answer will be. */
int sparse_route(context *ctx, const void *items, const int *destinations, int64_t count,
                 size_t item_bytes, received *in, int64_t *places);

/* Collective. Everything goes to rank 0. */
int sparse_gather(context *ctx, const void *items, int64_t count, size_t item_bytes, received *in);

void sparse_free(received *in);
