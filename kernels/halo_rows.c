/* Interior and boundary rows are mixed in the graph, so each kind gets a copy of its own, which a
 * kernel can then stream through. */
#include "kernels/halo_rows.h"

#include "graph/halo.h"

/* Below this share of the arcs, a second pass costs more than it hides. */
enum { LEAST_INTERIOR_PART = 16 };

/* A row's columns ascend by their global numbers, so any ghost is at one of its ends. */
static bool is_interior(const graph *g, int64_t row) {
    int64_t first = g->offsets[row], end = g->offsets[row + 1];
    return first == end || (g->columns[first] < g->owned && g->columns[end - 1] < g->owned);
}

static void open_part(halo_rows *h, row_operation kind, bool interior, int64_t count) {
    kernel_job *job = h->job;
    const graph *g = job->graph;
    row_set set = {g,        0,   NEW(job->ctx, uint32_t, count), NEW(job->ctx, int64_t, count + 1),
                   interior, h->y};
    for (int64_t row = 0; set.rows && set.offsets && row < g->owned; row++) {
        if (is_interior(g, row) == interior) {
            set.offsets[set.count + 1] = set.offsets[set.count] + graph_degree(g, row);
            set.rows[set.count++] = (uint32_t)row;
        }
    }
    if (!job->ctx->failure.status)
        row_kernel_open(interior ? &h->interior : &h->rest, &job->memory, &set, kind, 0,
                        job->halo_values);
    alloc_free(set.rows);
    alloc_free(set.offsets);
}

void halo_rows_open(halo_rows *h, kernel_job *job, row_operation kind) {
    const graph *g = job->graph;
    int64_t rows = 0, arcs = 0;
    *h = (halo_rows){job};
    for (int64_t row = 0; job->halo_values && g->ghosts && row < g->owned; row++) {
        bool interior = is_interior(g, row);
        rows += interior;
        arcs += interior ? graph_degree(g, row) : 0;
    }
    if (arcs > graph_arcs(g) / LEAST_INTERIOR_PART) {
        h->y = memory_allocate(&job->memory, (size_t)g->owned * sizeof *h->y);
        h->owns_y = true;
        open_part(h, kind, true, rows);
        open_part(h, kind, false, g->owned - rows);
    } else {
        row_kernel_open(&h->rest, &job->memory, &(row_set){g}, kind, 0, job->halo_values);
        h->y = h->rest.rows.y;
    }
    h->bytes = h->interior.bytes + h->rest.bytes;
}

void halo_rows_close(halo_rows *h) {
    if (h->owns_y)
        memory_free(&h->job->memory, h->y);
    row_kernel_close(&h->interior);
    row_kernel_close(&h->rest);
}

static int begin_update(kernel_job *job) {
    char *values = job->halo_values;
    return firn_halo_update_begin(job->halo, values,
                                  values + (size_t)job->graph->owned *
                                               kernel_halo_bytes(job->kernel, &job->settings));
}

static int move_along(kernel_job *job) {
    return firn_halo_progress(job->halo);
}

static int end_update(kernel_job *job) {
    return firn_halo_update_end(job->halo);
}

static void communicate(kernel_job *job, int (*call)(kernel_job *job)) {
    double start = MPI_Wtime();
    halo_check(job->ctx, call(job));
    job->communication_seconds += MPI_Wtime() - start;
}

static void keep_moving(void *job) {
    communicate(job, move_along);
}

void halo_rows_run(halo_rows *h) {
    kernel_job *job = h->job;
    context_beat(job->ctx);
    if (job->halo && job->ctx->ranks > 1) {
        communicate(job, begin_update);
        if (h->interior.cuts)
            row_kernel_run(&h->interior, keep_moving, job);
        communicate(job, end_update);
    }
    row_kernel_run(&h->rest, NULL, NULL);
}
