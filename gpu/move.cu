/* One kernel copies, packs or unpacks for all neighbours, and can tell their hosts when it is
 * done. It never waits for another rank, so ranks that share a card cannot deadlock. */
#include <stdlib.h>

#include "gpu/tiles.cuh"

/* Beyond this, the runtime's own copies beat a kernel with a fence in every block, by more than a
 * second launch for the flags costs. */
enum { FUSED_BYTES = 32 << 20 };

/* Kernel arguments are limited to 4 KiB, and a short list launches sooner. */
enum { SHORT_LIST = 8, LONG_LIST = 72 };

/* What a launch writes to its segments' flags: `value`, or else a counter on the device, which then
 * grows by `step`. With neither, it raises no flags. */
struct flag_signal {
    uint64_t value, *counter, step;
};

template <int CAPACITY> struct segment_list {
    segment segments[CAPACITY];
    unsigned tile_ends[CAPACITY];
    unsigned char unit_bytes[CAPACITY];
    int count;
    size_t item_bytes;
    flag_signal signal;
    unsigned *finished_blocks;
};

/* The last block to finish has seen every other block's fence, so its own publishes all. */
template <int CAPACITY> __device__ void raise_flags(const segment_list<CAPACITY> &list) {
    __syncthreads();
    if (threadIdx.x)
        return;
    const uint64_t signal = list.signal.counter ? *list.signal.counter : list.signal.value;
    if (gridDim.x > 1) {
        __threadfence();
        if (atomicInc(list.finished_blocks, gridDim.x - 1) != gridDim.x - 1)
            return;
    }
    __threadfence_system();
    for (int i = 0; i < list.count; i++)
        *(volatile uint64_t *)list.segments[i].flag = signal;
    if (list.signal.counter)
        *list.signal.counter = signal + list.signal.step;
}

/* Few moves scatter, and the rest are faster without the registers for that. */
template <int CAPACITY, bool SCATTERS>
__global__ void __launch_bounds__(BLOCK_THREADS)
    move_segments(const __grid_constant__ segment_list<CAPACITY> list) {
    int i = 0;
    const unsigned tile = blockIdx.x;
    if (tile < list.tile_ends[list.count - 1]) {
        while (tile >= list.tile_ends[i])
            i++;
        size_t own_tile = tile - (i ? list.tile_ends[i - 1] : 0);
        with_unit(list.unit_bytes[i], [&](auto unit) {
            move_tile<decltype(unit), SCATTERS>(list.segments[i], list.item_bytes, own_tile);
        });
    }
    if (list.signal.value || list.signal.counter)
        raise_flags(list);
}

template <int CAPACITY>
static void launch(gpu *g, const segment *segments, int count, size_t item_bytes, bool copies,
                   flag_signal signal) {
    segment_list<CAPACITY> list;
    list.count = count;
    list.item_bytes = item_bytes;
    list.signal = signal;
    list.finished_blocks = g->finished_blocks;
    size_t tiles = 0;
    bool scatters = false;
    for (int i = 0; i < count; i++) {
        const segment &s = list.segments[i] = segments[i];
        size_t unit = unit_bytes_of(s, item_bytes);
        list.unit_bytes[i] = (unsigned char)unit;
        scatters |= s.places != NULL;
        tiles += copies ? (s.bytes + unit * TILE_UNITS - 1) / (unit * TILE_UNITS) : 0;
        list.tile_ends[i] = (unsigned)tiles;
    }
    if (!tiles && !signal.value && !signal.counter)
        return;
    launch_on_main(g, "the launch of move_segments",
                   scatters ? move_segments<CAPACITY, true> : move_segments<CAPACITY, false>,
                   (unsigned)GREATER(tiles, 1), list);
}

/* Each launch has a counter of its own. */
static void launch_all(gpu *g, const segment *segments, int count, size_t item_bytes, bool copies,
                       flag_signal signal) {
    for (int done = 0; done < count; done += LONG_LIST, signal.counter += signal.counter != NULL) {
        int listed = LESSER(count - done, (int)LONG_LIST);
        (listed <= SHORT_LIST ? launch<SHORT_LIST> : launch<LONG_LIST>)(g, segments + done, listed,
                                                                        item_bytes, copies, signal);
    }
}

void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes) {
    launch_all(g, segments, count, item_bytes, true, {});
}

void load_move_kernels(gpu *g) {
    load_kernels(g, move_segments<SHORT_LIST, false>, move_segments<SHORT_LIST, true>,
                 move_segments<LONG_LIST, false>, move_segments<LONG_LIST, true>);
}

static bool is_fused(const segment *segments, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += segments[i].bytes;
    return bytes <= FUSED_BYTES;
}

void gpu_move_and_signal(gpu *g, const segment *segments, int count, size_t item_bytes,
                         uint64_t signal) {
    bool fused = is_fused(segments, count);
    if (!fused)
        gpu_move(g, segments, count, item_bytes);
    launch_all(g, segments, count, item_bytes, fused, {signal});
}

struct gpu_recording {
    cudaGraphExec_t graph;
    uint64_t *signals;
};

gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count, uint64_t first_signal,
                               uint64_t step) {
    cudaStream_t stream = g->streams[GPU_MAIN];
    gpu_recording *recording = (gpu_recording *)calloc(1, sizeof *recording);
    if (!require(g, recording ? cudaSuccess : cudaErrorMemoryAllocation, "gpu_record_move"))
        return NULL;
    size_t launches = (size_t)count / LONG_LIST + 1;
    REQUIRED(g, cudaMalloc(&recording->signals, launches * sizeof first_signal));
    for (size_t i = 0; i < launches; i++)
        gpu_copy(g, GPU_MAIN, recording->signals + i, &first_signal, sizeof first_signal);
    gpu_finish(g, GPU_MAIN);
    bool fused = is_fused(segments, count);

    cudaGraph_t graph = NULL;
    REQUIRED(g, cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    for (int i = 0; !fused && i < count; i++)
        gpu_copy(g, GPU_MAIN, segments[i].to, segments[i].from, segments[i].bytes);
    launch_all(g, segments, count, 1, fused, {0, recording->signals, step});
    REQUIRED(g, cudaStreamEndCapture(stream, &graph));
    REQUIRED(g, cudaGraphInstantiateWithFlags(&recording->graph, graph, 0));
    REQUIRED(g, cudaGraphDestroy(graph));
    return recording;
}

void gpu_replay(gpu *g, gpu_recording *recording) {
    REQUIRED(g, cudaGraphLaunch(recording->graph, g->streams[GPU_MAIN]));
}

void gpu_forget(gpu *g, gpu_recording *recording) {
    if (!recording)
        return;
    REQUIRED(g, cudaGraphExecDestroy(recording->graph));
    REQUIRED(g, cudaFree(recording->signals));
    free(recording);
}
