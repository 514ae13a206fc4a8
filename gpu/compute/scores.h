/* PageRank's update of its scores, which the host and the GPU both carry out. */
#pragma once

#include "gpu/compute/row_work.h"

typedef struct score_totals {
    double change, sunk; /* in the scores; and the scores of vertices without neighbours */
} score_totals;

/* On a GPU: what this rank's last update found, and how many sweeps have counted so far. */
typedef struct score_state {
    score_totals totals;
    int64_t sweeps;
} score_state;

/* PageRank's step between two sweeps: score = base + damping × sum, shared among the neighbours. */
typedef struct score_update {
    int64_t rows;
    const int64_t *offsets;
    const double *sums;
    double *scores;
    void *shares;
    bool single;
    double base, damping;

    score_state *state;
    /* If the host does not wait between sweeps, the other ranks' totals are here, and the device
     * works out `base` itself. It leaves the scores alone once they have converged. */
    const score_totals *others;
    int rank, ranks;
    double vertices, tolerance;
} score_update;

HOST_AND_DEVICE static inline double score_base(double damping, double sunk, double vertices) {
    return (1 - damping + damping * sunk) / vertices;
}

/* For an update with `others`: sets its base, and says whether it is still needed. Every rank adds
 * in the same order, and so decides alike. */
HOST_AND_DEVICE static inline bool score_update_prepare(score_update *u) {
    score_totals all = {0, 0};
    for (int rank = 0; rank < u->ranks; rank++) {
        const score_totals *one =
            rank == u->rank ? &u->state->totals : &u->others[rank - (rank > u->rank)];
        all.change += one->change;
        all.sunk += one->sunk;
    }
    u->base = score_base(u->damping, all.sunk, u->vertices);
    return !u->state->sweeps || all.change >= u->tolerance;
}

/* The update without damping is the one that sets the first scores. */
HOST_AND_DEVICE static inline void score_update_conclude(const score_update *u,
                                                         score_totals totals) {
    u->state->totals = totals;
    u->state->sweeps = u->damping > 0 ? u->state->sweeps + 1 : 0;
}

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
