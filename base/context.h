/* The ranks of a run, where they are, and the failure that one of them may have noted. */
#pragma once

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/simulation.h"

enum { HOST_NAME_BYTES = 128, MESSAGE_BYTES = 1024 };

typedef enum { WAIT_AUTO, WAIT_POLL, WAIT_SLEEP, WAIT_BLOCK } wait_style;

/* What a rank shows to its watchdog thread. */
typedef struct pulse {
    atomic_uint_fast64_t beats;
    atomic_int signal;
    atomic_bool armed;    /* beats are expected */
    atomic_bool overdue;  /* set by the watchdog: the deadline has passed without one */
    atomic_bool reported; /* set by whichever thread prints the error */
    double deadline_seconds;
    char who[HOST_NAME_BYTES + 32], activity[128], peers[400];
} pulse;

typedef struct context {
    MPI_Comm comm;
    int rank, ranks;
    int *launch_rank; /* each rank's number in the whole job, which is the one that users see */

    /* A host is a machine. A node is what engines treat as one: by default, the ranks that MPI
     * lets share memory. */
    MPI_Comm host_comm;
    int host_rank, host_ranks;
    char host[HOST_NAME_BYTES];
    int nodes;
    int *node_of;
    bool nodes_share_memory;

    int threads;
    bool oversubscribed; /* on any host */
    wait_style wait;
    bool quiet;
    size_t memory_limit_bytes; /* for a host; 0 asks the system */
    pulse *pulse;
    struct board *board; /* under SimGrid */

    int status;
    char message[MESSAGE_BYTES];
} context;

/* Collective over MPI_COMM_WORLD. `ranks_per_node` and `threads` may be 0, for "find out".
 * The caller has zeroed `ctx`, and may have set wait, quiet, memory_limit_bytes and pulse. */
int context_open(context *ctx, int ranks_per_node, int threads);

/* Collective over a whole job. Gives this process a new rank, and leaves it on its node. */
void context_renumber(context *ctx, int rank);

/* Collective. The members get a context of their own; the others get part->ranks == 0. */
int context_split(context *whole, bool member, context *part);

/* Collective over `whole`. Closes the part, and agrees on its failure. */
int context_rejoin(context *whole, context *part);

/* Collective. Accepts a context that did not open fully. */
void context_close(context *ctx);

static inline void context_beat(const context *ctx) {
    atomic_uint_fast64_t *beats = &ctx->pulse->beats;
    atomic_store_explicit(beats, atomic_load_explicit(beats, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

/* Where part `index` begins when `total` things are cut into `parts`: floor(total·index/parts). */
static inline int64_t share_start(int64_t total, int64_t index, int64_t parts) {
    return total / parts * index + total % parts * index / parts;
}
