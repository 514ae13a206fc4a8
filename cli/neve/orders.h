/* NEVE's eleven rank orders. Not collective. */
#pragma once

#include "comm/context.h"

typedef struct neighbor {
    int64_t rank, cut_edges;
} neighbor;

/* Each rank's neighbours, in the order in which a scan of its edges first meets them. */
typedef struct neighbor_lists {
    int ranks;
    const int64_t *starts;
    neighbor *all;
} neighbor_lists;

/* Gives the ranks in that order, which the caller frees; NULL on failure. May reorder the lists. */
int *neve_order(context *ctx, const neighbor_lists *lists, int kind);

const char *neve_order_file_name(int kind);

void sort_neighbors_by_rank(const neighbor_lists *lists);
