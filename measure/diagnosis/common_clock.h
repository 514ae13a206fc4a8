/* Lets each rank convert its own clock to rank 0's. Starting from a barrier would not do, since
 * ranks leave one at different times. */
#pragma once

#include "base/clock.h"
#include "comm/context.h"

/* At the time `at` of this rank's clock, rank 0's read `at + offset`, give or take `error`. */
typedef struct clock_fix {
    double at, offset, error;
} clock_fix;

typedef struct common_clock {
    round_clock own;
    int fixes;
    clock_fix first, latest;
    double drift; /* of the offset, in seconds a second */
    /* The same on all ranks: the largest error, and rank 0's time at the first and the latest
     * fix. */
    double error_seconds, first_fixed, last_fixed;
} common_clock;

/* Collective. Measures the offset; from the second call on, the drift too. Before the first, only
 * `own` is set. */
void common_clock_fix(context *ctx, common_clock *clock);

/* Collective. Takes a new fix if `now`, which must be the same on all ranks, is too long after the
 * last one for the drift estimate to be trusted. */
void common_clock_keep(context *ctx, common_clock *clock, double now);

static inline double common_clock_seconds(const common_clock *clock, int64_t ticks) {
    double own = clock_seconds(&clock->own, ticks);
    return own + clock->latest.offset + clock->drift * (own - clock->latest.at);
}

static inline double common_clock_now(const common_clock *clock) {
    return common_clock_seconds(clock, clock_ticks(&clock->own));
}

/* Collective. Waits until an instant that all ranks agree on, and returns it. A barrier would not
 * do: data from the ranks that leave it first would delay the messages that release the others. */
double common_clock_meet(context *ctx, const common_clock *clock);

/* The largest among the ranks, against rank 0. Drifts are in seconds a second. */
typedef struct clock_spread {
    double offset, offset_error, drift, drift_error;
} clock_spread;

/* Collective. It needs two fixes. */
clock_spread common_clock_spread(context *ctx, const common_clock *clock);
