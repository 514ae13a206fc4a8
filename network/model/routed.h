/* A schedule routed over a fabric. This is the part of a prediction that stays the same when links
 * or hosts only get faster. */
#pragma once

#include "network/model/fair_share.h"
#include "network/model/loads.h"
#include "network/model/rank_cost.h"

/* A stage within these limits is simulated step by step, by fair_share.h. A larger one is estimated
 * from each link's load alone. */
enum { MOST_STEPPED_BATCHES = 1 << 17, MOST_STEPPED_CROSSINGS = 1 << 21 };

typedef struct job_layout {
    const fabric *fabric;
    const schedule *schedule;
    const int *node_of; /* each rank's node in the fabric */
} job_layout;

/* Another job's traffic, which never ends. Each pair's `bytes` is per second. */
typedef struct background {
    node_pair *pairs;
    int64_t count;
} background;

typedef struct routed_stage {
    node_pair *pairs;
    int64_t pair_count;
    uint32_t *pair_of;   /* for each batch, its index in `pairs` */
    uint32_t *by_target; /* batch indices, grouped by target rank */
    int64_t *target_starts;
    int64_t most_received;

    /* If the stage is stepped, the path of each pair, and then of each background pair; otherwise
     * NULL. A channel is an index into the table's loads. */
    crossing *crossings;
    int64_t *path_starts;
} routed_stage;

typedef struct routed_job {
    job_layout layout;
    background background;
    load_table table;
    rank_pace *paces;
    routed_stage stages[MOST_STAGES];
} routed_job;

/* Local; a failure is noted in the context. Close it in any case. */
bool routed_job_open(context *ctx, routed_job *job, job_layout layout, background others,
                     bool stepped);
void routed_job_close(routed_job *job);

static inline passage passage_of(const stage *s, const node_pair *pair) {
    return pair->from != pair->to ? BY_NETWORK
           : s->shares_memory     ? BY_SHARED_MEMORY
           : s->one_sided         ? BY_PUT_IN_NODE
                                  : BY_MPI_IN_NODE;
}

static inline double wire_bytes_of(const network *n, const node_pair *pair, int64_t bytes) {
    return (double)bytes + (pair->from != pair->to ? n->header_bytes : 0);
}
