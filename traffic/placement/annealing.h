/* Simulated annealing. The temperature is steered so that a target share of the worsening moves is
 * accepted, so it works at any scale of cost. Effort is counted rather than timed, so a seed always
 * gives the same result. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/random.h"

typedef struct annealing {
    uint64_t seed;
    double heat;           /* the share of worsening moves to take at first */
    int64_t moves, effort; /* it ends when either is used up; effort is in arcs visited */
} annealing;

typedef struct annealer {
    annealing plan;
    uint64_t draws;
    int64_t moves, effort; /* so far; the caller adds to `effort` */
    double share, temperature;
} annealer;

enum { ANNEALING_STEPS = 32 };

static inline int annealer_draw(annealer *n, int64_t bound) {
    return (int)((random_at(n->plan.seed, n->draws++) >> 32) * (uint64_t)bound >> 32);
}

/* Counts a move, and returns whether this cooling step still has the budget for it. */
static inline bool annealer_goes_on(annealer *n, int step) {
    return n->moves++ * ANNEALING_STEPS < n->plan.moves * (step + 1) &&
           n->effort * ANNEALING_STEPS < n->plan.effort * (step + 1);
}

/* Lowers the target share step by step. The last step accepts no worsening moves. */
static inline void annealer_begin_step(annealer *n, int step) {
    const double coolest = 0.02;
    n->share = step + 1 < ANNEALING_STEPS
                   ? n->plan.heat * pow(coolest, (double)step / ANNEALING_STEPS)
                   : 0;
}

static inline bool annealer_takes(annealer *n, double loss) {
    const double correction = 0.03;
    if (loss <= 0 || n->share <= 0)
        return loss <= 0;
    if (n->temperature <= 0)
        n->temperature = loss / 32;
    bool takes = loss < 16 * n->temperature &&
                 loss < -n->temperature * log(random_unit(random_at(n->plan.seed, n->draws++)));
    n->temperature *= takes ? 1 - correction : 1 + correction * n->share;
    return takes;
}
