/* PageRank's update of its scores. The last block to finish publishes the totals, so that a sweep
 * needs no copy and no help from the host. */
#include "gpu/compute/state.cuh"

static __device__ void add_to(double *sum, double value) {
    for (int distance = WARP_THREADS / 2; distance; distance /= 2)
        value += __shfl_down_sync(~0U, value, distance);
    if (threadIdx.x % WARP_THREADS == 0)
        atomicAdd(sum, value);
}

static __device__ double take(double *sum) {
    return __longlong_as_double((long long)atomicExch((unsigned long long *)sum, 0));
}

__global__ void update_scores(score_update u, compute_scratch *scratch) {
    __shared__ score_totals of_block;
    score_totals mine = {0, 0};
    if (u.others && !score_update_prepare(&u))
        return;
    if (threadIdx.x == 0)
        of_block = mine;
    __syncthreads();
    for (int64_t row = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x; row < u.rows;
         row += (int64_t)gridDim.x * BLOCK_THREADS)
        update_score(&u, row, &mine);
    add_to(&of_block.change, mine.change);
    add_to(&of_block.sunk, mine.sunk);
    __syncthreads();
    if (threadIdx.x)
        return;
    atomicAdd(&scratch->totals.change, of_block.change);
    atomicAdd(&scratch->totals.sunk, of_block.sunk);
    __threadfence();
    if (atomicInc(&scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1)
        score_update_conclude(&u, {take(&scratch->totals.change), take(&scratch->totals.sunk)});
}

void gpu_update_scores(gpu *g, const score_update *update) {
    update_scores<<<grid_for(g, blocks_for(update->rows)), BLOCK_THREADS, 0,
                    g->streams[GPU_WORK]>>>(*update, g->compute->scratch);
    require(g, cudaGetLastError(), "the launch of update_scores");
}

score_state gpu_score_state(gpu *g, const score_update *update) {
    score_state state = {};
    gpu_copy(g, GPU_WORK, &state, update->state, sizeof state);
    gpu_finish(g, GPU_WORK);
    return state;
}
