/* A value for each row of a CSR. Each block takes a tile of equally many arcs, whatever rows they
 * belong to, so no degree upsets the balance. It reads them into shared memory in one coalesced
 * sweep; a thread then reduces each short row, and a warp each long one. A row that runs on into
 * further tiles is completed by a second kernel, which keeps the order of additions fixed. */
#include <math.h>

#include "gpu/state.cuh"

enum { SHORT_ROW_ARCS = 32, PAIRS = TILE_ARCS / BLOCK_THREADS / 2, CARRY = -1 };

struct tile_part {
    int row; /* counted from the tile's first; CARRY is the one before */
    short first, end;
};

template <sweep_kind KIND> __device__ double combine(double a, double b) {
    return KIND == SWEEP_MAX ? (a > b ? a : b) : a + b;
}

template <sweep_kind KIND> __device__ double neutral() {
    return KIND == SWEEP_MAX ? -INFINITY : 0;
}

template <sweep_kind KIND> __device__ double reduce_warp(double value) {
    for (int distance = WARP_THREADS / 2; distance; distance /= 2)
        value = combine<KIND>(value, __shfl_down_sync(~0U, value, distance));
    return value;
}

/* Arcs are read once, so they must not push the vector out of the caches. */
template <class T> __device__ T read_once(const T *address) {
    return __ldcs(address);
}

template <sweep_kind KIND> __device__ double entry(const void *x, uint32_t column) {
    return KIND == SWEEP_GATHER_SINGLE ? __ldg((const float *)x + column)
                                       : __ldg((const double *)x + column);
}

template <sweep_kind KIND>
__device__ void read_terms(const sweep_rows &r, int64_t first_arc, double2 terms[PAIRS]) {
    uint2 columns[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        int64_t pair = first_arc / 2 + i * BLOCK_THREADS + threadIdx.x;
        if (sweep_reads_vector(KIND))
            columns[i] = read_once((const uint2 *)r.columns + pair);
        terms[i] = sweep_reads_weights(KIND) ? read_once((const double2 *)r.weights + pair)
                                             : double2{1, 1};
    }
    for (int i = 0; sweep_reads_vector(KIND) && i < PAIRS; i++) {
        terms[i].x *= entry<KIND>(r.x, columns[i].x);
        terms[i].y *= entry<KIND>(r.x, columns[i].y);
    }
}

__device__ tile_part part_of(const sweep_rows &r, int64_t first_arc, int64_t first_row, int row) {
    int64_t first = row == CARRY ? 0 : r.offsets[first_row + row] - first_arc,
            end = r.offsets[first_row + row + 1] - first_arc;
    return {row, (short)first, (short)LESSER(end, (int64_t)TILE_ARCS)};
}

__device__ void store(const sweep_rows &r, int64_t first_row, int row, double value) {
    *(row == CARRY ? &r.carries[blockIdx.x] : &r.y[first_row + row]) = value;
}

template <sweep_kind KIND> __global__ void __launch_bounds__(BLOCK_THREADS) sweep(sweep_rows r) {
    __shared__ __align__(16) double terms[TILE_ARCS];
    __shared__ tile_part long_parts[TILE_ARCS / SHORT_ROW_ARCS];
    __shared__ int long_count;
    const int64_t first_arc = (int64_t)blockIdx.x * TILE_ARCS, first_row = r.tile_rows[blockIdx.x];
    const int rows = (int)(r.tile_rows[blockIdx.x + 1] - first_row);
    double2 mine[PAIRS];
    read_terms<KIND>(r, first_arc, mine);
    int row = (int)threadIdx.x + CARRY;
    tile_part part = row < rows ? part_of(r, first_arc, first_row, row) : tile_part{};
    for (int i = 0; i < PAIRS; i++)
        ((double2 *)terms)[i * BLOCK_THREADS + threadIdx.x] = mine[i];
    if (threadIdx.x == 0)
        long_count = 0;
    __syncthreads();

    while (row < rows) {
        if (part.end - part.first > SHORT_ROW_ARCS) {
            long_parts[atomicAdd(&long_count, 1)] = part;
        } else {
            double value = part.first < part.end ? terms[part.first] : 0;
            for (int arc = part.first + 1; arc < part.end; arc++)
                value = combine<KIND>(value, terms[arc]);
            store(r, first_row, row, value);
        }
        if ((row += BLOCK_THREADS) < rows)
            part = part_of(r, first_arc, first_row, row);
    }
    __syncthreads();

    for (int i = threadIdx.x / WARP_THREADS; i < long_count; i += BLOCK_THREADS / WARP_THREADS) {
        part = long_parts[i];
        double value = neutral<KIND>();
        for (int arc = part.first + threadIdx.x % WARP_THREADS; arc < part.end; arc += WARP_THREADS)
            value = combine<KIND>(value, terms[arc]);
        value = reduce_warp<KIND>(value);
        if (threadIdx.x % WARP_THREADS == 0)
            store(r, first_row, part.row, value);
    }
}

/* Each tile completes the last row that begins in it. */
template <sweep_kind KIND> __global__ void add_carries(sweep_rows r) {
    const int64_t tile = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (tile >= sweep_tiles(r.arcs) || r.tile_rows[tile] == r.tile_rows[tile + 1])
        return;
    const int64_t row = r.tile_rows[tile + 1] - 1, end = r.offsets[row + 1];
    double value = r.y[row];
    for (int64_t next = tile + 1; next * TILE_ARCS < end; next++)
        value = combine<KIND>(value, r.carries[next]);
    r.y[row] = value;
}

template <sweep_kind KIND> __global__ void order_vector(sweep_rows r) {
    const int64_t i = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < r.ordered)
        vector_set(r.ordered_x, i, KIND == SWEEP_GATHER_SINGLE, entry<KIND>(r.x, r.order[i]));
}

__global__ void copy_weights(sweep_rows r) {
    const int64_t first_arc = (int64_t)blockIdx.x * TILE_ARCS;
    double2 mine[PAIRS];
    read_terms<SWEEP_COPY>(r, first_arc, mine);
    for (int i = 0; i < PAIRS; i++)
        ((double2 *)(r.y + first_arc))[i * BLOCK_THREADS + threadIdx.x] = mine[i];
}

static unsigned blocks_for(int64_t threads) {
    return (unsigned)((threads + BLOCK_THREADS - 1) / BLOCK_THREADS);
}

template <sweep_kind KIND> static void launch(sweep_rows r, cudaStream_t stream) {
    if (r.order) {
        order_vector<KIND><<<blocks_for(r.ordered), BLOCK_THREADS, 0, stream>>>(r);
        r.x = r.ordered_x;
    }
    sweep<KIND><<<(unsigned)sweep_tiles(r.arcs), BLOCK_THREADS, 0, stream>>>(r);
    add_carries<KIND><<<blocks_for(sweep_tiles(r.arcs)), BLOCK_THREADS, 0, stream>>>(r);
}

void gpu_sweep(gpu *g, sweep_kind kind, const sweep_rows *rows) {
    void (*const launchers[])(sweep_rows, cudaStream_t) = {launch<SWEEP_ADD>, launch<SWEEP_MAX>,
                                                           launch<SWEEP_SPMV>, launch<SWEEP_GATHER>,
                                                           launch<SWEEP_GATHER_SINGLE>};
    if (!rows->rows)
        return;
    if (kind == SWEEP_COPY)
        copy_weights<<<(unsigned)sweep_tiles(rows->arcs), BLOCK_THREADS, 0, g->streams[GPU_WORK]>>>(
            *rows);
    else
        launchers[kind](*rows, g->streams[GPU_WORK]);
    require(g, cudaGetLastError(), "the launch of sweep");
}

__global__ void update_scores(score_update u, score_totals *all) {
    score_totals mine = {0, 0};
    for (int64_t row = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x; row < u.rows;
         row += (int64_t)gridDim.x * BLOCK_THREADS)
        update_score(&u, row, &mine);
    mine = {reduce_warp<SWEEP_ADD>(mine.change), reduce_warp<SWEEP_ADD>(mine.sunk)};
    if (threadIdx.x % WARP_THREADS == 0) {
        atomicAdd(&all->change, mine.change);
        atomicAdd(&all->sunk, mine.sunk);
    }
}

score_totals gpu_update_scores(gpu *g, const score_update *update) {
    score_totals totals, *on_device = &g->scratch->totals;
    cudaStream_t stream = g->streams[GPU_WORK];
    REQUIRED(g, cudaMemsetAsync(on_device, 0, sizeof totals, stream));
    update_scores<<<grid_for(g, blocks_for(update->rows)), BLOCK_THREADS, 0, stream>>>(*update,
                                                                                       on_device);
    require(g, cudaGetLastError(), "the launch of update_scores");
    gpu_copy(g, GPU_WORK, &totals, on_device, sizeof totals);
    gpu_finish(g, GPU_WORK);
    return totals;
}
