/* A kernel computes a value for each vertex. It never times itself, and never prints. */
#pragma once

#include "comm/memory.h"
#include "graph/halo.h"

typedef struct kernel_settings {
    bool single;        /* PageRank's shares are floats */
    int64_t iterations; /* PageRank: exactly so many, or 0 to run until */
    double tolerance;   /* the scores change by less than this */
    double delta;       /* SSSP's bucket width; 0 chooses one */
} kernel_settings;

/* A figure that the kernel does not have stays -1. Vertices have their numbers in the input. */
typedef struct kernel_findings {
    int64_t root, reached, depth, traversed_edges, top_vertex, iterations;
    double max_distance, top_score, bytes, checksum;
} kernel_findings;

typedef struct kernel kernel;

typedef struct kernel_job {
    context *ctx;
    const kernel *kernel;
    const graph *graph;
    memory memory;
    kernel_settings settings;
    int64_t root; /* among this rank's vertices, or -1 */

    /* For a kernel with a halo: an entry for each column, and what fetches the ghosts'. */
    void *halo_values;
    firn_halo *halo;
    halo_request request; /* that made it */
    bool overlaps;        /* interior rows are computed while it travels */
    bool on_stream;       /* its exchanges are only queued, so the host cannot time them */
    bool skips_exchanges; /* to time the computing alone; the result is then wrong */

    int checks; /* so far */
    double communication_seconds;
    kernel_findings findings;
    void *state;
} kernel_job;

/* All functions are collective, and may leave a failure noted for the caller to agree on. */
struct kernel {
    const char *name;
    size_t state_bytes;
    bool on_gpu, has_halo, has_root, streams; /* the last: memory bandwidth is its limit */
    bool needs_undirected;

    /* Optional. True, with the reason, if it cannot run on this graph. */
    bool (*refuses)(context *ctx, const graph *g, char why[MESSAGE_BYTES]);
    void (*open)(kernel_job *job);
    void (*run)(kernel_job *job);
    /* Writes the last run's value for each owned vertex, validates them, and fills the findings.
     * `values` has room for the ghosts too. */
    void (*check)(kernel_job *job, double *values);
    void (*close)(kernel_job *job);
};

extern const kernel copy_kernel, add_kernel, max_kernel, spmv_kernel, bfs_kernel, sssp_kernel,
    pagerank_kernel;

/* NULL past the last. */
const kernel *kernel_at(size_t index);

size_t kernel_halo_bytes(const kernel *k, const kernel_settings *settings);

/* Sums, or takes the least, in place. It counts as communication. */
void kernel_reduce(kernel_job *job, double *values, size_t count, MPI_Op op);

/* Lanes take work in chunks. Gives the next one's start; it may lie past the end. */
static inline int64_t claim_chunk(int64_t *next,
                                  int64_t chunk) { // NOLINT(readability-non-const-parameter)
    return __atomic_fetch_add(next, chunk, __ATOMIC_RELAXED);
}

/* Small enough that a few hubs go to different lanes. */
static inline int64_t chunk_for(int64_t count, int lanes) {
    return GREATER(1, LESSER(count / (32 * (int64_t)lanes), 256));
}
