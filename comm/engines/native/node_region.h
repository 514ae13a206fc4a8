/* Memory of this rank, on the host or its GPU, that its halo's neighbours on the node can reach. */
#pragma once

#include "comm/engines/native/node_memory.h"
#include "comm/halo/transfer.h"

typedef struct region_peer {
    int rank;
    char *base; /* its region, as this rank sees it */
} region_peer;

typedef struct node_region {
    memory memory;
    char *own; /* zeroed */
    size_t bytes;
    int peer_count;
    region_peer *peers; /* in ascending rank; the same for every region of a halo */
    node_memory shared; /* on the host */
} node_region;

/* Collective, and agrees on any earlier failure. Close it in any case. */
int node_region_open(node_region *r, const halo_shape *shape, const memory *m, size_t bytes);
int node_region_open_for_plan(node_region *r, const plan *p, const memory *m, size_t bytes);
void node_region_close(node_region *r);

/* The rank's position among the peers. */
int node_region_find(const node_region *r, int rank);

/* The region of a peer, or of this rank, as this rank sees it. */
char *node_region_base(const node_region *r, int rank);

/* Which of the library's shared arrays holds a side's `values`, and at what offset; or -1. */
int node_region_holding(const halo_shape *shape, const char *values, const halo_side *side,
                        size_t *offset);
