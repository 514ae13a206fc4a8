/* Devices, memory, streams and IPC, through the CUDA runtime. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/state.cuh"

static_assert(sizeof(cudaIpcMemHandle_t) == GPU_HANDLE_BYTES, "the handle's size");

static bool attempt(char *why, cudaError_t code, const char *call) {
    if (code == cudaSuccess)
        return true;
    snprintf(why, GPU_TEXT_BYTES, "%.*s failed: %s", (int)strcspn(call, "("), call,
             cudaGetErrorString(code));
    /* Otherwise the next kernel launch would report it again. */
    cudaGetLastError();
    return false;
}

#define ATTEMPT(why, call) attempt(why, call, #call)

static bool describe(gpu *g, char *why) {
    cudaDeviceProp properties;
    if (!ATTEMPT(why, cudaGetDeviceProperties(&properties, g->info.device)) ||
        !ATTEMPT(why, cudaDeviceGetPCIBusId(g->info.bus_id, sizeof g->info.bus_id, g->info.device)))
        return false;
    snprintf(g->info.name, sizeof g->info.name, "%.63s", properties.name);
    g->processors = properties.multiProcessorCount;
    g->shared_bytes = properties.sharedMemPerBlockOptin;
    g->info.cache_bytes = properties.l2CacheSize;
#if CUDART_VERSION >= 12030
    int mps = 0;
    g->info.mps_known =
        ATTEMPT(g->error, cudaDeviceGetAttribute(&mps, cudaDevAttrMpsEnabled, g->info.device));
    g->info.mps = g->info.mps_known && mps;
#endif
    return true;
}

gpu *gpu_open(gpu_failure_handler on_failure, void *data, char why[GPU_TEXT_BYTES]) {
    int devices = 0, driver = 0;
    cudaError_t code = cudaGetDeviceCount(&devices);
    if (code != cudaSuccess || !devices) {
        cudaDriverGetVersion(&driver);
        snprintf(why, GPU_TEXT_BYTES, "no CUDA device (%s)",
                 driver ? cudaGetErrorString(code) : "no NVIDIA driver is loaded");
        return NULL;
    }
    gpu *g = (gpu *)calloc(1, sizeof *g);
    if (!g) {
        snprintf(why, GPU_TEXT_BYTES, "out of memory");
        return NULL;
    }
    g->on_failure = on_failure;
    g->failure_data = data;
    g->info.devices = devices;
    bool ready = ATTEMPT(why, cudaGetDevice(&g->info.device)) && describe(g, why) &&
                 ATTEMPT(why, cudaMalloc(&g->finished_blocks, sizeof *g->finished_blocks));
    /* The exchange's kernels go ahead of waiting blocks of the work that they overlap. */
    int lowest = 0, highest = 0;
    ready = ready && ATTEMPT(why, cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    for (int i = 0; ready && i < GPU_WORK; i++)
        ready = ATTEMPT(
            why, cudaStreamCreateWithPriority(&g->streams[i], cudaStreamNonBlocking, highest));
    g->own_main = g->streams[GPU_MAIN];
    ready = ready && ATTEMPT(why, cudaEventCreateWithFlags(&g->ordering, cudaEventDisableTiming));
    ready = ready && ATTEMPT(why, cudaMemsetAsync(g->finished_blocks, 0, sizeof *g->finished_blocks,
                                                  g->streams[GPU_MAIN]));
    for (int i = 0; ready && i < GPU_MARKS; i++)
        ready = ATTEMPT(why, cudaEventCreateWithFlags(&g->marks[i], cudaEventDisableTiming));
    if (ready)
        return g;
    gpu_close(g);
    return NULL;
}

void gpu_close(gpu *g) {
    if (!g)
        return;
    gpu_merge_main(g, false);
    if (g->ordering)
        cudaEventDestroy(g->ordering);
    for (cudaEvent_t mark : g->marks)
        if (mark)
            cudaEventDestroy(mark);
    for (int i = 0; i < GPU_WORK; i++)
        if (g->streams[i])
            cudaStreamDestroy(g->streams[i]);
    cudaFree(g->finished_blocks);
    free(g);
}

int gpu_enter(gpu *g) {
    int earlier = g->info.device;
    if (REQUIRED(g, cudaGetDevice(&earlier)) && earlier != g->info.device)
        REQUIRED(g, cudaSetDevice(g->info.device));
    return earlier;
}

void gpu_leave(gpu *g, int earlier_device) {
    if (earlier_device != g->info.device)
        REQUIRED(g, cudaSetDevice(earlier_device));
}

/* A stream's device can be asked from CUDA 12.8 on, and not during a capture. */
bool gpu_set_work_stream(gpu *g, void *cuda_stream) {
    cudaStream_t earlier = g->streams[GPU_WORK];
    int device = g->info.device;
    g->streams[GPU_WORK] = (cudaStream_t)cuda_stream;
#if CUDART_VERSION >= 12080
    if (!gpu_is_capturing(g, GPU_WORK))
        ATTEMPT(g->error, cudaStreamGetDevice(g->streams[GPU_WORK], &device));
#endif
    if (device != g->info.device)
        g->streams[GPU_WORK] = earlier;
    return device == g->info.device;
}

void *gpu_stream_handle(gpu *g, gpu_stream stream) {
    return g->streams[stream];
}

void gpu_merge_main(gpu *g, bool merged) {
    g->streams[GPU_MAIN] = merged ? g->streams[GPU_WORK] : g->own_main;
}

void gpu_order(gpu *g, gpu_stream first, gpu_stream then) {
    REQUIRED(g, cudaEventRecord(g->ordering, g->streams[first]));
    REQUIRED(g, cudaStreamWaitEvent(g->streams[then], g->ordering));
}

bool gpu_is_capturing(gpu *g, gpu_stream stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    const cudaError_t code = cudaStreamIsCapturing(g->streams[stream], &status);
    /* The second is the default stream's answer while a stream that it would wait for is captured.
     */
    return attempt(g->error, code, "cudaStreamIsCapturing")
               ? status != cudaStreamCaptureStatusNone
               : code == cudaErrorStreamCaptureImplicit;
}

const gpu_info *gpu_describe(const gpu *g) {
    return &g->info;
}

size_t gpu_free_bytes(gpu *g) {
    size_t free_bytes = 0, total_bytes = 0;
    REQUIRED(g, cudaMemGetInfo(&free_bytes, &total_bytes));
    return free_bytes;
}

void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes) {
    void *allocation = NULL;
    bytes += !bytes;
    /* Managed memory is granted beyond what the card has, and can then hang it. */
    if (kind == GPU_MANAGED && bytes > gpu_free_bytes(g)) {
        snprintf(g->error, sizeof g->error,
                 "cudaMallocManaged would exceed the free device memory");
        return NULL;
    }
    bool granted = kind == GPU_DEVICE ? ATTEMPT(g->error, cudaMalloc(&allocation, bytes))
                                      : ATTEMPT(g->error, cudaMallocManaged(&allocation, bytes));
    return granted ? allocation : NULL;
}

void gpu_release(gpu *g, void *allocation) {
    REQUIRED(g, cudaFree(allocation));
}

void *gpu_pin(gpu *g, void *host, size_t bytes) {
    void *mapped = NULL;
    if (!ATTEMPT(g->error, cudaHostRegister(host, bytes, cudaHostRegisterMapped)))
        return NULL;
    REQUIRED(g, cudaHostGetDevicePointer(&mapped, host, 0));
    return mapped;
}

bool gpu_is_pinned(gpu *g, const void *host) {
    cudaPointerAttributes attributes = {};
    REQUIRED(g, cudaPointerGetAttributes(&attributes, host));
    return attributes.type == cudaMemoryTypeHost;
}

bool gpu_can_reach(gpu *g, const void *address) {
    cudaPointerAttributes attributes = {};
    int reaches_all = 0;
    return !REQUIRED(g, cudaPointerGetAttributes(&attributes, address)) ||
           attributes.devicePointer ||
           (REQUIRED(g, cudaDeviceGetAttribute(&reaches_all, cudaDevAttrPageableMemoryAccess,
                                               g->info.device)) &&
            reaches_all);
}

void gpu_unpin(gpu *g, void *host) {
    REQUIRED(g, cudaHostUnregister(host));
}

bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]) {
    cudaIpcMemHandle_t exported = {};
    bool done = ATTEMPT(g->error, cudaIpcGetMemHandle(&exported, allocation));
    memcpy(handle, &exported, sizeof exported);
    return done;
}

void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]) {
    cudaIpcMemHandle_t exported;
    memcpy(&exported, handle, sizeof exported);
    void *imported = NULL;
    return ATTEMPT(g->error,
                   cudaIpcOpenMemHandle(&imported, exported, cudaIpcMemLazyEnablePeerAccess))
               ? imported
               : NULL;
}

void gpu_unimport(gpu *g, void *imported) {
    REQUIRED(g, cudaIpcCloseMemHandle(imported));
}

const char *gpu_error(const gpu *g) {
    return g->error;
}

void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes) {
    if (bytes)
        REQUIRED(g, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, g->streams[stream]));
}

void gpu_zero(gpu *g, void *buffer, size_t bytes) {
    REQUIRED(g, cudaMemsetAsync(buffer, 0, bytes, g->streams[GPU_MAIN]));
}

void gpu_mark(gpu *g, gpu_stream stream, int mark) {
    REQUIRED(g, cudaEventRecord(g->marks[mark], g->streams[stream]));
}

void gpu_await(gpu *g, int mark) {
    REQUIRED(g, cudaEventSynchronize(g->marks[mark]));
}

void gpu_finish(gpu *g, gpu_stream stream) {
    REQUIRED(g, cudaStreamSynchronize(g->streams[stream]));
}

void gpu_finish_device(gpu *g) {
    REQUIRED(g, cudaDeviceSynchronize());
}

bool gpu_poll(gpu *g, gpu_stream stream) {
    cudaError_t code = cudaStreamQuery(g->streams[stream]);
    return code != cudaErrorNotReady && require(g, code, "cudaStreamQuery");
}
