/* Shares the rows among threads, and keeps their arrays on the host or the device. */
#include "kernels/rows/row_kernel.h"

#include <string.h>

#include "base/radix.h"
#include "base/threads.h"
#include "gpu/compute/compute.h"
#include "kernels/rows/column_order.h"
#include "kernels/rows/host_rows.h"

/* A row costs about as much as this many arcs. */
enum { ROW_COST = 4 };

enum {
    PIECE_ARCS = 1 << 16,
    MOST_PIECES = 64,
    COUNTER_STRIDE = CACHE_LINE_BYTES / sizeof(int64_t)
};

static void cut_rows(row_kernel *s, const int64_t *offsets) {
    int count = s->lanes * s->pieces;
    for (int i = 1; i <= count; i++) {
        int64_t wanted = share_start(s->rows.arcs + ROW_COST * s->rows.rows, i, count),
                low = s->cuts[i - 1];
        for (int64_t high = s->rows.rows; low < high;) {
            int64_t middle = low + (high - low) / 2;
            if (offsets[middle] + ROW_COST * middle < wanted)
                low = middle + 1;
            else
                high = middle;
        }
        s->cuts[i] = low;
    }
}

/* Takes over a host array, and gives it back in the row kernel's memory. */
static void *place(row_kernel *s, void *host, int64_t count, size_t item_bytes) {
    void *placed = host;
    if (host && s->memory.space != SPACE_HOST) {
        placed = memory_upload(&s->memory, host, (size_t)count * item_bytes);
        alloc_free(host);
    }
    return s->arrays[s->array_count++] = placed;
}

/* Each lane is the first to touch what it will read, which puts the pages on its memory controller.
 * Weights of 1 are stored too, so that a kernel reads as many bytes on any graph. */
static void copy_rows(row_kernel *s, const row_set *set, const uint32_t *positions) {
    context *ctx = s->memory.ctx;
    const graph *g = set->graph;
    const int64_t *starts = row_set_offsets(set);
    int64_t padded = s->rows.arcs + TILE_ARCS, *offsets = NEW(ctx, int64_t, s->rows.rows + 1);
    uint32_t *columns = row_reads_vector(s->kind) ? NEW(ctx, uint32_t, padded) : NULL;
    double *weights = row_reads_weights(s->kind) ? NEW(ctx, double, padded) : NULL;
    int lanes = ctx->failure.status ? 0 : s->lanes;
    PARALLEL_LANES
    for (int lane = 0; lane < lanes; lane++) {
        int64_t row = row_kernel_first_row(s, lane), end_row = row_kernel_first_row(s, lane + 1);
        memcpy(offsets + row + 1, starts + row + 1, (size_t)(end_row - row) * sizeof *offsets);
        /* All of a lane's arcs follow each other, unless some are left out. */
        for (int64_t step = set->offsets ? 1 : end_row - row; row < end_row; row += step) {
            int64_t first = starts[row], end = starts[row + step], shift = row_set_shift(set, row);
            for (int64_t arc = first; columns && arc < end; arc++)
                columns[arc] =
                    positions ? positions[g->columns[arc + shift]] : g->columns[arc + shift];
            for (int64_t arc = first; weights && arc < end; arc++)
                weights[arc] = graph_weight(g, arc + shift);
        }
    }
    s->rows.offsets = place(s, offsets, s->rows.rows + 1, sizeof *offsets);
    s->rows.columns = place(s, columns, padded, sizeof *columns);
    s->rows.weights = place(s, weights, padded, sizeof *weights);
}

static void list_tiles(row_kernel *s, const int64_t *offsets) {
    int64_t tiles = row_tiles(s->rows.arcs);
    uint32_t *rows = NEW(s->memory.ctx, uint32_t, tiles + 1);
    for (int64_t tile = 0; rows && tile <= tiles; tile++)
        rows[tile] = (uint32_t)radix_lower_bound((const uint64_t *)offsets, (size_t)s->rows.rows,
                                                 (uint64_t)tile * TILE_ARCS);
    s->rows.tile_rows = place(s, rows, tiles + 1, sizeof *rows);
    s->rows.carries = place(s, NEW(s->memory.ctx, double, tiles), tiles, sizeof(double));
}

static const void *test_vector(row_kernel *s, const graph *g) {
    int64_t columns = g->owned + g->ghosts;
    double *x = NEW(s->memory.ctx, double, columns);
    for (int64_t column = 0; x && column < columns; column++)
        x[column] = row_test_entry(graph_global_id(g, (uint32_t)column));
    return place(s, x, columns, sizeof *x);
}

static double bytes_moved(const row_kernel *s, const row_set *set) {
    double arcs = (double)s->rows.arcs, entry = s->kind == ROW_GATHER_SINGLE ? 4 : 8;
    if (s->kind == ROW_COPY)
        return 16 * arcs;
    double bytes = 16 * (double)s->rows.rows + (row_reads_weights(s->kind) ? 8 * arcs : 0);
    if (row_reads_vector(s->kind))
        bytes += 4 * arcs +
                 (s->rows.order
                      ? (4 + 3 * entry) * (double)s->rows.ordered
                      : entry * (double)(s->rows.rows +
                                         (set->offsets && !set->rows ? 0 : set->graph->ghosts)));
    return bytes;
}

void row_kernel_open(row_kernel *s, const memory *m, const row_set *set, row_operation kind,
                     int pieces, const void *x) {
    context *ctx = m->ctx;
    const graph *g = set->graph;
    if (!pieces)
        pieces =
            (int)LESSER(row_set_arcs(set) / ctx->resources.threads / PIECE_ARCS + 1, MOST_PIECES);
    *s = (row_kernel){*m,
                      kind,
                      {row_set_count(set), row_set_arcs(set)},
                      ctx->resources.threads,
                      pieces,
                      NEW(ctx, int64_t, ctx->resources.threads * pieces + 1),
                      NEW(ctx, int64_t, ctx->resources.threads * COUNTER_STRIDE)};
    if (!s->cuts || !s->taken)
        return;
    cut_rows(s, row_set_offsets(set));
    column_order order = row_reads_vector(kind) ? column_order_of(ctx, set) : (column_order){0};
    copy_rows(s, set, order.positions);
    alloc_free(order.positions);
    if (order.columns) {
        s->rows.ordered = order.count;
        s->rows.order = place(s, order.columns, order.count, sizeof *order.columns);
        s->rows.ordered_x = place(s, NEW(ctx, double, order.count), order.count, sizeof(double));
    }
    s->rows.x = x || !row_reads_vector(kind) ? x : test_vector(s, g);
    int64_t results = kind == ROW_COPY ? graph_arcs(g) + TILE_ARCS : g->owned;
    s->rows.y =
        set->rows ? set->results : place(s, NEW(ctx, double, results), results, sizeof(double));
    if (set->rows)
        s->rows.places = s->arrays[s->array_count++] =
            memory_upload(m, set->rows, (size_t)set->count * sizeof *set->rows);
    if (m->space != SPACE_HOST)
        list_tiles(s, row_set_offsets(set));
    s->bytes = bytes_moved(s, set);
}

void row_kernel_close(row_kernel *s) {
    for (int i = 0; i < s->array_count; i++)
        memory_free(&s->memory, s->arrays[i]);
    alloc_free(s->cuts);
    alloc_free(s->taken);
    *s = (row_kernel){0};
}

/* A lane that has done its own pieces helps with the others', since cores rarely run equally fast.
 */
static void run_lane(const row_kernel *s, int lane, void (*between)(void *), void *data) {
    bool first = true;
    for (int turn = 0; turn < (s->pieces > 1 ? s->lanes : 1); turn++) {
        int64_t owner = (lane + turn) % s->lanes;
        for (int64_t piece; (piece = __atomic_fetch_add(&s->taken[owner * COUNTER_STRIDE], 1,
                                                        __ATOMIC_RELAXED)) < s->pieces;
             first = false) {
            if (between && !first)
                between(data);
            const int64_t *cut = &s->cuts[owner * s->pieces + piece];
            host_run_rows(s->kind, &s->rows, cut[0], cut[1]);
        }
    }
}

void row_kernel_run(const row_kernel *s, void (*between)(void *), void *data) {
    if (s->memory.space != SPACE_HOST) {
        gpu_run_rows(s->memory.gpu, s->kind, &s->rows);
        return;
    }
    if (s->rows.order) {
        PARALLEL_LANES
        for (int lane = 0; lane < s->lanes; lane++)
            host_order_vector(s->kind, &s->rows, share_start(s->rows.ordered, lane, s->lanes),
                              share_start(s->rows.ordered, lane + 1, s->lanes));
    }
    memset(s->taken, 0, (size_t)s->lanes * CACHE_LINE_BYTES);
    /* Lane 0 runs on the calling thread, the only one that may call MPI. */
    PARALLEL_LANES
    for (int lane = 0; lane < s->lanes; lane++)
        run_lane(s, lane, lane ? NULL : between, data);
}

void row_kernel_finish(const row_kernel *s) {
    if (s->memory.space != SPACE_HOST)
        gpu_finish(s->memory.gpu, GPU_WORK);
}

double row_kernel_total(const row_kernel *s) {
    double total = 0, *y = NEW(s->memory.ctx, double, s->rows.rows);
    if (y)
        memory_download(&s->memory, y, s->rows.y, (size_t)s->rows.rows * sizeof *y);
    for (int64_t row = 0; y && row < s->rows.rows; row++)
        total += y[row];
    alloc_free(y);
    return total;
}
