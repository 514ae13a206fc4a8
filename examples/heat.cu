/* Heat flowing round a ring of GPUs. One time step, halo exchange included, is captured as a CUDA
 * graph, and the host only replays it.
 *
 *     nvcc -ccbin mpicxx heat.cu $(pkg-config --cflags --libs-only-L firn) -lfirn
 *
 * The first temperatures are a sine wave, which each step shrinks by a known factor. */
#include <firn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1000, STEPS = 2000, THREADS = 256 };

static void require(bool worked, const char *why) {
    if (!worked) {
        fprintf(stderr, "heat: %s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void firn(int code) {
    require(code == FIRN_SUCCESS, firn_error_message());
}

static void cuda(cudaError_t code) {
    require(code == cudaSuccess, cudaGetErrorString(code));
}

/* The two ghosts follow the owned cells: the left neighbour, and then the right. */
static __device__ void relax(const double *old, double *next, int cell) {
    double left = old[cell ? cell - 1 : CELLS], right = old[cell + 1 + (cell == CELLS - 1)];
    next[cell] = 0.25 * (left + right) + 0.5 * old[cell];
}

__global__ void relax_interior(const double *old, double *next) {
    int cell = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    if (cell < CELLS - 1)
        relax(old, next, cell);
}

__global__ void relax_ends(const double *old, double *next) {
    relax(old, next, threadIdx.x ? CELLS - 1 : 0);
}

/* All four calls only queue work. */
static void queue_step(firn_halo *halo, cudaStream_t stream, double *old, double *next) {
    firn(firn_halo_update_begin(halo, old, old + CELLS));
    relax_interior<<<CELLS / THREADS + 1, THREADS, 0, stream>>>(old, next);
    firn(firn_halo_update_end(halo));
    relax_ends<<<1, 2, 0, stream>>>(old, next);
}

int main(int argc, char **argv) {
    int rank, ranks, devices;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cuda(cudaGetDeviceCount(&devices));
    cuda(cudaSetDevice(rank % devices));

    int owners[] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    int64_t indices[] = {CELLS - 1, 0};
    firn_halo *halo;
    double *even, *odd, cells[CELLS], angle = 2 * M_PI / (CELLS * ranks);
    cudaStream_t stream;
    cuda(cudaStreamCreate(&stream));
    firn(firn_halo_create(MPI_COMM_WORLD, CELLS, 2, owners, indices, MPI_DOUBLE, 1,
                          "memory=cuda direction=update", &halo));
    firn(firn_halo_allocate(halo, (void **)&even));
    firn(firn_halo_allocate(halo, (void **)&odd));
    firn(firn_halo_set_stream(halo, stream));
    for (int cell = 0; cell < CELLS; cell++)
        cells[cell] = sin(angle * (rank * CELLS + cell));
    cuda(cudaMemcpy(even, cells, sizeof cells, cudaMemcpyHostToDevice));

    cudaGraph_t graph;
    cudaGraphExec_t two_steps;
    cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    queue_step(halo, stream, even, odd);
    queue_step(halo, stream, odd, even);
    cuda(cudaStreamEndCapture(stream, &graph));
    cuda(cudaGraphInstantiateWithFlags(&two_steps, graph, 0));
    for (int step = 0; step < STEPS; step += 2)
        cuda(cudaGraphLaunch(two_steps, stream));
    cuda(cudaStreamSynchronize(stream));
    /* This is where a program hears that a wait on the device has failed. */
    firn(firn_halo_progress(halo));

    double error = 0, shrunk = pow(0.5 + 0.5 * cos(angle), STEPS);
    cuda(cudaMemcpy(cells, even, sizeof cells, cudaMemcpyDeviceToHost));
    for (int cell = 0; cell < CELLS; cell++)
        error = fmax(error, fabs(cells[cell] - shrunk * sin(angle * (rank * CELLS + cell))));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d steps with %s; the largest error is %.1e\n", STEPS, firn_halo_engine(halo),
               error);

    cuda(cudaGraphExecDestroy(two_steps));
    cuda(cudaGraphDestroy(graph));
    firn(firn_halo_free(&halo));
    MPI_Finalize();
    return 0;
}
