/* Measures when each neighbour's data arrives. That takes extra rounds, since stamping every
 * arrival would slow the timed ones. */
#pragma once

#include "comm/plan.h"
#include "measure/diagnosis/common_clock.h"

/* One rank's view. Seconds count from an instant at which all ranks begin. */
typedef struct rank_arrivals {
    double last_seconds;
    int last_source; /* -1 if it receives nothing */
} rank_arrivals;

/* How one host's traffic with the others compares with the rest. */
typedef struct arrivals {
    int host;
    double host_seconds, rest_seconds; /* the last arrival of each, from the same start */
    /* The bytes on a host's link, in its busier direction: for this host, the mean of all hosts,
     * and the most of any other. */
    double host_bytes, mean_bytes, most_other_bytes;
    rank_arrivals *ranks; /* on rank 0; NULL if nothing was measured */
} arrivals;

/* Collective. Sends each of the plan's links as one message. `host` is the host to compare with the
 * rest, or -1 for the one with the most bytes. */
int arrivals_trace(context *ctx, const common_clock *clock, const plan *p, int host, arrivals *a);
void arrivals_free(arrivals *a);
