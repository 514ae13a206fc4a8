/* Interior and boundary rows are mixed in the graph, so each kind gets a copy of its own, which a
 * kernel can stream through. The first pass has the boundary rows too, but empty, which spares it a
 * list of rows. The second overwrites their zeros. */
#include "kernels/halo_rows.h"

/* Below this share of the arcs, a second pass costs more than it hides. */
enum { LEAST_INTERIOR_PART = 8 };

/* A row's columns ascend by their global numbers, so any ghost is at one of its ends. */
static bool is_interior(const graph *g, int64_t row) {
    int64_t first = g->offsets[row], end = g->offsets[row + 1];
    return first == end || (g->columns[first] < g->owned && g->columns[end - 1] < g->owned);
}

static void open_parts(halo_rows *h, row_operation kind, int64_t boundary_rows) {
    kernel_job *job = h->job;
    context *ctx = job->ctx;
    const graph *g = job->graph;
    row_set interior = {g, g->owned, NEW(ctx, int64_t, g->owned + 1)},
            boundary = {g, 0, NEW(ctx, int64_t, boundary_rows + 1),
                        NEW(ctx, uint32_t, boundary_rows)};
    for (int64_t row = 0; !ctx->failure.status && row < g->owned; row++) {
        bool inside = is_interior(g, row);
        interior.offsets[row + 1] = interior.offsets[row] + (inside ? graph_degree(g, row) : 0);
        if (inside)
            continue;
        boundary.offsets[boundary.count + 1] =
            boundary.offsets[boundary.count] + graph_degree(g, row);
        boundary.rows[boundary.count++] = (uint32_t)row;
    }
    if (!ctx->failure.status)
        row_kernel_open(&h->interior, &job->memory, &interior, kind, 0, job->halo_values);
    boundary.results = h->interior.rows.y;
    if (!ctx->failure.status)
        row_kernel_open(&h->rest, &job->memory, &boundary, kind, 0, job->halo_values);
    alloc_free(interior.offsets);
    alloc_free(boundary.offsets);
    alloc_free(boundary.rows);
}

void halo_rows_open(halo_rows *h, kernel_job *job, row_operation kind) {
    const graph *g = job->graph;
    int64_t boundary_rows = 0, interior_arcs = 0;
    *h = (halo_rows){job};
    for (int64_t row = 0; job->overlaps && g->ghosts && row < g->owned; row++) {
        bool inside = is_interior(g, row);
        boundary_rows += !inside;
        interior_arcs += inside ? graph_degree(g, row) : 0;
    }
    if (interior_arcs > graph_arcs(g) / LEAST_INTERIOR_PART)
        open_parts(h, kind, boundary_rows);
    else
        row_kernel_open(&h->rest, &job->memory, &(row_set){g}, kind, 0, job->halo_values);
    if (job->on_stream)
        h->interior.rows.spare_processors = h->rest.rows.spare_processors =
            job->request.devices->sharers - 1;
    h->y = h->rest.rows.y;
    h->bytes = h->interior.bytes + h->rest.bytes;
}

void halo_rows_close(halo_rows *h) {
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

void halo_rows_exchange(halo_rows *h) {
    kernel_job *job = h->job;
    bool exchanges = job->halo && job->ctx->ranks > 1 && !job->skips_exchanges;
    context_beat(job->ctx);
    if (exchanges)
        communicate(job, begin_update);
    if (h->interior.cuts)
        row_kernel_run(&h->interior, keep_moving, job);
    if (exchanges)
        communicate(job, end_update);
}

void halo_rows_run(halo_rows *h) {
    halo_rows_exchange(h);
    row_kernel_run(&h->rest, NULL, NULL);
}

void halo_rows_finish(halo_rows *h) {
    row_kernel_finish(&h->rest);
    if (h->job->on_stream)
        communicate(h->job, move_along);
}
