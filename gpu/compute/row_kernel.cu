/* A value for each row of a CSR. A group of threads takes a tile of equally many arcs, whatever
 * rows they belong to, so no degree upsets the balance. It reads them into shared memory in one
 * coalesced sweep; a thread then reduces each short row, and a warp each long one. A row that runs
 * on into further tiles is completed by a second kernel, which keeps the order of additions fixed.
 *
 * Where a vector is read, one block on each processor walks a run of tiles, so that the entries
 * which neighbouring rows share stay in its cache. Elsewhere a block for each tile is faster. */
#include <math.h>

#include "gpu/compute/state.cuh"

enum { GROUPS = 4, SHORT_ROW_ARCS = 32, PAIRS = TILE_ARCS / BLOCK_THREADS / 2, CARRY = -1 };

/* For the most used entries of an ordered vector. More would leave the first-level cache too small
 * for the reads in flight. */
enum { HOT_BYTES = 128 << 10 };

struct tile_part {
    int row; /* counted from the tile's first; CARRY is the one before */
    short first, end;
};

template <row_operation KIND> __device__ double combine(double a, double b) {
    return KIND == ROW_MAX ? (a > b ? a : b) : a + b;
}

template <row_operation KIND> __device__ double neutral() {
    return KIND == ROW_MAX ? -INFINITY : 0;
}

template <row_operation KIND> __device__ double reduce_warp(double value) {
    for (int distance = WARP_THREADS / 2; distance; distance /= 2)
        value = combine<KIND>(value, __shfl_down_sync(~0U, value, distance));
    return value;
}

/* Arcs are read once, so they must not push the vector out of the caches. */
template <class T> __device__ T read_once(const T *address) {
    return __ldcs(address);
}

template <row_operation KIND> __device__ double entry(const void *x, uint32_t column) {
    return KIND == ROW_GATHER_SINGLE ? __ldg((const float *)x + column)
                                     : __ldg((const double *)x + column);
}

struct tile_arcs {
    double2 weights[PAIRS];
    uint2 columns[PAIRS];
};

/* What a group of BLOCK_THREADS threads shares. */
struct __align__(16) tile_memory {
    double terms[TILE_ARCS];
    tile_part long_parts[TILE_ARCS / SHORT_ROW_ARCS];
    int long_count;
};

template <row_operation KIND>
__device__ void read_arcs(const row_arrays &r, int64_t tile, tile_arcs &mine) {
    for (int i = 0; i < PAIRS; i++) {
        int64_t pair = tile * (TILE_ARCS / 2) + i * BLOCK_THREADS + threadIdx.x;
        if (row_reads_vector(KIND))
            mine.columns[i] = read_once((const uint2 *)r.columns + pair);
        mine.weights[i] =
            row_reads_weights(KIND) ? read_once((const double2 *)r.weights + pair) : double2{1, 1};
    }
}

__device__ tile_part part_of(const row_arrays &r, int64_t tile, int64_t first_row, int row) {
    int64_t first = row == CARRY ? 0 : read_once(&r.offsets[first_row + row]) - tile * TILE_ARCS,
            end = read_once(&r.offsets[first_row + row + 1]) - tile * TILE_ARCS;
    return {row, (short)first, (short)LESSER(end, (int64_t)TILE_ARCS)};
}

__device__ void store(const row_arrays &r, int64_t tile, int64_t first_row, int row, double value) {
    *(row == CARRY ? &r.carries[tile] : row_result(&r, first_row + row)) = value;
}

template <row_operation KIND> constexpr bool WALKS = KIND != ROW_ADD &&KIND != ROW_MAX;

template <row_operation KIND> __device__ void meet_group() {
    if (WALKS<KIND>)
        asm volatile("bar.sync %0, %1;"
                     :
                     : "r"(threadIdx.y + 1), "n"((int)BLOCK_THREADS)
                     : "memory");
    else
        __syncthreads();
}

/* `part` is this thread's first, read early so that it has arrived by now. */
template <row_operation KIND>
__device__ void reduce_tile(const row_arrays &r, int64_t tile, int64_t first_row, int rows,
                            tile_part part, tile_memory &m) {
    for (int row = (int)threadIdx.x + CARRY; row < rows;) {
        if (part.end - part.first > SHORT_ROW_ARCS) {
            m.long_parts[atomicAdd(&m.long_count, 1)] = part;
        } else {
            double value = part.first < part.end ? m.terms[part.first] : 0;
            for (int arc = part.first + 1; arc < part.end; arc++)
                value = combine<KIND>(value, m.terms[arc]);
            store(r, tile, first_row, row, value);
        }
        if ((row += BLOCK_THREADS) < rows)
            part = part_of(r, tile, first_row, row);
    }
    meet_group<KIND>();
    for (int i = threadIdx.x / WARP_THREADS; i < m.long_count; i += BLOCK_THREADS / WARP_THREADS) {
        part = m.long_parts[i];
        double value = neutral<KIND>();
        for (int arc = part.first + threadIdx.x % WARP_THREADS; arc < part.end; arc += WARP_THREADS)
            value = combine<KIND>(value, m.terms[arc]);
        value = reduce_warp<KIND>(value);
        if (threadIdx.x % WARP_THREADS == 0)
            store(r, tile, first_row, part.row, value);
    }
}

/* The first `held` entries of x are kept in shared memory. */
template <row_operation KIND>
__global__ void __launch_bounds__((WALKS<KIND> ? GROUPS : 1) * BLOCK_THREADS)
    run_rows(row_arrays r, uint32_t held) {
    extern __shared__ tile_memory of_group[];
    const unsigned group = WALKS<KIND> ? threadIdx.y : 0, groups = WALKS<KIND> ? blockDim.y : 1;
    tile_memory &m = of_group[group];
    double *hot = (double *)(of_group + groups);
    if (WALKS<KIND>) {
        for (uint32_t i = group * BLOCK_THREADS + threadIdx.x; i < held;
             i += groups * BLOCK_THREADS)
            hot[i] = entry<KIND>(r.x, i);
        __syncthreads();
    }
    const auto times_x = [&](double weight, uint32_t column) {
        return row_reads_vector(KIND)
                   ? weight * (column < held ? hot[column] : entry<KIND>(r.x, column))
                   : weight;
    };

    const auto first_tile = [&](int64_t block) {
        return WALKS<KIND> ? row_tiles(r.arcs) * block / gridDim.x : block;
    };
    const int64_t end = first_tile((int64_t)blockIdx.x + 1);
    int64_t tile = first_tile(blockIdx.x) + group;
    tile_arcs mine = {};
    uint2 span = {};
    const auto read_tile = [&](int64_t next) {
        if (next < end) {
            span = {r.tile_rows[next], r.tile_rows[next + 1]};
            read_arcs<KIND>(r, next, mine);
        }
    };
    for (read_tile(tile); tile < end; tile += groups) {
        const int64_t first_row = span.x;
        const int rows = (int)(span.y - span.x), row = (int)threadIdx.x + CARRY;
        double2 terms[PAIRS];
        const tile_part part = row < rows ? part_of(r, tile, first_row, row) : tile_part{};
        for (int i = 0; i < PAIRS; i++)
            terms[i] = {times_x(mine.weights[i].x, mine.columns[i].x),
                        times_x(mine.weights[i].y, mine.columns[i].y)};
        if (WALKS<KIND>)
            meet_group<KIND>();
        for (int i = 0; i < PAIRS; i++)
            ((double2 *)m.terms)[i * BLOCK_THREADS + threadIdx.x] = terms[i];
        if (threadIdx.x == 0)
            m.long_count = 0;
        read_tile(tile + groups);
        meet_group<KIND>();
        reduce_tile<KIND>(r, tile, first_row, rows, part, m);
    }
}

/* Each tile completes the last row that begins in it. */
template <row_operation KIND> __global__ void add_carries(row_arrays r) {
    const int64_t tile = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (tile >= row_tiles(r.arcs) || r.tile_rows[tile] == r.tile_rows[tile + 1])
        return;
    const int64_t row = r.tile_rows[tile + 1] - 1, end = r.offsets[row + 1];
    double value = *row_result(&r, row);
    for (int64_t next = tile + 1; next * TILE_ARCS < end; next++)
        value = combine<KIND>(value, r.carries[next]);
    *row_result(&r, row) = value;
}

template <row_operation KIND> __global__ void order_vector(row_arrays r) {
    const int64_t i = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < r.ordered)
        vector_set(r.ordered_x, i, KIND == ROW_GATHER_SINGLE, entry<KIND>(r.x, r.order[i]));
}

__global__ void copy_weights(row_arrays r) {
    tile_arcs mine;
    read_arcs<ROW_COPY>(r, blockIdx.x, mine);
    for (int i = 0; i < PAIRS; i++)
        ((double2 *)(r.y + (int64_t)blockIdx.x * TILE_ARCS))[i * BLOCK_THREADS + threadIdx.x] =
            mine.weights[i];
}

template <row_operation KIND> static void launch(gpu *g, row_arrays r) {
    cudaStream_t stream = g->streams[GPU_WORK];
    size_t groups =
               LESSER((size_t)(WALKS<KIND> ? GROUPS : 1), g->shared_bytes / sizeof(tile_memory)),
           tile_bytes = groups * sizeof(tile_memory);
    size_t held =
        r.order ? LESSER((size_t)r.ordered,
                         LESSER(g->shared_bytes - tile_bytes, (size_t)HOT_BYTES) / sizeof(double))
                : 0;
    size_t bytes = tile_bytes + held * sizeof(double);
    /* The most, since a graph may hold launches of several sizes. */
    REQUIRED(g, cudaFuncSetAttribute(run_rows<KIND>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     (int)g->shared_bytes));
    if (r.order) {
        order_vector<KIND><<<blocks_for(r.ordered), BLOCK_THREADS, 0, stream>>>(r);
        r.x = r.ordered_x;
    }
    int64_t blocks = (row_tiles(r.arcs) + (int64_t)groups - 1) / (int64_t)groups;
    run_rows<KIND>
        <<<(unsigned)(WALKS<KIND> ? LESSER(blocks, GREATER(g->processors - r.spare_processors, 1))
                                  : blocks),
           dim3(BLOCK_THREADS, (unsigned)groups), bytes, stream>>>(r, (uint32_t)held);
    add_carries<KIND><<<blocks_for(row_tiles(r.arcs)), BLOCK_THREADS, 0, stream>>>(r);
}

void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows) {
    void (*const launchers[])(gpu *, row_arrays) = {launch<ROW_ADD>, launch<ROW_MAX>,
                                                    launch<ROW_SPMV>, launch<ROW_GATHER>,
                                                    launch<ROW_GATHER_SINGLE>};
    if (!rows->rows)
        return;
    if (kind == ROW_COPY)
        copy_weights<<<(unsigned)row_tiles(rows->arcs), BLOCK_THREADS, 0, g->streams[GPU_WORK]>>>(
            *rows);
    else
        launchers[kind](g, *rows);
    require(g, cudaGetLastError(), "the launch of run_rows");
}
