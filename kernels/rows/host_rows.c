/* Most rows are short and their lengths random, so a loop over arcs would mispredict once a row.
 * Each row instead ends with one step of fixed width, whose surplus is masked. */
#include "kernels/rows/host_rows.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 4, STEP = 4 * WIDTH, GATHER_STEP = 2 * WIDTH };

/* Arcs are asked for this far ahead, into the second-level cache; and the entries that they name.
 */
enum { AHEAD_BYTES = 4096, SECOND_LEVEL = 2, AHEAD_ARCS = 64 };

typedef double reals __attribute__((vector_size(WIDTH * sizeof(double)), aligned(8), may_alias));

typedef float singles __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int64_t bit_masks __attribute__((vector_size(sizeof(reals))));

/* From [STEP - n] on: n values that leave a weight as it is, then ones that make it neutral. */
#define SIXTEEN(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x
static const double factors[2 * STEP] = {SIXTEEN(1), SIXTEEN(0)},
                                summands[2 * STEP] = {SIXTEEN(0), SIXTEEN(-INFINITY)};

SPECIALISED void combine(reals *into, const reals *other, row_operation kind) {
    if (kind == ROW_ADD) {
        *into += *other;
        return;
    }
    bit_masks keep = *into > *other;
    *into = (reals)(((bit_masks)*into & keep) | ((bit_masks)*other & ~keep));
}

SPECIALISED void add_step(reals *total, const double *weights, int64_t count, row_operation kind) {
    const reals *read = (const reals *)weights,
                *mask = (const reals *)((kind == ROW_ADD ? factors : summands) + STEP - count);
    reals terms[STEP / WIDTH];
    for (int line = 0; line < STEP / 8; line++)
        __builtin_prefetch((const char *)weights + AHEAD_BYTES + 64 * (size_t)line, 0,
                           SECOND_LEVEL);
    for (int i = 0; i < STEP / WIDTH; i++)
        terms[i] = kind == ROW_ADD ? read[i] * mask[i] : read[i] + mask[i];
    combine(&terms[0], &terms[1], kind);
    combine(&terms[2], &terms[3], kind);
    combine(&terms[0], &terms[2], kind);
    combine(total, &terms[0], kind);
}

SPECIALISED void reduce_row(const row_arrays *r, int64_t row, row_operation kind) {
    static const double starts[] = {0, -INFINITY};
    int64_t arc = r->offsets[row], stop = r->offsets[row + 1];
    double start = starts[kind == ROW_MAX && arc < stop];
    reals total = {start, start, start, start};
    for (; stop - arc > STEP; arc += STEP)
        add_step(&total, r->weights + arc, STEP, kind);
    add_step(&total, r->weights + arc, stop - arc, kind);
    reals turned = {total[2], total[3], total[0], total[1]};
    combine(&total, &turned, kind);
    r->y[row] = kind == ROW_ADD ? total[0] + total[1] : GREATER(total[0], total[1]);
}

SPECIALISED double gather_step(const row_arrays *r, int64_t arc, int64_t count,
                               row_operation kind) {
    __builtin_prefetch((const char *)(r->columns + arc) + AHEAD_BYTES, 0, SECOND_LEVEL);
    size_t entry_bytes = kind == ROW_GATHER_SINGLE ? sizeof(float) : sizeof(double);
    reals total = {0};
    for (int i = 0; i < GATHER_STEP; i++)
        __builtin_prefetch((const char *)r->x + r->columns[arc + AHEAD_ARCS + i] * entry_bytes);
    for (int i = 0; i < GATHER_STEP; i += WIDTH) {
        const uint32_t *at = r->columns + arc + i;
        const float *narrow = r->x;
        const double *wide = r->x;
        reals terms =
            kind == ROW_GATHER_SINGLE
                ? __builtin_convertvector(
                      (singles){narrow[at[0]], narrow[at[1]], narrow[at[2]], narrow[at[3]]}, reals)
                : (reals){wide[at[0]], wide[at[1]], wide[at[2]], wide[at[3]]};
        if (count < GATHER_STEP || !__builtin_constant_p(count))
            terms *= *(const reals *)(factors + STEP - count + i);
        if (kind == ROW_SPMV)
            terms *= *(const reals *)(r->weights + arc + i);
        total += terms;
    }
    return (total[0] + total[2]) + (total[1] + total[3]);
}

SPECIALISED void multiply_row(const row_arrays *r, int64_t row, row_operation kind) {
    int64_t arc = r->offsets[row], stop = r->offsets[row + 1];
    double total = 0;
    for (; stop - arc > GATHER_STEP; arc += GATHER_STEP)
        total += gather_step(r, arc, GATHER_STEP, kind);
    *row_result(r, row) = total + gather_step(r, arc, stop - arc, kind);
}

SPECIALISED void run_rows_of(const row_arrays r, int64_t first, int64_t end, row_operation kind) {
    for (int64_t row = first; row < end; row++) {
        if (row_reads_vector(kind))
            multiply_row(&r, row, kind);
        else
            reduce_row(&r, row, kind);
    }
}

CPU_TUNED static void run_range(row_operation kind, row_arrays r, int64_t first, int64_t end) {
    if (kind == ROW_ADD)
        run_rows_of(r, first, end, ROW_ADD);
    else if (kind == ROW_MAX)
        run_rows_of(r, first, end, ROW_MAX);
    else if (kind == ROW_SPMV)
        run_rows_of(r, first, end, ROW_SPMV);
    else if (kind == ROW_GATHER)
        run_rows_of(r, first, end, ROW_GATHER);
    else
        run_rows_of(r, first, end, ROW_GATHER_SINGLE);
}

void host_run_rows(row_operation kind, const row_arrays *rows, int64_t first, int64_t end) {
    row_arrays r = *rows;
    r.x = r.order ? r.ordered_x : r.x;
    if (kind == ROW_COPY)
        memcpy(r.y + r.offsets[first], r.weights + r.offsets[first],
               (size_t)(r.offsets[end] - r.offsets[first]) * sizeof *r.y);
    else
        run_range(kind, r, first, end);
}

void host_order_vector(row_operation kind, const row_arrays *rows, int64_t first, int64_t end) {
    const row_arrays r = *rows;
    bool single = kind == ROW_GATHER_SINGLE;
    for (int64_t i = first; i < end; i++)
        vector_set(r.ordered_x, i, single, vector_entry(r.x, r.order[i], single));
}
