/* A fixed halo of doubles on the host: each rank mirrors entries of the next. */
#pragma once

#include "tests/library/support.h"

enum { RING_GHOSTS = 600 };

/* The arguments of firn_halo_create, which a test may spoil, and then the halo. */
typedef struct ring {
    MPI_Comm comm;
    int64_t owned, ghosts;
    int ranks[RING_GHOSTS];
    int64_t indices[RING_GHOSTS];
    MPI_Datatype type;
    int width;
    char options[TEXT_BYTES];

    firn_halo *halo;
    double *values; /* `storage`, unless the test takes an array from the library */
    double storage[3 * RING_GHOSTS + MAX_RANKS];
    int updates;
} ring;

/* Every rank owns a different number of entries. */
int64_t ring_owned_by(int rank);

/* Local. Ghost g mirrors entry g * stride, where the stride is 1 or 2. */
void ring_prepare(ring *r, MPI_Comm comm, int stride, const char *engine, const char *options);
int ring_create(ring *r);
/* Both of those, which must succeed. */
void ring_open(ring *r, MPI_Comm comm, int stride, const char *engine, const char *options);
void ring_allocate(ring *r);
void ring_close(ring *r);

/* Begins an update of new values. */
void ring_begin(ring *r);
void ring_check_ghosts(const ring *r);
/* A whole update, checked. */
void ring_update(ring *r);

/* The last error must hold one of the blank-separated words. */
void check_message(const char *words);
