/* PageRank's update of its scores, which the host and the GPU both carry out. */
#pragma once

#include "gpu/compute/row_work.h"

/* PageRank's step between two iterations: score = base + damping × sum, shared among the
 * neighbours. */
typedef struct score_update {
    int64_t rows;
    const int64_t *offsets;
    const double *sums;
    double *scores;
    void *shares;
    bool single;
    double base, damping;
} score_update;

typedef struct score_totals {
    double change, sunk; /* in the scores; and the scores of vertices without neighbours */
} score_totals;

HOST_AND_DEVICE static inline void update_score(const score_update *u, int64_t row,
                                                score_totals *totals) {
    int64_t degree = u->offsets[row + 1] - u->offsets[row];
    double score = u->base + u->damping * u->sums[row], change = score - u->scores[row];
    u->scores[row] = score;
    totals->change += GREATER(change, -change);
    /* Arithmetic, since a branch on the degree would often be mispredicted. */
    totals->sunk += score * (degree == 0);
    vector_set(u->shares, row, u->single, score / (double)(degree + (degree == 0)));
}
