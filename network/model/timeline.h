/* Plays a round through, from a common start until the last rank is done. */
#pragma once

#include "network/model/routed.h"

/* Factors that scale the network's own figures. */
typedef struct adjustment {
    double link_bandwidth, node_bandwidth, latency, overhead;
} adjustment;

typedef struct timeline {
    double seconds;
    int last_rank, busiest_rank;
    double busiest_seconds; /* of that rank's own work */
    double latency_seconds; /* the sum over the stages of each one's longest latency */
    batch farthest;         /* the batch with the longest latency */
} timeline;

/* Local and thread-safe; a failure is noted in the context. */
timeline timeline_play(context *ctx, const routed_job *job, adjustment by);
