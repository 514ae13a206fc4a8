/* The recording's file. */
#pragma once

#include <limits.h>
#include <mpi.h>

#include "record/history.h"

typedef struct destination {
    uint64_t run;        /* tells this run's file from an earlier one */
    char path[PATH_MAX]; /* absolute, since the program may change its folder */
} destination;

/* Local. Sets the destination and checks that it can be written, before the program has done any
 * work that a failure would waste. Prints any error. */
bool saving_choose(destination *d, const char *path);

/* Renames an existing file to PATH.older, so that it cannot pass for the recording of a run that
 * was killed. It is deleted once a complete recording has been written. */
void saving_set_older_aside(const destination *d);

/* Collective. Rank 0 gathers the ranks' sections, replaces the file, and says what it holds. */
void saving_gather(const destination *d, const history *h, MPI_Comm comm);

/* Adds this rank's section to the file by itself, without MPI. A signal handler may call it. */
void saving_append(const destination *d, const history *h);
