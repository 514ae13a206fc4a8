/* Bytes are counted as STREAM counts them: each array once, and no reads for write-allocation. */
#include "measure/machine/stream_triad.h"

#include "base/machine.h"
#include "base/threads.h"
#include "comm/collective.h"

/* The arrays together are this many times the size of the cache. A GPU is too fast to be timed on
 * less. */
enum { HOST_CACHE_TIMES = 6, DEVICE_CACHE_TIMES = 24 };

static int array_count(const stream_triad *limit) {
    return limit->memory.gpu ? 2 : 3;
}

CPU_TUNED static void triad(double *restrict a, const double *restrict b, const double *restrict c,
                            int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        a[i] = b[i] + 3 * c[i];
}

static void on_host(const stream_triad *limit, bool first_touch) {
    int lanes = limit->memory.ctx->resources.threads;
    PARALLEL_LANES
    for (int lane = 0; lane < lanes; lane++) {
        int64_t first = share_start(limit->length, lane, lanes),
                end = share_start(limit->length, lane + 1, lanes);
        for (int64_t i = first; first_touch && i < end; i++)
            limit->arrays[1][i] = limit->arrays[2][i] = (double)i;
        triad(limit->arrays[0], limit->arrays[1], limit->arrays[2], first, end);
    }
}

static double host_cache_bytes(context *ctx) {
    const topology *t = &ctx->topology;
    cpu_mask cpus = threads_allowed_cpus();
    collective_reduce_on(ctx, t->host_comm, cpus.words, CPU_MASK_WORDS, MPI_UINT64_T, MPI_BOR);
    return machine_cache_bytes(&cpus, t->host_ranks * ctx->resources.threads);
}

void stream_triad_open(stream_triad *limit, const memory *m, int sharers) {
    context *ctx = m->ctx;
    double cache = m->gpu ? (double)gpu_describe(m->gpu)->cache_bytes : host_cache_bytes(ctx);
    double room = m->gpu                              ? (double)gpu_free_bytes(m->gpu)
                  : ctx->resources.memory_limit_bytes ? (double)ctx->resources.memory_limit_bytes
                                                      : machine_available_bytes();
    double bytes =
        LESSER(cache * (m->gpu ? DEVICE_CACHE_TIMES : HOST_CACHE_TIMES), room / 4) / sharers;
    *limit = (stream_triad){*m, .cache_bytes = cache / sharers};
    limit->length = (int64_t)(bytes / array_count(limit) / sizeof(double)) / 1024 * 1024 + 1024;
    for (int i = 0; i < array_count(limit); i++)
        limit->arrays[i] = memory_allocate(m, (size_t)limit->length * sizeof(double));
    if (!ctx->failure.status && !m->gpu)
        on_host(limit, true);
}

void stream_triad_close(stream_triad *limit) {
    for (int i = 0; i < array_count(limit); i++)
        memory_free(&limit->memory, limit->arrays[i]);
}

static void run(void *data, double phases[MAX_PHASES]) { // NOLINT(readability-non-const-parameter)
    const stream_triad *limit = data;
    gpu *g = limit->memory.gpu;
    (void)phases;
    if (!g) {
        on_host(limit, false);
        return;
    }
    gpu_copy(g, GPU_WORK, limit->arrays[0], limit->arrays[1],
             (size_t)limit->length * sizeof(double));
    gpu_finish(g, GPU_WORK);
}

double stream_triad_measure(stream_triad *limit, effort asked) {
    context *ctx = limit->memory.ctx;
    repeated times;
    if (repeat_timed(ctx, asked, &(repetition){limit, run}, &times))
        return 0;
    return (double)collective_sum(ctx, limit->length) * array_count(limit) * sizeof(double) /
           times.whole.median;
}
