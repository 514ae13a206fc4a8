/* Opens a context on some ranks, finds where they are, and makes parts of it. All is collective. */
#pragma once

#include "base/machine.h"
#include "comm/context.h"

/* With both 0, a node is the ranks that can share memory. */
typedef struct node_request {
    int ranks_per_node; /* each run of so many ranks is a node */
    int64_t label;      /* or: ranks with the same one are */
} node_request;

/* Takes over `comm`, which is enough to agree and to reduce. The caller has zeroed the context, and
 * may have set its deadline, resources and monitor. Close it in any case. */
int ranks_open(context *ctx, MPI_Comm comm);

/* Finds the topology, and settles how to wait. `cpus` are those that this rank may use. */
int ranks_locate(context *ctx, node_request nodes, cpu_mask cpus, wait_style asked);
void ranks_close(context *ctx);

/* For a whole job. Gives this process a new rank, and leaves it on its node. */
void ranks_renumber(context *ctx, int rank);

/* The members get a context of their own; the others get part->ranks == 0. */
int ranks_split(context *whole, bool member, context *part);

/* Over `whole`. Closes the part, and agrees on its failure. */
int ranks_rejoin(context *whole, context *part);
