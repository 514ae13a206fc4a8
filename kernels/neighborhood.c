/* `copy`, `add`, `max` and `spmv`: one pass over the rows. */
#include <string.h>

#include "comm/collective.h"
#include "kernels/halo_rows.h"
#include "kernels/validate.h"

static row_operation kind_of(const kernel *k) {
    return k == &copy_kernel  ? ROW_COPY
           : k == &add_kernel ? ROW_ADD
           : k == &max_kernel ? ROW_MAX
                              : ROW_SPMV;
}

/* The first run gets the vector negated, so nothing that it leaves in any buffer can pass the
 * check of the later ones. */
static void reset_vector(kernel_job *job, double *x, double sign) {
    const graph *g = job->graph;
    size_t bytes = (size_t)(g->owned + g->ghosts) * sizeof *x;
    for (int64_t column = 0; column < g->owned + g->ghosts; column++)
        x[column] =
            column < g->owned ? sign * row_test_entry((uint64_t)graph_input_id(g, column)) : 0;
    if (job->memory.gpu)
        gpu_copy(job->memory.gpu, GPU_MAIN, job->halo_values, x, bytes);
    else
        memcpy(job->halo_values, x, bytes);
    memory_finish(&job->memory);
}

static void open_rows(kernel_job *job) {
    const graph *g = job->graph;
    halo_rows_open(job->state, job, kind_of(job->kernel));
    double *x = job->halo_values ? NEW(job->ctx, double, g->owned + g->ghosts) : NULL;
    if (x)
        reset_vector(job, x, -1);
    alloc_free(x);
}

static void run(kernel_job *job) {
    halo_rows *s = job->state;
    halo_rows_run(s);
    halo_rows_finish(s);
}

/* A vertex's value is the sum of its copies. */
static void check_copy(kernel_job *job, const halo_rows *s, double *values) {
    const graph *g = job->graph;
    double *copies = NEW(job->ctx, double, graph_arcs(g));
    if (!copies)
        return;
    memory_download(&job->memory, copies, s->y, (size_t)graph_arcs(g) * sizeof *copies);
    validate_copy(job->ctx, g, copies);
    for (int64_t v = 0; v < g->owned; v++) {
        values[v] = 0;
        for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++)
            values[v] += copies[arc];
    }
    alloc_free(copies);
}

static void check(kernel_job *job, double *values) {
    const graph *g = job->graph;
    const halo_rows *s = job->state;
    if (job->halo_values)
        reset_vector(job, values, 1);
    if (s->rest.kind == ROW_COPY) {
        check_copy(job, s, values);
    } else {
        memory_download(&job->memory, values, s->y, (size_t)g->owned * sizeof *values);
        for (int64_t v = 0; job->halo_values && !job->checks && v < g->owned; v++)
            values[v] = -values[v];
        validate_rows(job->ctx, g, s->rest.kind, values);
    }
    double totals[] = {s->bytes, 0};
    for (int64_t v = 0; v < g->owned; v++)
        totals[1] += values[v];
    collective_reduce(job->ctx, totals, COUNT_OF(totals), MPI_DOUBLE, MPI_SUM);
    job->findings.bytes = totals[0];
    job->findings.checksum = totals[1];
}

static void close_rows(kernel_job *job) {
    halo_rows_close(job->state);
}

#define ROW_CALLS                                                                      \
    sizeof(halo_rows), .on_gpu = true, .streams = true, .open = open_rows, .run = run, \
                       .check = check, .close = close_rows

const kernel copy_kernel = {"copy", ROW_CALLS};
const kernel add_kernel = {"add", ROW_CALLS};
const kernel max_kernel = {"max", ROW_CALLS};
const kernel spmv_kernel = {"spmv", ROW_CALLS, .has_halo = true};
