/* How a block or a warp copies its part of a segment. */
#pragma once

#include "gpu/state.cuh"

enum { UNITS_PER_THREAD = 4, TILE_UNITS = UNITS_PER_THREAD * BLOCK_THREADS };

/* The widest access that a segment's alignment allows. */
inline __host__ __device__ unsigned unit_bytes_of(const segment &s, size_t item_bytes) {
    const uintptr_t alignment =
        (uintptr_t)s.to | (uintptr_t)s.from | (s.items || s.places ? item_bytes : 0);
    return alignment % 16 == 0 ? 16 : alignment % 8 == 0 ? 8 : alignment % 4 == 0 ? 4 : 1;
}

/* A tile is UNITS units for each of THREADS threads. */
template <typename unit, bool SCATTERS, int THREADS = BLOCK_THREADS, int UNITS = UNITS_PER_THREAD>
__device__ void move_tile(const segment &s, size_t item_bytes, size_t tile) {
    const unit *from = (const unit *)s.from;
    unit *to = (unit *)s.to;
    const size_t units = s.bytes / sizeof(unit),
                 first = tile * THREADS * UNITS + threadIdx.x % THREADS;
    const size_t item_units = item_bytes / sizeof(unit);
    /* All loads are issued before any store, to keep enough of them in flight. */
    const auto unit_at = [&](const uint32_t *list, size_t i) {
        return !list || i >= units ? i
               : item_units == 1   ? list[i]
                                   : list[i / item_units] * item_units + i % item_units;
    };
    size_t sources[UNITS];
    unit held[UNITS];
#pragma unroll
    for (int k = 0; k < UNITS; k++)
        sources[k] = unit_at(s.items, first + k * THREADS);
#pragma unroll
    for (int k = 0; k < UNITS; k++)
        if (first + k * THREADS < units)
            held[k] = from[sources[k]];
#pragma unroll
    for (int k = 0; k < UNITS; k++)
        if (first + k * THREADS < units)
            to[unit_at(SCATTERS ? s.places : NULL, first + k * THREADS)] = held[k];
    size_t tail = units * sizeof(unit) + threadIdx.x % THREADS;
    if (tile == units / (THREADS * UNITS) && tail < s.bytes)
        s.to[tail] = s.from[tail];
}

/* The usual case, in few enough registers to have more loads in flight: all of a lane's units lie
 * within the segment, each is a whole item, and they land in a row. `first` is the lane's first. */
template <typename unit, int UNITS> __device__ void gather_units(const segment &s, size_t first) {
    const unit *from = (const unit *)s.from;
    unit *to = (unit *)s.to + first;
    __builtin_assume(__isGlobal(from));
    __builtin_assume(__isGlobal(to));
    unit held[UNITS];
    if (const uint32_t *items = s.items) {
        uint32_t sources[UNITS];
        /* The list is read once, and should not push the values out of the cache. */
#pragma unroll
        for (int k = 0; k < UNITS; k++)
            sources[k] = __ldcs(items + first + k * WARP_THREADS);
#pragma unroll
        for (int k = 0; k < UNITS; k++)
            held[k] = from[sources[k]];
    } else {
#pragma unroll
        for (int k = 0; k < UNITS; k++)
            held[k] = from[first + k * WARP_THREADS];
    }
#pragma unroll
    for (int k = 0; k < UNITS; k++)
        to[k * WARP_THREADS] = held[k];
}

/* One warp copies a tile of BYTES. */
template <typename unit, size_t BYTES>
__device__ void move_warps_tile(const segment &s, size_t item_bytes, size_t tile) {
    constexpr size_t LANE_UNITS = BYTES / sizeof(unit) / WARP_THREADS, MANY = LESSER(LANE_UNITS, 8),
                     FEW = 2;
    if (sizeof(unit) > 1 && (tile + 1) * BYTES <= s.bytes && !s.places &&
        (!s.items || item_bytes == sizeof(unit))) {
#pragma unroll 1
        for (size_t k = 0; k < LANE_UNITS; k += MANY)
            gather_units<unit, MANY>(s, (tile * LANE_UNITS + k) * WARP_THREADS +
                                            threadIdx.x % WARP_THREADS);
    } else if (tile * BYTES < s.bytes) {
#pragma unroll 1
        for (size_t k = 0; k < LANE_UNITS; k += FEW)
            move_tile<unit, true, WARP_THREADS, FEW>(s, item_bytes, (tile * LANE_UNITS + k) / FEW);
    }
}

/* Calls `move` with a value of the type that has that many bytes. */
template <class Move> __device__ void with_unit(unsigned unit_bytes, Move move) {
    if (unit_bytes == 16)
        move(uint4{});
    else if (unit_bytes == 8)
        move(uint64_t{});
    else if (unit_bytes == 4)
        move(uint32_t{});
    else
        move(char{});
}
