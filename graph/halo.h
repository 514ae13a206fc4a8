/* A graph's ghosts as a halo of libfirn. Firn uses the library as any application does, through
 * firn.h alone, so what it measures is what an application gets. */
#pragma once

#include "comm/devices.h"
#include "comm/memory.h"
#include "graph/graph.h"
#include "include/firn.h"

/* The arguments of firn_halo_create, and each ghost's number in the graph. */
typedef struct ghost_lists {
    int64_t owned, ghosts;
    int *owner_ranks;
    int64_t *owner_indices;
    uint64_t *ids;
} ghost_lists;

/* Collective, and agrees on any earlier failure. Lists the ghosts of `g` that the pattern `p`
 * receives, keeping `keep_percent` of each neighbour's. Free the lists even after a failure. */
int halo_list_ghosts(context *ctx, const graph *g, const pattern *p, double keep_percent,
                     ghost_lists *lists);
void halo_free_lists(ghost_lists *lists);

typedef struct halo_request {
    const char *engine; /* a name, or "auto" */
    const memory_kind *kind;
    const devices *devices;
    int stages; /* 0 lets the library choose */
    bool reduces;
    MPI_Datatype type;
    int width;
    bool on_stream; /* where the engine can, the device waits, and not the host */
} halo_request;

/* Collective, and agrees on any earlier failure. The halo gets the context's nodes, waiting and
 * limits. NULL after a failure, which is STATUS_UNAVAILABLE if the engine cannot run. */
firn_halo *halo_create(context *ctx, const ghost_lists *lists, const halo_request *request);

/* Notes the code that a collective libfirn call returned, if it is a failure, and returns the
 * status. */
int halo_note(context *ctx, int code);

void halo_break(context *ctx, int code);

/* For calls within an exchange, where the ranks cannot agree on a failure: see context_break. */
static inline void halo_check(context *ctx, int code) {
    if (UNLIKELY(code != FIRN_SUCCESS))
        halo_break(ctx, code);
}
