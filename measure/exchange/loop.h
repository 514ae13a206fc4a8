/* The timing loop of the exchange modes. A slice is a run of back-to-back rounds, which all ranks
 * begin at one instant.
 */
#pragma once

#include "measure/diagnosis/common_clock.h"
#include "measure/exchange/workload.h"
#include "measure/result.h"

/* A simulator holds every rank's marks in one process. */
static inline int timer_most_rounds(void) {
    return port.one_process ? 64 : 8192;
}

typedef struct ranked_time {
    double seconds;
    int rank;
} ranked_time;

/* The last slice, on this rank. */
typedef struct slice_timer {
    context *ctx;
    common_clock clock;
    int rounds;
    round_marks *marks;  /* rounds + 1: a round ends when the next begins */
    double absent_share; /* of its time, this rank was off its core */
    double *scratch;     /* room for 5 times the rounds */
    ranked_time *latest;
} slice_timer;

/* Collective; a failure is noted in the context. A slice can hold at least one `queue`. */
void timer_open(context *ctx, slice_timer *timer, int64_t queue);
void timer_close(slice_timer *timer);

/* Collective. Times `rounds` rounds, and returns the slowest rank's seconds for them all. */
double timer_run(slice_timer *timer, workload *w, round_part part, int rounds, bool for_profilers);

static inline double timer_seconds(const slice_timer *timer, int64_t from_tick, int64_t to_tick) {
    return (double)(to_tick - from_tick) * timer->clock.own.tick_seconds;
}

/* Collective. Adds the whole of the last slice to this rank's lateness and blame. */
void timer_find_lateness(slice_timer *timer, rank_figures *mine);

/* The seconds that this rank spent outside its wait, in a round of the last slice. */
double timer_own_seconds(const slice_timer *timer, const workload *w);
