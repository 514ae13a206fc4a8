/* A trial is one random halo and a script of exchanges on it. The oracle answers the whole script
 * first, so that nothing but the library keeps the ranks in step while it runs. */
#pragma once

#include "tests/library/oracle.h"

enum { STEPS = 10, CALLER_ARRAYS = 2, LIBRARY_ARRAYS = 2, ARRAYS = CALLER_ARRAYS + LIBRARY_ARRAYS };

/* What a trial is made from. It is the same on all ranks, but for the option `node`. */
typedef struct recipe {
    int seed;
    const char *engine;
    char options[TEXT_BYTES];
    uint64_t random;
    shape form;
    value_type type;
    int width;
    bool updates, reduces;
    enum { ONLY_CALLER, ONLY_LIBRARY, ANY_ARRAY } arrays;
    int slow_rank; /* or none, if the communicator has no such rank */
} recipe;

typedef struct step {
    action what;
    char *before[SIDES], *after[SIDES]; /* on the host */
} step;

typedef struct trial {
    recipe recipe;
    MPI_Comm comm;
    firn_halo *halo;
    uint64_t random; /* this rank's own */
    size_t entry_bytes, bytes[SIDES];
    step steps[STEPS];
    int done;
    int stream_at; /* the step before which this rank gives its stream; there may be none such */

    int array_count;
    char *arrays[ARRAYS][SIDES];        /* the caller's, then the library's */
    char *blocks[CALLER_ARRAYS][SIDES]; /* each holds an array between guard bytes */
    int chosen[SIDES];                  /* the arrays of the current exchange */
    char *seen[SIDES], *scribble;       /* on the host */
} trial;

/* Local. The caller may change the recipe before using it. */
recipe recipe_make(const request *r, const char *engine, int seed);

/* Collective. False if the engine is unavailable, and then there is nothing to close. */
bool trial_open(trial *t, const recipe *from, MPI_Comm comm);
/* Collective, and between exchanges. Takes one more of the library's arrays, if it uses them. */
void trial_allocate(trial *t);
/* Local. The next exchange of the script. */
void trial_start(trial *t);
void trial_end(trial *t);
/* Collective. */
void trial_free(trial *t);
