/* Random lists of ghosts, in shapes that take different paths through an exchange. */
#pragma once

#include "tests/library/support.h"

typedef struct ghost_list {
    int owned, count;
    int *ranks;
    int64_t *indices;
} ghost_list;

/* Any SHAPES consecutive seeds give every shape. */
typedef enum {
    ALL_PAIRS,
    LONG_ONE_WAY, /* a chain of links over 64 KiB */
    EMPTY_RANKS,
    RUNS, /* each link is consecutive at both its ends */
    ONE_WAY,
    LONG_PAIRS, /* short links, and two ranks that swap over 64 KiB */
    HUB,        /* all mirror the same few entries of one rank */
    NO_GHOSTS,
    SPARSE,
    HUGE_LINK, /* short links, and one over 1 MiB */
    SHAPES
} shape;

/* Local. `random` is the same on all ranks. */
ghost_list ghosts_make(MPI_Comm comm, shape form, size_t entry_bytes, uint64_t random);
void ghosts_free(ghost_list *list);
