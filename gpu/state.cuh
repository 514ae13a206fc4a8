/* What the CUDA files share. */
#pragma once

#include <cuda_runtime.h>

#include "gpu/gpu.h"

/* Lives on the device. */
struct gpu_scratch {
    unsigned long long first_wrong;
    unsigned finished_blocks;
    score_totals totals;
};

struct gpu {
    gpu_info info;
    gpu_fatal fatal;
    int processors;
    size_t shared_bytes; /* the most that a block may have */
    cudaStream_t streams[GPU_STREAMS];
    cudaEvent_t marks[GPU_MARKS];
    gpu_scratch *scratch;
    void *blas_library, *blas_handle;
    char error[GPU_TEXT_BYTES];
};

enum { BLOCK_THREADS = 256, BLOCKS_PER_PROCESSOR = 8, WARP_THREADS = 32 };

void close_blas(gpu *g);

inline void require(const gpu *g, cudaError_t code, const char *call) {
    if (code != cudaSuccess)
        g->fatal(call, cudaGetErrorString(code));
}

#define REQUIRED(g, call) require(g, call, #call)

/* Enough blocks to fill the card; kernels stride over the rest. */
inline unsigned grid_for(const gpu *g, size_t blocks) {
    size_t most = (size_t)g->processors * BLOCKS_PER_PROCESSOR;
    return (unsigned)(blocks < 1 ? 1 : blocks < most ? blocks : most);
}
