/* Checks of a kernel's result against the graph alone. They share no loop, layout or exchange with
 * the kernels. A wrong value is noted in the context; all but the first are collective. */
#pragma once

#include "gpu/compute/row_work.h"
#include "kernels/kernel.h"

#define PAGERANK_DAMPING 0.85

void validate_copy(context *ctx, const graph *g, const double *copies);
void validate_rows(context *ctx, const graph *g, row_operation kind, const double *values);

/* One more iteration may move the scores by at most the damping times `last_change`, plus
 * `rounding`.
 */
void validate_pagerank(context *ctx, const graph *g, const double *scores, double last_change,
                       double rounding);

typedef struct search_extent {
    int64_t vertices, edges;
    double farthest;
} search_extent;

/* `distances` has room for the ghosts, and is infinite where nothing was reached. With `parents`,
 * by global number, every edge counts as 1. `root` is among this rank's vertices, or -1. */
search_extent validate_search(context *ctx, const graph *g, int64_t root, double *distances,
                              const uint64_t *parents);
