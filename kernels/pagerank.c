/* PageRank by Jacobi iterations, without weights. A vertex without neighbours spreads its score
 * evenly over all. */
#include <math.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "gpu/compute/compute.h"
#include "kernels/halo_rows.h"
#include "kernels/pagerank_stream.h"
#include "kernels/validate.h"

/* The change shrinks by the damping with each iteration, so by now only rounding is left. */
enum { MOST_ITERATIONS = 250 };

typedef struct pagerank {
    halo_rows rows;
    int64_t *offsets; /* of all the rows, where the passes have theirs in two parts */
    score_update update;
    score_totals *of_lane;
    pagerank_stream stream; /* if the job is on the stream */
    double change;
} pagerank;

static void open_pagerank(kernel_job *job) {
    pagerank *s = job->state;
    const graph *g = job->graph;
    halo_rows_open(&s->rows, job, job->settings.single ? ROW_GATHER_SINGLE : ROW_GATHER);
    if (s->rows.interior.cuts)
        s->offsets =
            memory_upload(&job->memory, g->offsets, (size_t)(g->owned + 1) * sizeof *g->offsets);
    s->of_lane = NEW(job->ctx, score_totals, job->ctx->resources.threads);
    s->update = (score_update){
        g->owned,         s->offsets ? s->offsets : s->rows.rest.rows.offsets,
        s->rows.y,        memory_allocate(&job->memory, (size_t)g->owned * sizeof(double)),
        job->halo_values, job->settings.single};
    if (job->memory.gpu)
        s->update.state = memory_allocate(&job->memory, sizeof *s->update.state);
    if (job->on_stream)
        pagerank_stream_open(&s->stream, &s->rows, &s->update);
}

static score_totals host_update_scores(const score_update *update, int64_t first, int64_t end) {
    const score_update u = *update;
    score_totals totals = {0};
    for (int64_t row = first; row < end; row++)
        update_score(&u, row, &totals);
    return totals;
}

/* A lane takes the rows whose sums it has just written, if those follow each other. */
static int64_t first_row(const kernel_job *job, int lane) {
    const pagerank *s = job->state;
    return s->offsets ? share_start(job->graph->owned, lane, job->ctx->resources.threads)
                      : row_kernel_first_row(&s->rows.rest, lane);
}

static score_totals update_scores(kernel_job *job, double base, double damping) {
    pagerank *s = job->state;
    int lanes = job->memory.gpu ? 1 : job->ctx->resources.threads;
    s->update.base = base;
    s->update.damping = damping;
    if (job->memory.gpu) {
        gpu_update_scores(job->memory.gpu, &s->update);
        s->of_lane[0] = gpu_score_state(job->memory.gpu, &s->update).totals;
    } else {
        PARALLEL_LANES
        for (int lane = 0; lane < lanes; lane++)
            s->of_lane[lane] =
                host_update_scores(&s->update, first_row(job, lane), first_row(job, lane + 1));
    }
    double totals[2] = {0};
    for (int lane = 0; lane < lanes; lane++) {
        totals[0] += s->of_lane[lane].change;
        totals[1] += s->of_lane[lane].sunk;
    }
    kernel_reduce(job, totals, COUNT_OF(totals), MPI_SUM);
    return (score_totals){totals[0], totals[1]};
}

static void run(kernel_job *job) {
    pagerank *s = job->state;
    const kernel_settings *asked = &job->settings;
    double vertices = (double)job->graph->vertices;
    score_totals totals = update_scores(job, 1 / vertices, 0);
    int64_t iterations = 0;
    if (job->on_stream) {
        job->findings.iterations = pagerank_stream_run(&s->stream, MOST_ITERATIONS, &s->change);
        return;
    }
    do {
        halo_rows_run(&s->rows);
        totals = update_scores(job, score_base(PAGERANK_DAMPING, totals.sunk, vertices),
                               PAGERANK_DAMPING);
        iterations++;
    } while (asked->iterations ? iterations < asked->iterations
                               : totals.change >= asked->tolerance && iterations < MOST_ITERATIONS);
    s->change = totals.change;
    job->findings.iterations = iterations;
}

/* Scores that differ only by rounding are tied, and the lowest number wins. */
static void find_top(kernel_job *job, const double *scores) {
    const graph *g = job->graph;
    double top = 0;
    for (int64_t v = 0; v < g->owned; v++)
        top = fmax(top, scores[v]);
    top = collective_max_real(job->ctx, top);
    int64_t lowest = INT64_MAX;
    for (int64_t v = 0; v < g->owned; v++)
        if (scores[v] >= top * (1 - 1e-10))
            lowest = LESSER(lowest, graph_input_id(g, v));
    job->findings.top_vertex = -collective_max(job->ctx, -lowest);
    job->findings.top_score = top;
}

static void check(kernel_job *job, double *values) {
    const pagerank *s = job->state;
    const kernel_settings *asked = &job->settings;
    memory_download(&job->memory, values, s->update.scores,
                    (size_t)job->graph->owned * sizeof *values);
    /* Each bound holds for a right result, whatever the run claims about itself. */
    double change = fmin(s->change, 2 * pow(PAGERANK_DAMPING, (double)job->findings.iterations));
    validate_pagerank(job->ctx, job->graph, values, change, asked->single ? 1e-6 : 1e-11);
    find_top(job, values);
}

static void close_pagerank(kernel_job *job) {
    pagerank *s = job->state;
    if (job->on_stream)
        pagerank_stream_close(&s->stream);
    memory_free(&job->memory, s->update.state);
    memory_free(&job->memory, s->update.scores);
    alloc_free(s->of_lane);
    memory_free(&job->memory, s->offsets);
    halo_rows_close(&s->rows);
}

const kernel pagerank_kernel = {
    "pagerank",       sizeof(pagerank),         .on_gpu = true,
    .has_halo = true, .needs_undirected = true, .open = open_pagerank,
    .run = run,       .check = check,           .close = close_pagerank};
