/* One rank's share of a pattern, in the form that a loaded graph would have. */
#pragma once

#include "traffic/matrix.h"

typedef struct traffic_share {
    /* A graph without arcs. A pattern does not say which vertices go to whom, so those sent to each
     * neighbour are spaced evenly over the rank's own. */
    graph stand_in;
    int64_t arcs;
    message_run *runs;
} traffic_share;

/* Collective. The pattern is on process 0, and has as many ranks as the context. The stand-in's
 * vertex lists are made only if `for_halo`. The caller frees the share even after a failure. */
int traffic_share_out(context *ctx, const traffic_matrix *p, bool for_halo, traffic_share *share);
void traffic_share_free(traffic_share *share);
