/* How a block copies its part of a segment. */
#pragma once

#include "gpu/state.cuh"

enum { UNITS_PER_THREAD = 4, TILE_UNITS = UNITS_PER_THREAD * BLOCK_THREADS };

/* The widest access that a segment's alignment allows. */
inline __host__ __device__ unsigned unit_bytes_of(const segment &s, size_t item_bytes) {
    const uintptr_t alignment =
        (uintptr_t)s.to | (uintptr_t)s.from | (s.items || s.places ? item_bytes : 0);
    return alignment % 16 == 0 ? 16 : alignment % 8 == 0 ? 8 : alignment % 4 == 0 ? 4 : 1;
}

/* A tile is TILE_UNITS units. */
template <typename unit, bool SCATTERS>
__device__ void move_tile(const segment &s, size_t item_bytes, size_t tile) {
    const unit *from = (const unit *)s.from;
    unit *to = (unit *)s.to;
    const size_t units = s.bytes / sizeof(unit), first = tile * TILE_UNITS + threadIdx.x;
    const size_t item_units = item_bytes / sizeof(unit);
    /* All loads are issued before any store, to keep enough of them in flight. */
    const auto unit_at = [&](const uint32_t *list, size_t i) {
        return !list || i >= units ? i
               : item_units == 1   ? list[i]
                                   : list[i / item_units] * item_units + i % item_units;
    };
    size_t sources[UNITS_PER_THREAD];
    unit held[UNITS_PER_THREAD];
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++)
        sources[k] = unit_at(s.items, first + k * BLOCK_THREADS);
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++)
        if (first + k * BLOCK_THREADS < units)
            held[k] = from[sources[k]];
#pragma unroll
    for (int k = 0; k < UNITS_PER_THREAD; k++)
        if (first + k * BLOCK_THREADS < units)
            to[unit_at(SCATTERS ? s.places : NULL, first + k * BLOCK_THREADS)] = held[k];
    size_t tail = units * sizeof(unit) + threadIdx.x;
    if (tile == 0 && tail < s.bytes)
        s.to[tail] = s.from[tail];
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
