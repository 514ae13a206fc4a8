/* Descriptions of work on the rows of a CSR that the host and the GPU both carry out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/* For each row: its weights' sum or maximum; its product with x; the sum of x over its columns,
 * with x in double or single precision; or a copy of its weights. An empty row gives 0. */
typedef enum { ROW_ADD, ROW_MAX, ROW_SPMV, ROW_GATHER, ROW_GATHER_SINGLE, ROW_COPY } row_operation;

/* A GPU takes the arcs in tiles of this many. Both processors read whole vectors, so the arrays of
 * arcs end with a tile's worth of zeros. */
enum { TILE_ARCS = 2048 };

typedef struct row_arrays {
    int64_t rows, arcs;
    const int64_t *offsets;
    const uint32_t *columns;
    const double *weights;
    const void *x;
    double *y; /* a value for each row; for a copy, for each arc */

    const uint32_t *places; /* of each row's value in y; NULL if the rows are all, in order */

    /* With an order, `columns` point into `ordered_x`, whose entry i each pass first takes from
     * x[order[i]]. */
    const uint32_t *order;
    int64_t ordered;
    void *ordered_x;

    /* For a GPU: the first row that begins in or after each tile, and each tile's share of the row
     * before that one. */
    const uint32_t *tile_rows;
    double *carries;
    int spare_processors; /* on which other ranks' kernels may be waiting for this one */
} row_arrays;

HOST_AND_DEVICE static inline int64_t row_tiles(int64_t arcs) {
    return arcs / TILE_ARCS + 1;
}

HOST_AND_DEVICE static inline double *row_result(const row_arrays *r, int64_t row) {
    return &r->y[r->places ? r->places[row] : row];
}

HOST_AND_DEVICE static inline bool row_reads_vector(row_operation kind) {
    return kind == ROW_SPMV || kind == ROW_GATHER || kind == ROW_GATHER_SINGLE;
}

HOST_AND_DEVICE static inline bool row_reads_weights(row_operation kind) {
    return kind != ROW_GATHER && kind != ROW_GATHER_SINGLE;
}

HOST_AND_DEVICE static inline double vector_entry(const void *x, int64_t index, bool single) {
    return single ? (double)((const float *)x)[index] : ((const double *)x)[index];
}

HOST_AND_DEVICE static inline void vector_set(void *x, int64_t index, bool single, double entry) {
    if (single)
        ((float *)x)[index] = (float)entry;
    else
        ((double *)x)[index] = entry;
}
