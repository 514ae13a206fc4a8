/* Uses the time-stamp counter where the processor promises that its rate is constant. */
#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

static bool counter_is_steady(void) {
#ifdef __x86_64__
    enum { POWER_LEAF = 0x7, INVARIANT_COUNTER = 1 << 8 };
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(0x80000000U + POWER_LEAF, &a, &b, &c, &d) && (d & INVARIANT_COUNTER);
#else
    return false;
#endif
}

/* Reads both clocks at one instant. A try may be interrupted, so the quickest of several is
 * kept. */
static int64_t read_both(const round_clock *clock, double *seconds) {
    double tightest = INFINITY;
    int64_t ticks = 0;
    for (int attempt = 0; attempt < 8; attempt++) {
        double before = MPI_Wtime();
        int64_t now = clock_ticks(clock);
        double after = MPI_Wtime();
        if (after - before < tightest) {
            tightest = after - before;
            *seconds = (before + after) / 2;
            ticks = now;
        }
    }
    return ticks;
}

round_clock clock_open(bool real_time) {
    round_clock clock = {real_time && counter_is_steady(), 1e-9, MPI_Wtime()};
    if (clock.counts_cycles) {
        double start = 0, end = 0;
        int64_t first = read_both(&clock, &start);
        while (MPI_Wtime() < start + 0.004)
            continue;
        int64_t last = read_both(&clock, &end);
        clock.tick_seconds = (end - start) / (double)(last - first);
        clock.origin_seconds = end;
        clock.origin_ticks = last;
    }
    return clock;
}

thread_times clock_thread_times(void) {
    char line[128] = "", *waiting = line;
    FILE *file = fopen("/proc/thread-self/schedstat", "re");
    if (file && fgets(line, sizeof line, file))
        waiting += strcspn(line, " ");
    if (file)
        fclose(file);
    return (thread_times){MPI_Wtime(), 1e-9 * strtod(waiting, NULL)};
}

double clock_absent_share(thread_times since) {
    thread_times now = clock_thread_times();
    return fmin(
        (now.kept_waiting_seconds - since.kept_waiting_seconds) / (now.seconds - since.seconds), 1);
}
