/* What the recorder knows of a communicator. Not thread-safe: the caller holds the lock. */
#pragma once

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct communicator {
    atomic_int holders;
    int target_count, source_count;
    int *targets, *sources; /* its topology's neighbours; may hold MPI_PROC_NULL */
    int size;
    int job_ranks[]; /* each peer's rank in the job; negative if it is of another job */
} communicator;

/* `job` has all the job's ranks. `threads` means that another thread may free a communicator at any
 * time. */
void communicators_begin(MPI_Comm job, bool threads);

/* NULL if memory ran out. The result lasts as long as `comm`, or from communicator_hold until
 * communicator_release. */
communicator *communicator_of(MPI_Comm comm);
communicator *communicator_hold(communicator *known);
void communicator_release(communicator *known);
