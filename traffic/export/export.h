/* A folder that a network simulator can run as it is. None of it is collective. */
#pragma once

#include "traffic/placement/placement.h"

#define EXPORTED_PATTERN "traffic.pattern"

enum { TO_SST, TO_SIMGRID, MOST_TRACED_MESSAGES = 1 << 25 };
typedef enum { TOPOLOGY_DRAGONFLY, TOPOLOGY_FAT_TREE, TOPOLOGY_TORUS } topology_kind;

/* Both simulators get the same shape, with at least the nodes that are needed.
 * Dragonfly: nodes on a router, routers in a group, groups.
 * Fat tree: nodes on a leaf, leaves in a pod, pods. Torus: its three sides. */
typedef struct network_shape {
    topology_kind kind;
    int sizes[3];
} network_shape;

network_shape network_shape_for(topology_kind kind, int nodes);
void topology_describe(const network_shape *t, char *text, size_t capacity);

static inline int topology_nodes(const network_shape *t) {
    return t->sizes[0] * t->sizes[1] * t->sizes[2];
}

typedef struct export_job {
    const traffic_matrix *sent; /* the messages of a round */
    const placement *placement;
    network_shape network_shape;
    double bytes_per_second, latency_seconds; /* of a link */
    const char *arguments;                    /* that make Firn send them; no text of the user's */
    const char *program;                      /* where the simulator's build of Firn may be */
} export_job;

typedef struct export_file {
    const char *name, *use;
    void (*write)(FILE *out, const export_job *job);
} export_file;

/* Each list ends with a NULL name. */
extern const export_file sst_files[], simgrid_files[];

/* The start of a run.sh. It moves to its folder, leaves Firn's simulator build in $firn, and the
 * arguments for it in $@. */
void export_write_preamble(FILE *out, const export_job *job, const char *variable);
