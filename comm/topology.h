/* Where the ranks are. A host is a machine. A node is what engines treat as one: by default, the
 * ranks that MPI lets share memory. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

enum { HOST_NAME_BYTES = 128 };

typedef struct topology {
    int *launch_rank; /* each rank's number in the whole job, which is the one that users see */

    char host[HOST_NAME_BYTES];
    MPI_Comm host_comm;
    int host_rank, host_ranks, host_cores;
    bool oversubscribed; /* any host has more ranks than cores */

    int nodes;
    int *node_of;
    bool nodes_share_memory;
} topology;
