/* What the CUDA files share. */
#pragma once

#include <cuda_runtime.h>

#include "base/compiler.h"
#include "gpu/gpu.h"

struct gpu {
    gpu_info info;
    gpu_failure_handler on_failure;
    void *failure_data;
    int processors;
    size_t shared_bytes; /* the most that a block may have */
    cudaStream_t streams[GPU_STREAMS];
    cudaStream_t own_main; /* streams[GPU_MAIN], unless that is merged into GPU_WORK */
    cudaEvent_t marks[GPU_MARKS], ordering;
    int trigger_blocks;          /* that the card can hold at once */
    bool starts_early;           /* an exchange's kernel, while the one before it ends */
    unsigned *finished_blocks;   /* on the device */
    struct gpu_compute *compute; /* NULL in the library */
    char error[GPU_TEXT_BYTES];
};

enum { BLOCK_THREADS = 256, BLOCKS_PER_PROCESSOR = 8, WARP_THREADS = 32 };

inline bool require(const gpu *g, cudaError_t code, const char *call) {
    if (code != cudaSuccess && g->on_failure)
        g->on_failure(g->failure_data, call, cudaGetErrorString(code));
    return code == cudaSuccess;
}

#define REQUIRED(g, call) require(g, call, #call)

/* After <<<>>> only cudaGetLastError tells of a failure, and it also gives any earlier one: another
 * halo's, or the program's own. */
template <class... Parameters, class... Arguments>
void launch_on_main(gpu *g, const char *what, void (*kernel)(Parameters...), unsigned blocks,
                    const Arguments &...arguments) {
    const cudaLaunchConfig_t config = {blocks, BLOCK_THREADS, 0, g->streams[GPU_MAIN]};
    require(g, cudaLaunchKernelEx(&config, kernel, arguments...), what);
}

/* Enough blocks to fill the card; kernels stride over the rest. */
inline unsigned grid_for(const gpu *g, size_t blocks) {
    size_t most = (size_t)g->processors * BLOCKS_PER_PROCESSOR;
    return (unsigned)(blocks < 1 ? 1 : blocks < most ? blocks : most);
}

inline __device__ uint64_t device_nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Asking about a kernel loads it. */
template <class... Kernels> void load_kernels(gpu *g, Kernels... kernels) {
    cudaFuncAttributes attributes;
    (require(g, cudaFuncGetAttributes(&attributes, kernels), "cudaFuncGetAttributes"), ...);
}

void load_move_kernels(gpu *g);
void load_combine_kernels(gpu *g);
