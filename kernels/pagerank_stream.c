/* A sweep needs two sums over all ranks from the one before: the scores that have sunk, and the
 * change. An MPI_Allreduce would stop the stream, so a second halo carries each rank's share to all
 * the others, and the device adds them up. The device also sees when the scores have converged, and
 * then leaves them alone, so the host may queue a few sweeps too many. */
#include "kernels/pagerank_stream.h"

#include <math.h>

#include "comm/collective.h"
#include "kernels/validate.h"

enum { LEAST_BATCH = 2, FIRST_BATCH = 4 };

void pagerank_stream_open(pagerank_stream *s, halo_rows *rows, const score_update *update) {
    const kernel_job *job = rows->job;
    context *ctx = job->ctx;
    ghost_lists lists = {1, ctx->ranks - 1, NEW(ctx, int, ctx->ranks),
                         NEW(ctx, int64_t, ctx->ranks)};
    for (int i = 0; lists.owner_ranks && i < lists.ghosts; i++)
        lists.owner_ranks[i] = i + (i >= ctx->rank);
    halo_request request = job->request;
    request.engine = firn_halo_engine(job->halo);
    request.type = MPI_DOUBLE;
    request.width = sizeof(score_totals) / sizeof(double);
    *s = (pagerank_stream){rows, *update};
    s->update.others =
        memory_allocate_zeroed(&job->memory, (size_t)ctx->ranks * sizeof(score_totals));
    s->update.rank = ctx->rank;
    s->update.ranks = ctx->ranks;
    s->update.vertices = (double)job->graph->vertices;
    s->update.damping = PAGERANK_DAMPING;
    s->totals = halo_create(ctx, &lists, &request);
    halo_free_lists(&lists);
}

void pagerank_stream_close(pagerank_stream *s) {
    const kernel_job *job = s->rows->job;
    for (size_t i = 0; i < COUNT_OF(s->sweeps); i++)
        if (s->sweeps[i])
            gpu_graph_free(job->memory.gpu, s->sweeps[i]);
    halo_note(job->ctx, WAITING(job->ctx, firn_halo_free(&s->totals)));
    memory_free(&job->memory, (void *)s->update.others);
}

/* The boundary rows overlap the second exchange. */
static void queue_sweep(pagerank_stream *s) {
    const kernel_job *job = s->rows->job;
    halo_rows_exchange(s->rows);
    if (!job->skips_exchanges)
        halo_check(job->ctx, firn_halo_update_begin(s->totals, &s->update.state->totals,
                                                    (void *)s->update.others));
    row_kernel_run(&s->rows->rest, NULL, NULL);
    if (!job->skips_exchanges)
        halo_check(job->ctx, firn_halo_update_end(s->totals));
    gpu_update_scores(job->memory.gpu, &s->update);
}

static void queue_sweeps(pagerank_stream *s, int64_t count) {
    const kernel_job *job = s->rows->job;
    gpu_graph **sweep = &s->sweeps[job->skips_exchanges];
    if (!*sweep) {
        gpu_graph_begin(job->memory.gpu);
        queue_sweep(s);
        *sweep = gpu_graph_end(job->memory.gpu);
    }
    for (int64_t i = 0; i < count; i++) {
        gpu_graph_launch(job->memory.gpu, *sweep);
        context_beat(job->ctx);
    }
}

/* The change shrinks about geometrically, and this aims a little short of the tolerance. */
static int64_t next_batch(double before, double after, int64_t sweeps, double tolerance) {
    double needed = (double)sweeps * log(tolerance / after) / log(after / before);
    return (int64_t)fmin(fmax(0.9 * needed, LEAST_BATCH), 4 * (double)sweeps);
}

int64_t pagerank_stream_run(pagerank_stream *s, int64_t most_sweeps, double *change) {
    kernel_job *job = s->rows->job;
    const kernel_settings *asked = &job->settings;
    int64_t queued = 0, batch = asked->iterations ? asked->iterations : FIRST_BATCH;
    s->update.tolerance = asked->iterations ? 0 : asked->tolerance;
    for (double before = 2;; before = *change) {
        queue_sweeps(s, batch);
        queued += batch;
        score_state state = gpu_score_state(job->memory.gpu, &s->update);
        halo_rows_finish(s->rows);
        halo_check(job->ctx, firn_halo_progress(s->totals));
        *change = state.totals.change;
        if (!job->skips_exchanges)
            kernel_reduce(job, change, 1, MPI_SUM);
        if (asked->iterations || state.sweeps < queued || queued == most_sweeps ||
            *change < asked->tolerance)
            return state.sweeps;
        batch = LESSER(next_batch(before, *change, batch, asked->tolerance), most_sweeps - queued);
    }
}
