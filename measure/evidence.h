/* Whether one thing is slower than another, from repeated times. docs/method.md gives the rules.
 * None of it is collective. */
#pragma once

#include <stdbool.h>

/* Medians within this ratio are a tie. Where the buffers happen to lie moves a median by this much,
 * however narrow its interval. */
#define TIE_RATIO 1.02

enum { MOST_TURNS = 64 };

/* A case's time in each turn, or 0 for a turn that it did not share with other cases. */
typedef struct turn_times {
    int group; /* only cases of one group took turns together */
    float seconds[MOST_TURNS];
} turn_times;

/* Whether, turn for turn, the first clearly takes over `ratio` times as long as the second. */
bool turns_show_slower(const turn_times *a, const turn_times *b, double ratio);

/* Whether more turns could still show a difference that matters. */
bool turns_leave_doubt(const turn_times *a, const turn_times *b);

typedef struct mean_estimate {
    double mean, variance; /* `variance` is that of the mean */
    int freedom;
} mean_estimate;

/* Statistics of several launches' times. `whole` and `trimmed` estimate the mean of their
 * logarithms, with and without the extremes. */
typedef struct launch_times {
    int count;
    double median, low, high; /* not logarithms; the interval is at 95% */
    mean_estimate whole, trimmed;
} launch_times;

/* Sorts the times, which are above 0. */
launch_times launches_summarise(double *times, int count);

/* One time over another: the ratio of their medians, and its interval. */
typedef struct launch_ratio {
    double median, low, high;
} launch_ratio;

/* Of 20 sets of `comparisons` intervals, at most 1 has an interval that misses. With under two
 * launches on a side, it has no ends. If both were timed in the same launches, `paired` sums up
 * each launch's own ratio; otherwise it is NULL. */
launch_ratio launches_compare(const launch_times *a, const launch_times *b,
                              const launch_times *paired, int comparisons);

static inline bool ratio_shows_slower(launch_ratio r) {
    return r.median > TIE_RATIO && r.low > 1;
}
