/* CUDA graphs of the work stream, and a pause that can be part of one. */
#include "gpu/compute/state.cuh"

__global__ void pause_for(uint64_t nanoseconds) {
    for (const uint64_t start = device_nanoseconds(); device_nanoseconds() - start < nanoseconds;)
        continue;
}

void gpu_pause(gpu *g, double seconds) {
    pause_for<<<1, 1, 0, g->streams[GPU_WORK]>>>((uint64_t)(1e9 * seconds));
    require(g, cudaGetLastError(), "the launch of pause_for");
}

/* The threads of the MPI and of NCCL may go on calling CUDA meanwhile. */
void gpu_graph_begin(gpu *g) {
    REQUIRED(g, cudaStreamBeginCapture(g->streams[GPU_WORK], cudaStreamCaptureModeThreadLocal));
}

gpu_graph *gpu_graph_end(gpu *g) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    if (!REQUIRED(g, cudaStreamEndCapture(g->streams[GPU_WORK], &graph)))
        return NULL;
    if (REQUIRED(g, cudaGraphInstantiateWithFlags(&ready, graph, 0)))
        REQUIRED(g, cudaGraphUpload(ready, g->streams[GPU_WORK]));
    REQUIRED(g, cudaGraphDestroy(graph));
    return (gpu_graph *)ready;
}

void gpu_graph_launch(gpu *g, gpu_graph *graph) {
    REQUIRED(g, cudaGraphLaunch((cudaGraphExec_t)graph, g->streams[GPU_WORK]));
}

void gpu_graph_free(gpu *g, gpu_graph *graph) {
    REQUIRED(g, cudaGraphExecDestroy((cudaGraphExec_t)graph));
}
