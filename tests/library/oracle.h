/* The right answers, by plain MPI_Alltoallv on host memory. Opening and asking are collective. */
#pragma once

#include "tests/library/ghosts.h"
#include "tests/library/values.h"

typedef enum { OWNED, GHOSTS, SIDES } side;

typedef struct oracle {
    MPI_Comm comm;
    int64_t owned;
    int node_of[MAX_RANKS];
    int counts[SIDES][MAX_RANKS], starts[SIDES][MAX_RANKS], totals[SIDES];
    int64_t
        *entries[SIDES]; /* those that travel, by the other rank and then the ghost's position */
} oracle;

oracle oracle_open(MPI_Comm comm, const ghost_list *list, const char *options);
void oracle_close(oracle *o);

/* Changes the ghosts for an update, and the owned entries otherwise. */
void oracle_exchange(const oracle *o, const value_type *type, int width, action what,
                     char *arrays[SIDES]);
