/* The program's choice of device, its stream, and its marks for profilers. */
#include <stdlib.h>
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)
#endif

#include "gpu/compute/state.cuh"

bool gpu_is_built(void) {
    return true;
}

void gpu_choose_device(int local_rank) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0)
        cudaSetDevice(local_rank % devices);
    cudaGetLastError();
}

bool gpu_can_access(gpu *g, int device, int peer) {
    int allowed = 1;
    if (device != peer)
        REQUIRED(g, cudaDeviceCanAccessPeer(&allowed, device, peer));
    return allowed;
}

int gpu_set_peer_access(gpu *g, bool on) {
    int changed = 0;
    for (int peer = 0; peer < g->info.devices; peer++) {
        if (peer == g->info.device || !gpu_can_access(g, g->info.device, peer))
            continue;
        cudaError_t code =
            on ? cudaDeviceEnablePeerAccess(peer, 0) : cudaDeviceDisablePeerAccess(peer);
        if (code != cudaErrorPeerAccessAlreadyEnabled && code != cudaErrorPeerAccessNotEnabled)
            require(g, code, on ? "cudaDeviceEnablePeerAccess" : "cudaDeviceDisablePeerAccess");
        cudaGetLastError();
        changed++;
    }
    return changed;
}

void gpu_range_begin(const char *name) {
    nvtxRangePushA(name);
}

void gpu_range_end(void) {
    nvtxRangePop();
}

/* The lowest priority lets an exchange's kernels go ahead of the waiting blocks of this work. */
void gpu_compute_open(gpu *g) {
    int lowest = 0, highest = 0;
    g->compute = (gpu_compute *)calloc(1, sizeof *g->compute);
    if (!require(g, g->compute ? cudaSuccess : cudaErrorMemoryAllocation, "gpu_compute_open"))
        return;
    REQUIRED(g, cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    REQUIRED(g, cudaStreamCreateWithPriority(&g->streams[GPU_WORK], cudaStreamNonBlocking, lowest));
    REQUIRED(g, cudaMalloc(&g->compute->scratch, sizeof *g->compute->scratch));
    const compute_scratch blank = {~0ULL, ~0ULL};
    gpu_copy(g, GPU_MAIN, g->compute->scratch, &blank, sizeof blank);
    gpu_finish(g, GPU_MAIN);
}

void gpu_compute_close(gpu *g) {
    close_blas(g);
    cudaStreamDestroy(g->streams[GPU_WORK]);
    cudaFree(g->compute->scratch);
    free(g->compute);
}
