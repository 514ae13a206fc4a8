/* What the CUDA files of this folder share. */
#pragma once

#include "gpu/compute/compute.h"
#include "gpu/state.cuh"

/* Lives on the device. */
struct compute_scratch {
    unsigned long long first_wrong;
    score_totals totals;
};

struct gpu_compute {
    compute_scratch *scratch;
    void *blas_library, *blas_handle;
};

void close_blas(gpu *g);
