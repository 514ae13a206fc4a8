/* The checks of the iterations and of PageRank. */
#include "kernels/validate.h"

#include <math.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "graph/ghosts.h"
#include "kernels/rows/row_kernel.h"

static void note_wrong(context *ctx, const graph *g, int64_t v, double found, double expected) {
    context_fail(ctx, STATUS_WRONG_DATA,
                 "wrong result on rank %d: vertex %lld has %.17g, and should have %.17g", ctx->rank,
                 (long long)graph_input_id(g, v), found, expected);
}

void validate_copy(context *ctx, const graph *g, const double *copies) {
    for (int64_t v = 0; v < g->owned && !ctx->failure.status; v++)
        for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++)
            if (copies[arc] != graph_weight(g, arc))
                note_wrong(ctx, g, v, copies[arc], graph_weight(g, arc));
}

static void validate_row(context *ctx, const graph *g, row_operation kind, const double *x,
                         int64_t v, double found) {
    double expected = 0, magnitude = 0;
    for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++) {
        double term = graph_weight(g, arc) * (kind == ROW_SPMV ? x[g->columns[arc]] : 1);
        expected = kind != ROW_MAX        ? expected + term
                   : arc == g->offsets[v] ? term
                                          : GREATER(expected, term);
        magnitude += fabs(term);
    }
    /* The most that a sum in another order can differ by. One that overflows has no right value. */
    double allowed = kind == ROW_MAX ? 0 : magnitude * 0x1p-52 * (double)graph_degree(g, v);
    if (!isfinite(allowed))
        context_fail(ctx, STATUS_BAD_INPUT,
                     "the weights at vertex %lld add up to more than a double can hold",
                     (long long)graph_input_id(g, v));
    else if (!(fabs(found - expected) <= allowed))
        note_wrong(ctx, g, v, found, expected);
}

void validate_rows(context *ctx, const graph *g, row_operation kind, const double *values) {
    double *x = NEW(ctx, double, g->owned + g->ghosts);
    for (int64_t v = 0; x && v < g->owned; v++)
        x[v] = row_test_entry((uint64_t)graph_input_id(g, v));
    int lanes = ghosts_fetch(ctx, g, x) ? 0 : ctx->resources.threads;
    PARALLEL_LANES
    for (int lane = 0; lane < lanes; lane++)
        for (int64_t v = share_start(g->owned, lane, lanes),
                     end = share_start(g->owned, lane + 1, lanes);
             v < end; v++)
            validate_row(ctx, g, kind, x, v, values[v]);
    alloc_free(x);
}

void validate_pagerank(context *ctx, const graph *g, const double *scores, double last_change,
                       double rounding) {
    double *shares = NEW(ctx, double, g->owned + g->ghosts);
    long double total = 0, sunk = 0, moved = 0;
    for (int64_t v = 0; shares && v < g->owned; v++) {
        total += scores[v];
        if (graph_degree(g, v))
            shares[v] = scores[v] / (double)graph_degree(g, v);
        else
            sunk += scores[v];
    }
    double sums[] = {(double)total, (double)sunk};
    collective_reduce(ctx, sums, COUNT_OF(sums), MPI_DOUBLE, MPI_SUM);
    int64_t rows = ghosts_fetch(ctx, g, shares) ? 0 : g->owned;
    for (int64_t v = 0; shares && v < rows; v++) {
        double incoming = sums[1] / (double)g->vertices;
        for (int64_t arc = g->offsets[v]; arc < g->offsets[v + 1]; arc++)
            incoming += shares[g->columns[arc]];
        moved += fabs((1 - PAGERANK_DAMPING) / (double)g->vertices + PAGERANK_DAMPING * incoming -
                      scores[v]);
    }
    double residual = (double)moved;
    collective_reduce(ctx, &residual, 1, MPI_DOUBLE, MPI_SUM);
    /* A long sum of equal terms rounds the same way each time. */
    rounding += 0x1p-52 * (double)g->vertices;
    if (!(fabs(sums[0] - 1) <= rounding && residual <= PAGERANK_DAMPING * last_change + rounding))
        context_fail(
            ctx, STATUS_WRONG_DATA,
            "wrong result: the PageRank scores add up to %.12g, and one more sweep moves them by "
            "%.3g, where the last moved them by at most %.3g",
            sums[0], residual, last_change);
    alloc_free(shares);
}
