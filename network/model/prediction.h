/* The time of a round on a network, and what limits it. docs/networks.md has the model. All of it
 * is local and silent; a failure is noted in the context. */
#pragma once

#include "network/model/routed.h"

/* The first three have the values of link_class, so one can be cast to the other. */
typedef enum {
    LIMIT_NODE_LINK = LINK_NODE,
    LIMIT_LOCAL_LINK,
    LIMIT_GLOBAL_LINK,
    LIMIT_NODE,
    LIMIT_RANK,
    LIMIT_LATENCY,
    LIMIT_KINDS
} limit_kind;

const char *limit_kind_name(limit_kind kind);

/* One part of the machine, and how long the round keeps it busy. */
typedef struct limit {
    limit_kind kind;
    fabric_text name;
    double bytes, seconds;
} limit;

typedef enum {
    DOUBLE_BANDWIDTH,
    DOUBLE_NODE_BANDWIDTH,
    HALF_LATENCY,
    HALF_OVERHEAD,
    UPGRADES
} upgrade;

void prediction_upgrade(network *n, upgrade which);

enum { LISTED_LINKS = 5 };

typedef struct prediction {
    double seconds;
    int last_rank;
    bool stepped; /* false if a stage was too large to simulate step by step */
    limit_kind bottleneck;
    limit busiest[LIMIT_KINDS];
    int link_count;
    limit links[LISTED_LINKS]; /* the busiest, of any class */
    int used[LINK_CLASSES];
    double mean_seconds[LINK_CLASSES]; /* of those in use */
    double upgraded_seconds[UPGRADES]; /* if they were asked for */
} prediction;

typedef struct prediction_request {
    job_layout layout;
    background background; /* may be empty */
    bool upgrades;         /* also predict each upgrade; the background keeps its rate */
    bool rough;            /* never simulate step by step; many times faster */
} prediction_request;

/* With several rounds, the busy time of each kind of part is the sum, over the rounds, of the
 * busiest part of that kind in each. */
int predict(context *ctx, const prediction_request *request, prediction *sum);

/* The traffic of a job that repeats its round for ever. The caller frees the pairs. */
int predict_background(context *ctx, job_layout layout, background *traffic);
