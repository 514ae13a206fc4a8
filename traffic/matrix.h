/* The traffic of a whole job, of any rank count, as data. docs/patterns.md has the meanings. */
#pragma once

#include "graph/stats.h"
#include "traffic/recording/recording.h"

enum { MAX_PATTERN_RANKS = 1 << 20, USUAL_ITEM_BYTES = 8 };

typedef enum { FROM_GRAPH, FROM_APPLICATION, FROM_MATRIX, TRAFFIC_ORIGINS } traffic_origin;

typedef struct rank_load {
    int64_t vertices, arcs;
} rank_load;

typedef struct traffic_matrix {
    traffic_origin kind;
    int ranks;
    int64_t max_degree, isolated_vertices;
    char partition[32];
    int exchange_count; /* if it is a recording; otherwise 0 */
    bool directed;      /* it came from a directed graph */

    rank_load *loads; /* from a graph: one for each rank, at least on process 0 */
    flow *flows;      /* by source, then target */
    int64_t count;
    bool spread;          /* each process has a run of the flows; otherwise process 0 has all */
    int *parts;           /* if derived from a graph: the rank of each local vertex and ghost */
    recording *recording; /* on process 0, if the exchanges were kept; the flows are their totals */
} traffic_matrix;

void traffic_matrix_free(traffic_matrix *p);

/* Collective. Moves all flows to process 0. */
int traffic_matrix_gather(context *ctx, traffic_matrix *p);

/* The rest is local; a failure is noted in the context. */

void traffic_matrix_order(context *ctx, traffic_matrix *p);

/* Orders the flows, and adds up those of one pair if they are a graph's. */
void traffic_matrix_sort(context *ctx, traffic_matrix *p);

static inline bool flows_share_pair(const flow *a, const flow *b) {
    return a->source == b->source && a->target == b->target;
}

/* SEND_USUAL is a halo of 8 bytes a vertex for a graph, and the recorded sizes for anything
 * else. */
typedef enum { SEND_USUAL, SEND_LATENCY, SEND_BANDWIDTH, SEND_HALO } sending;

/* Turns the flows into the messages of one round. A recording keeps its separate exchanges only
 * with SEND_USUAL. */
void traffic_matrix_as_sent(context *ctx, traffic_matrix *p, sending way, int64_t size_bytes);

/* Messages that are in flight together, and how many times that happens. `sent` borrows its flows
 * from the whole matrix. */
typedef struct traffic_step {
    traffic_matrix sent;
    int64_t repeats;
} traffic_step;

/* A recording's steps are its exchanges. Any other traffic is one step, made once. */
static inline int traffic_matrix_steps(const traffic_matrix *p) {
    return p->exchange_count ? p->exchange_count : 1;
}
traffic_step traffic_matrix_step(const traffic_matrix *p, int index);

typedef struct traffic_totals {
    graph_stats stats; /* without a graph, cut edges and ghosts both count messages */
    int64_t bytes;
} traffic_totals;

/* Collective if the flows are spread; otherwise for process 0 alone. Returns an array of each
 * rank's SHARE_KINDS counts, which the caller frees. */
int64_t (*traffic_matrix_count(context *ctx, const traffic_matrix *p,
                               traffic_totals *totals))[SHARE_KINDS];
