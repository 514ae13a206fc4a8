/* What the recorder knows of a communicator. The caller keeps threads apart. */
#pragma once

#include <mpi.h>

typedef struct communicator {
    int neighbor_count;
    int *neighbors;    /* its topology's destinations; may hold MPI_PROC_NULL */
    int world_ranks[]; /* of the ranks that a send can name; negative for one of another job */
} communicator;

void communicators_begin(void);

/* NULL without memory. */
const communicator *communicator_of(MPI_Comm comm);
