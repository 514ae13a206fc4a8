/* What the CUDA files of this folder share. */
#pragma once

#include "gpu/compute/compute.h"
#include "gpu/state.cuh"

/* Lives on the device. */
struct compute_scratch {
    unsigned long long wrong_check, wrong_position; /* all ones if there is none */
    score_totals totals;                            /* zero between kernels */
    unsigned finished_blocks;
};

struct gpu_compute {
    compute_scratch *scratch;
    void *blas_library, *blas_handle;
};

void close_blas(gpu *g);

inline unsigned blocks_for(int64_t threads) {
    return (unsigned)((threads + BLOCK_THREADS - 1) / BLOCK_THREADS);
}
