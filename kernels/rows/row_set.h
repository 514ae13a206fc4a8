/* Some or all of a rank's rows, or of their arcs. */
#pragma once

#include "graph/graph.h"

typedef struct row_set {
    const graph *graph;
    /* The rest is zero for the whole graph. A row has all its arcs, or none. */
    int64_t count;
    int64_t *offsets; /* as if the arcs followed each other */
    uint32_t *rows;   /* ascending; NULL if there is one for each of the graph's */
    double *results;  /* with `rows`: those of all rows, among which a kernel writes these */
} row_set;

static inline int64_t row_set_count(const row_set *set) {
    return set->offsets ? set->count : set->graph->owned;
}

static inline const int64_t *row_set_offsets(const row_set *set) {
    return set->offsets ? set->offsets : set->graph->offsets;
}

static inline int64_t row_set_arcs(const row_set *set) {
    return row_set_offsets(set)[row_set_count(set)];
}

/* How far the arcs of the set's row lie from where its offsets put them. */
static inline int64_t row_set_shift(const row_set *set, int64_t row) {
    return set->graph->offsets[set->rows ? set->rows[row] : row] - row_set_offsets(set)[row];
}
