/* Host memory that all ranks of a node can reach. */
#pragma once

#include "comm/engine.h"
#include "comm/wait.h"

#define NODES_CANNOT_SHARE "the nodes that were asked for join ranks that cannot share memory"
#define CANNOT_MAP_NEIGHBOR                                                                   \
    "map a neighbour's device buffer (its GPU must allow peer access, and be visible: under " \
    "Slurm, add --gpu-bind=none)"

/* Ranks map it at different addresses, so they tell each other offsets from `all`. */
typedef struct node_memory {
    MPI_Win win;
    char *all; /* NULL until it is open */
    char *own; /* this rank's part: zeroed, and on pages of its own */
    size_t all_bytes, own_bytes;
} node_memory;

/* Collective, and agrees on any earlier failure. Close it in any case. */
int node_memory_open(context *ctx, size_t bytes, node_memory *m);
void node_memory_close(context *ctx, node_memory *m);

/* Call after each poll of a flag that found nothing; true once the deadline has passed. The awaited
 * rank may itself be waiting for a message of this one, which moves only while this rank calls MPI.
 * A probe that can match nothing does that. */
static inline bool node_memory_idle(context *ctx, idler *idle) {
    enum { POLLS_BETWEEN_PROBES = 256 };
    int found = 0;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (idle->polls % POLLS_BETWEEN_PROBES == POLLS_BETWEEN_PROBES - 1)
        CHECKED(ctx, MPI_Iprobe(MPI_ANY_SOURCE, TAG_UNUSED, ctx->comm, &found, MPI_STATUS_IGNORE));
    return wait_is_overdue(ctx, idle);
}
