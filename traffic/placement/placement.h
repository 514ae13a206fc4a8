/* An order lists the ranks node by node: each run of `per_node` of them shares a node, and only the
 * last may be short. None of this is collective; a failure is noted in the context. */
#pragma once

#include <stdio.h>

#include "traffic/affinity.h"

typedef struct placement {
    int ranks, per_node;
    int *order;
    int *place; /* each rank's position in the order */
} placement;

/* Starts with the ranks in ascending order. Free it even after a failure. */
bool placement_open(context *ctx, placement *p, int ranks, int per_node);
void placement_free(placement *p);

static inline int placement_nodes(const placement *p) {
    return (p->ranks - 1) / p->per_node + 1;
}

static inline int placement_node(const placement *p, int rank) {
    return p->place[rank] / p->per_node;
}

static inline void placement_put(placement *p, int rank, int place) {
    p->place[p->order[place] = rank] = place;
}

/* Both must have the same `ranks` and `per_node`. */
void placement_copy(placement *p, const placement *from);

/* Puts each node's ranks in ascending order. */
void placement_sort_nodes(placement *p);

/* Each rank's node. The caller frees the list. */
int *placement_list_nodes(context *ctx, const placement *p);

int64_t placement_off_node_bytes(context *ctx, const placement *p, const affinity *a);

/* Leaves the order as it was unless it finds a better one. */
void placement_improve(context *ctx, placement *p, const affinity *a, uint64_t seed);

/* Reads the order from a list of ranks and ranges, as Cray's MPICH_RANK_ORDER has. */
int placement_read(context *ctx, placement *p, const char *path);

/* How an order fits the nodes that a job is really on. */
typedef struct seating {
    int place;    /* this process's position in an order */
    int per_node; /* the ranks on the largest node */
    bool even;    /* at most one node is smaller, as an order assumes */
} seating;

/* The largest nodes take the first places of an order, in whatever order the job was launched. */
seating placement_seating(context *ctx);

typedef struct host_list {
    int count;
    char (*names)[HOST_NAME_BYTES];
} host_list;

/* `given` is a file of names, or names between commas. The caller frees the names. */
int host_list_read(context *ctx, const char *given, int needed, host_list *hosts);

/* A file that a launcher or a simulator takes. Without hosts, nodes are node0, node1 and so on. */
typedef struct placement_file {
    const char *name, *use;
    void (*write)(FILE *out, const placement *p, const host_list *hosts);
} placement_file;

extern const placement_file cray_order_file, slurm_host_file, open_mpi_rank_file, sst_mapping_file;
