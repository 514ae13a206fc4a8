/* One kernel copies, packs or unpacks for all neighbours, and can tell their hosts when it is
 * done. It never waits for another rank, so ranks that share a card cannot deadlock. */
#include "gpu/state.cuh"

enum { UNITS_PER_THREAD = 4, TILE_UNITS = UNITS_PER_THREAD * BLOCK_THREADS };

/* Kernel arguments are limited to 4 KiB, and a short list launches sooner. */
enum { SHORT_LIST = 8, LONG_LIST = 80 };

template <int CAPACITY> struct segment_list {
    segment segments[CAPACITY];
    unsigned tile_ends[CAPACITY];
    unsigned char unit_bytes[CAPACITY]; /* the widest access that a segment's alignment allows */
    int count;
    size_t item_bytes;
    uint64_t signal;
    unsigned *finished_blocks;
};

template <typename unit>
__device__ void move_tile(const segment &s, size_t item_bytes, size_t tile) {
    const unit *from = (const unit *)s.from;
    unit *to = (unit *)s.to;
    const size_t units = s.bytes / sizeof(unit), first = tile * TILE_UNITS + threadIdx.x;
    const size_t item_units = item_bytes / sizeof(unit);
    /* All loads are issued before any store, to keep enough of them in flight. */
    size_t sources[UNITS_PER_THREAD];
    unit held[UNITS_PER_THREAD];
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++) {
        size_t i = sources[k] = first + k * BLOCK_THREADS;
        if (s.items && i < units)
            sources[k] = item_units == 1 ? s.items[i]
                                         : s.items[i / item_units] * item_units + i % item_units;
    }
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++)
        if (first + k * BLOCK_THREADS < units)
            held[k] = from[sources[k]];
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++)
        if (first + k * BLOCK_THREADS < units)
            to[first + k * BLOCK_THREADS] = held[k];
    size_t tail = units * sizeof(unit) + threadIdx.x;
    if (tile == 0 && tail < s.bytes)
        s.to[tail] = s.from[tail];
}

/* The last block to finish has seen every other block's fence, so its own publishes all. */
template <int CAPACITY> __device__ void raise_flags(const segment_list<CAPACITY> &list) {
    __syncthreads();
    if (threadIdx.x)
        return;
    if (gridDim.x > 1) {
        __threadfence();
        if (atomicInc(list.finished_blocks, gridDim.x - 1) != gridDim.x - 1)
            return;
    }
    __threadfence_system();
    for (int i = 0; i < list.count; i++)
        if (list.segments[i].flag)
            *(volatile uint64_t *)list.segments[i].flag = list.signal;
}

template <int CAPACITY>
__global__ void __launch_bounds__(BLOCK_THREADS)
    move_segments(const __grid_constant__ segment_list<CAPACITY> list) {
    int i = 0;
    for (unsigned tile = blockIdx.x; tile < list.tile_ends[list.count - 1]; tile += gridDim.x) {
        while (tile >= list.tile_ends[i])
            i++;
        size_t own_tile = tile - (i ? list.tile_ends[i - 1] : 0);
        if (list.unit_bytes[i] == 16)
            move_tile<uint4>(list.segments[i], list.item_bytes, own_tile);
        else if (list.unit_bytes[i] == 8)
            move_tile<uint64_t>(list.segments[i], list.item_bytes, own_tile);
        else if (list.unit_bytes[i] == 4)
            move_tile<uint32_t>(list.segments[i], list.item_bytes, own_tile);
        else
            move_tile<char>(list.segments[i], list.item_bytes, own_tile);
    }
    if (list.signal)
        raise_flags(list);
}

template <int CAPACITY>
static void launch(gpu *g, const segment *segments, int count, size_t item_bytes, uint64_t signal) {
    segment_list<CAPACITY> list;
    list.count = count;
    list.item_bytes = item_bytes;
    list.signal = signal;
    list.finished_blocks = &g->scratch->finished_blocks;
    size_t tiles = 0;
    for (int i = 0; i < count; i++) {
        const segment &s = list.segments[i] = segments[i];
        uintptr_t alignment = (uintptr_t)s.to | (uintptr_t)s.from | (s.items ? item_bytes : 0);
        size_t unit = alignment % 16 == 0  ? 16
                      : alignment % 8 == 0 ? 8
                      : alignment % 4 == 0 ? 4
                                           : 1;
        list.unit_bytes[i] = (unsigned char)unit;
        tiles += (s.bytes + unit * TILE_UNITS - 1) / (unit * TILE_UNITS);
        list.tile_ends[i] = (unsigned)tiles;
    }
    if (!tiles && !signal)
        return;
    move_segments<<<grid_for(g, tiles), BLOCK_THREADS, 0, g->streams[GPU_MAIN]>>>(list);
    require(g, cudaGetLastError(), "the launch of move_segments");
}

void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes, uint64_t signal) {
    for (int done = 0; done < count; done += LONG_LIST) {
        int left = count - done;
        if (left <= SHORT_LIST)
            launch<SHORT_LIST>(g, segments + done, left, item_bytes, signal);
        else
            launch<LONG_LIST>(g, segments + done, LESSER(left, (int)LONG_LIST), item_bytes, signal);
    }
}
