/* A value for each row of the local graph, on OpenMP threads or on the GPU. None is collective. */
#pragma once

#include "comm/memory.h"
#include "gpu/compute/row_work.h"
#include "kernels/rows/row_set.h"

typedef struct row_kernel {
    memory memory;
    row_operation kind;
    row_arrays rows;
    int lanes, pieces;
    int64_t *cuts;  /* where each lane's pieces begin, for equal arcs */
    int64_t *taken; /* how many of each lane's have been handed out, a cache line apart */
    double bytes;   /* what a pass reads and writes, each array counted once */
    void *arrays[11];
    int array_count;
} row_kernel;

/* The vector that `spmv` multiplies, by a vertex's global number. */
static inline double row_test_entry(uint64_t vertex) {
    return (double)(1 + vertex % 8);
}

/* Lays out a copy of the rows where it will be read. `pieces` for each lane may be 0, to choose.
 * `x` has an entry for each column, in the same memory; NULL stands for the test vector. A failure
 * is noted in the context. */
void row_kernel_open(row_kernel *s, const memory *m, const row_set *set, row_operation kind,
                     int pieces, const void *x);
void row_kernel_close(row_kernel *s);

/* On the host, the calling thread calls `between` after each of its pieces but the last. On a GPU
 * the work is only queued, until sweeper_finish. */
void row_kernel_run(const row_kernel *s, void (*between)(void *), void *data);
void row_kernel_finish(const row_kernel *s);

/* A lane's own rows begin here; the next lane's are their end. */
static inline int64_t row_kernel_first_row(const row_kernel *s, int lane) {
    return s->cuts[(int64_t)lane * s->pieces];
}

/* The sum of the rows' values. */
double row_kernel_total(const row_kernel *s);
