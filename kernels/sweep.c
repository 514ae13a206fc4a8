/* The sum or maximum of each vertex's edge weights, or the adjacency matrix times a vector. */
#include "kernels/sweep.h"

#include "base/radix.h"

/* Any fixed vector would do; this one is the same under any partition into ranges. */
static double vector_entry(uint64_t vertex) {
    return (double)(1 + vertex % 8);
}

/* Hands a host array to the device, or keeps it. `is_own` says that it is the sweeper's to free. */
static void *place(sweeper *s, int slot, void *host, size_t bytes, bool is_own) {
    if (s->memory.space == SPACE_HOST) {
        s->owned[slot] = is_own ? host : NULL;
        return host;
    }
    s->owned[slot] = host ? memory_upload(&s->memory, host, bytes) : NULL;
    if (is_own)
        alloc_free(host);
    return s->owned[slot];
}

void sweeper_open(sweeper *s, const memory *m, const graph *g, sweep_kind kind, int pieces) {
    context *ctx = m->ctx;
    size_t arcs = (size_t)graph_arcs(g), rows = (size_t)g->owned,
           columns = rows + (size_t)g->ghosts;
    *s = (sweeper){.memory = *m, .kind = kind, .lanes = ctx->threads, .pieces = pieces};
    int cuts = s->lanes * pieces;
    s->cuts = NEW(ctx, int64_t, cuts + 1);
    for (int i = 1; s->cuts && i <= cuts; i++)
        s->cuts[i] = i == cuts
                         ? g->owned
                         : (int64_t)lower_bound((const uint64_t *)g->offsets, rows,
                                                (uint64_t)share_start(graph_arcs(g), i, cuts));

    /* Weights of 1 are stored too, so that the work reads as many bytes on any graph. */
    double *weights = g->weights ? g->weights : NEW(ctx, double, arcs),
           *x = NEW(ctx, double, columns);
    for (size_t arc = 0; weights && !g->weights && arc < arcs; arc++)
        weights[arc] = 1;
    for (size_t column = 0; x && column < columns; column++)
        x[column] = vector_entry(graph_global_id(g, (uint32_t)column));
    s->rows = (sweep_rows){g->owned,
                           graph_arcs(g),
                           place(s, 0, g->offsets, (rows + 1) * sizeof *g->offsets, false),
                           place(s, 1, g->columns, arcs * sizeof *g->columns, false),
                           place(s, 2, weights, arcs * sizeof *weights, !g->weights),
                           place(s, 3, x, columns * sizeof *x, true),
                           place(s, 4, NEW(ctx, double, rows), rows * sizeof(double), true)};
}

void sweeper_close(sweeper *s) {
    for (size_t i = 0; i < COUNT_OF(s->owned); i++)
        memory_free(&s->memory, s->owned[i]);
    alloc_free(s->cuts);
    *s = (sweeper){0};
}

SPECIALISED void sweep_range(const sweep_rows *r, int64_t first, int64_t end, sweep_kind kind) {
    for (int64_t row = first; row < end; row++) {
        int64_t arc = r->offsets[row], stop = r->offsets[row + 1];
        double value = kind == SWEEP_MAX && arc < stop ? r->weights[arc] : 0;
        for (; arc < stop; arc++) {
            if (kind == SWEEP_MAX)
                value = GREATER(value, r->weights[arc]);
            else
                value +=
                    kind == SWEEP_SPMV ? r->weights[arc] * r->x[r->columns[arc]] : r->weights[arc];
        }
        r->y[row] = value;
    }
}

CPU_TUNED static void sweep_piece(const sweeper *s, int piece) {
    if (s->kind == SWEEP_ADD)
        sweep_range(&s->rows, s->cuts[piece], s->cuts[piece + 1], SWEEP_ADD);
    else if (s->kind == SWEEP_MAX)
        sweep_range(&s->rows, s->cuts[piece], s->cuts[piece + 1], SWEEP_MAX);
    else
        sweep_range(&s->rows, s->cuts[piece], s->cuts[piece + 1], SWEEP_SPMV);
}

void sweeper_run(const sweeper *s, void (*between)(void *), void *data) {
    if (s->memory.space != SPACE_HOST) {
        gpu_sweep(s->memory.gpu, s->kind, &s->rows);
        return;
    }
    /* Lane 0 runs on the calling thread, the only one that may call MPI. */
    PARALLEL_LANES
    for (int lane = 0; lane < s->lanes; lane++) {
        for (int piece = 0; piece < s->pieces; piece++) {
            if (piece && lane == 0 && between)
                between(data);
            sweep_piece(s, lane * s->pieces + piece);
        }
    }
}

void sweeper_finish(const sweeper *s) {
    if (s->memory.space != SPACE_HOST)
        gpu_finish(s->memory.gpu, GPU_WORK);
}

double sweeper_total(const sweeper *s) {
    double total = 0, *copy = NULL;
    const double *y = s->rows.y;
    if (s->memory.space != SPACE_HOST && (y = copy = NEW(s->memory.ctx, double, s->rows.rows))) {
        gpu_copy(s->memory.gpu, GPU_WORK, copy, s->rows.y, (size_t)s->rows.rows * sizeof *copy);
        sweeper_finish(s);
    }
    for (int64_t row = 0; y && row < s->rows.rows; row++)
        total += y[row];
    alloc_free(copy);
    return total;
}
