/* Some or all of a rank's rows. */
#pragma once

#include "graph/graph.h"

typedef struct row_set {
    const graph *graph;
    /* The rest is zero for all the rows. */
    int64_t count;
    uint32_t *rows;   /* ascending */
    int64_t *offsets; /* as if their arcs followed each other */
    bool is_interior; /* none of them has a ghost */
    double *results;  /* where a kernel on part of the rows writes, among all rows' */
} row_set;

static inline int64_t row_set_count(const row_set *set) {
    return set->rows ? set->count : set->graph->owned;
}

static inline const int64_t *row_set_offsets(const row_set *set) {
    return set->rows ? set->offsets : set->graph->offsets;
}

static inline int64_t row_set_arcs(const row_set *set) {
    return row_set_offsets(set)[row_set_count(set)];
}

/* How far the arcs of the set's row lie from where its offsets put them. */
static inline int64_t row_set_shift(const row_set *set, int64_t row) {
    return set->rows ? set->graph->offsets[set->rows[row]] - set->offsets[row] : 0;
}
