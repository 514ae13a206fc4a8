/* A value for each row of a CSR. A few threads share a short row; a whole block takes a long one.
 */
#include <math.h>

#include "gpu/state.cuh"

enum { ROW_THREADS = 8, BLOCK_ROWS = BLOCK_THREADS / ROW_THREADS, LONG_ROW_ARCS = 512 };

template <sweep_kind KIND> __device__ double combine(double a, double b) {
    return KIND == SWEEP_MAX ? fmax(a, b) : a + b;
}

/* The result is in the first thread of each `width` in a warp. */
template <sweep_kind KIND>
__device__ double reduce_arcs(const sweep_rows &r, int64_t arc, int64_t end, int stride,
                              int width) {
    double value = KIND == SWEEP_MAX ? -INFINITY : 0;
    for (; arc < end; arc += stride)
        value = combine<KIND>(value, KIND == SWEEP_SPMV ? r.weights[arc] * r.x[r.columns[arc]]
                                                        : r.weights[arc]);
    for (int distance = width / 2; distance; distance /= 2)
        value = combine<KIND>(value, __shfl_down_sync(~0U, value, distance, width));
    return value;
}

template <sweep_kind KIND> __global__ void sweep(sweep_rows r) {
    __shared__ double warp_values[BLOCK_THREADS / WARP_THREADS];
    const int64_t first_row = (int64_t)blockIdx.x * BLOCK_ROWS,
                  row = first_row + threadIdx.x / ROW_THREADS;
    const int64_t start = row < r.rows ? r.offsets[row] : 0,
                  end = row < r.rows ? r.offsets[row + 1] : 0;
    const bool is_long = end - start > LONG_ROW_ARCS;
    double value = reduce_arcs<KIND>(r, start + threadIdx.x % ROW_THREADS, is_long ? start : end,
                                     ROW_THREADS, ROW_THREADS);
    if (row < r.rows && !is_long && threadIdx.x % ROW_THREADS == 0)
        r.y[row] = end > start ? value : 0;
    if (!__syncthreads_or(is_long))
        return;
    for (int64_t other = first_row; other < first_row + BLOCK_ROWS && other < r.rows; other++) {
        if (r.offsets[other + 1] - r.offsets[other] <= LONG_ROW_ARCS)
            continue;
        value = reduce_arcs<KIND>(r, r.offsets[other] + threadIdx.x, r.offsets[other + 1],
                                  BLOCK_THREADS, WARP_THREADS);
        if (threadIdx.x % WARP_THREADS == 0)
            warp_values[threadIdx.x / WARP_THREADS] = value;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int warp = 1; warp < BLOCK_THREADS / WARP_THREADS; warp++)
                value = combine<KIND>(value, warp_values[warp]);
            r.y[other] = value;
        }
        __syncthreads();
    }
}

void gpu_sweep(gpu *g, sweep_kind kind, const sweep_rows *rows) {
    if (!rows->rows)
        return;
    auto kernel = kind == SWEEP_ADD   ? sweep<SWEEP_ADD>
                  : kind == SWEEP_MAX ? sweep<SWEEP_MAX>
                                      : sweep<SWEEP_SPMV>;
    kernel<<<(unsigned)((rows->rows + BLOCK_ROWS - 1) / BLOCK_ROWS), BLOCK_THREADS, 0,
             g->streams[GPU_WORK]>>>(*rows);
    require(g, cudaGetLastError(), "the launch of sweep");
}
