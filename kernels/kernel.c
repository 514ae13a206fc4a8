/* The table of kernels, and the steps that they share. */
#include "kernels/kernel.h"

#include "comm/collective.h"

const kernel *kernel_at(size_t index) {
    static const kernel *const kernels[] = {&copy_kernel,    &add_kernel, &max_kernel,
                                            &spmv_kernel,    &bfs_kernel, &sssp_kernel,
                                            &pagerank_kernel};
    return index < COUNT_OF(kernels) ? kernels[index] : NULL;
}

size_t kernel_halo_bytes(const kernel *k, const kernel_settings *settings) {
    return k == &pagerank_kernel && settings->single ? sizeof(float) : sizeof(double);
}

void kernel_reduce(kernel_job *job, double *values, size_t count, MPI_Op op) {
    context_beat(job->ctx);
    if (job->ctx->ranks == 1)
        return;
    double start = MPI_Wtime();
    collective_reduce(job->ctx, values, count, MPI_DOUBLE, op);
    job->communication_seconds += MPI_Wtime() - start;
}
