/* Where a rank runs, as a result tells it. */
#pragma once

#include "comm/topology.h"
#include "gpu/gpu.h"

typedef struct rank_place {
    int rank; /* as launched */
    char host[HOST_NAME_BYTES], cpus[96];
    gpu_info gpu;
    int sharers; /* of its GPU; 0 if it has none */
} rank_place;
