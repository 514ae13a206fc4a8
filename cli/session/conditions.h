/* The conditions of a run, as they head its output. */
#pragma once

#include "base/text.h"
#include "cli/commands.h"
#include "graph/stats.h"

typedef struct rank_place {
    int rank; /* as launched */
    char host[HOST_NAME_BYTES], cpus[96];
    gpu_info gpu;
    int sharers; /* of its GPU; 0 if it has none */
} rank_place;

short_text mpi_name(void);

/* Collective. Where each rank runs; only rank 0's array is filled. The caller frees it. */
rank_place *gather_places(context *ctx, const devices *d);

/* These add to the output of the rank that has one. The first returns the object "run". */
value *describe_run(session *s, const context *ctx, const rank_place *places);
void describe_devices(session *s, value *run, const context *ctx, const rank_place *places,
                      const devices *d);
