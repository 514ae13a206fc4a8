/* A clock cheap enough to read twice in a round of a fraction of a microsecond. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct round_clock {
    bool counts_cycles; /* or else it is MPI_Wtime */
    double tick_seconds, origin_seconds;
    int64_t origin_ticks;
} round_clock;

/* Not collective. With `real_time` it uses the cycle counter, if that is steady, and spends a few
 * milliseconds calibrating it against MPI_Wtime. */
round_clock clock_open(bool real_time);

static inline int64_t clock_ticks(const round_clock *clock) {
#ifdef __x86_64__
    if (clock->counts_cycles)
        return (int64_t)__builtin_ia32_rdtsc();
#endif
    return (int64_t)((MPI_Wtime() - clock->origin_seconds) * 1e9);
}

/* Converts a reading of clock_ticks to the time that MPI_Wtime would have given. */
static inline double clock_seconds(const round_clock *clock, int64_t ticks) {
    return clock->origin_seconds + (double)(ticks - clock->origin_ticks) * clock->tick_seconds;
}

/* MPI_Wtime, and how long the calling thread has so far been ready to run but without a core. */
typedef struct thread_times {
    double seconds, kept_waiting_seconds; /* sleep does not count as waiting */
} thread_times;

thread_times clock_thread_times(void);

/* The fraction of the time after `since` that the thread spent waiting for a core; 0 if Linux does
 * not say. */
double clock_absent_share(thread_times since);
