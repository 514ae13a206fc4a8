/* A value for each row of the local graph, on OpenMP threads or on the GPU. None is collective. */
#pragma once

#include "comm/memory.h"
#include "graph/graph.h"

typedef struct sweeper {
    memory memory;
    sweep_kind kind;
    sweep_rows rows;
    int lanes, pieces;
    int64_t *cuts;  /* where each lane's pieces begin, for equal arcs */
    int64_t *taken; /* how many of each lane's have been handed out, a cache line apart */
    double bytes;   /* what a sweep reads and writes, each array counted once */
    void *arrays[10];
    int array_count;
} sweeper;

/* The vector that `spmv` multiplies, by a vertex's global number. */
static inline double sweep_test_entry(uint64_t vertex) {
    return (double)(1 + vertex % 8);
}

/* Lays out a copy of the graph where it will be read. `pieces` for each lane may be 0, to choose.
 * `x` has an entry for each column, in the same memory; NULL stands for the test vector. A failure
 * is noted in the context. */
void sweeper_open(sweeper *s, const memory *m, const graph *g, sweep_kind kind, int pieces,
                  const void *x);
void sweeper_close(sweeper *s);

/* On the host, the calling thread calls `between` after each of its pieces but the last. On a GPU
 * the work is only queued, until sweeper_finish. */
void sweeper_run(const sweeper *s, void (*between)(void *), void *data);
void sweeper_finish(const sweeper *s);

/* A lane's own rows begin here; the next lane's are their end. */
static inline int64_t sweeper_first_row(const sweeper *s, int lane) {
    return s->cuts[(int64_t)lane * s->pieces];
}

/* The sum of the rows' values. */
double sweeper_total(const sweeper *s);
