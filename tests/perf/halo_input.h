/* A graph's halo, in the terms of firn_halo_create. */
#pragma once

#include <stdint.h>

typedef struct halo_input {
    int64_t owned, ghosts;
    int *owner_ranks;       /* ascending */
    int64_t *owner_indices; /* ascending for each owner */
} halo_input;

/* Collective over MPI_COMM_WORLD. Cuts a file's or a generator's graph into blocks, and ends the
 * job if it cannot. The caller frees both lists. */
halo_input halo_input_load(const char *path);
