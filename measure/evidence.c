/* Turns are compared in pairs, by Wilcoxon's signed-rank test. Launches are compared by Student's
 * t-test, and by Yuen's trimmed test, in which one disturbed launch cannot hide a difference. */
#include "measure/evidence.h"

#include <math.h>

#include "base/compiler.h"
#include "measure/samples.h"

/* The z-score for a one-sided 1%. It is that strict because the test is repeated as turns are
 * added. */
#define CLEAR_SCORE 2.33
#define WORTH_TELLING_RATIO 1.07
/* For each of the two tests. */
#define FALSE_ALARM_CHANCE 0.02

bool turns_show_slower(const turn_times *a, const turn_times *b, double ratio) {
    double gaps[MOST_TURNS], above = 0;
    int count = 0;
    for (int turn = 0; a->group == b->group && turn < MOST_TURNS; turn++)
        if (a->seconds[turn] > 0 && b->seconds[turn] > 0)
            gaps[count++] = log((double)a->seconds[turn] / (double)b->seconds[turn] / ratio);
    /* The sum of the positive signed ranks equals the number of pairs i <= j whose gaps have a
     * positive sum, so no sorting is needed. */
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++)
            above += gaps[i] + gaps[j] > 0;
    double n = count;
    return above - n * (n + 1) / 4 > CLEAR_SCORE * sqrt(n * (n + 1) * (2 * n + 1) / 24);
}

bool turns_leave_doubt(const turn_times *a, const turn_times *b) {
    return !turns_show_slower(a, b, 1) && !turns_show_slower(b, a, 1) &&
           !(turns_show_slower(a, b, 1 / WORTH_TELLING_RATIO) &&
             turns_show_slower(b, a, 1 / WORTH_TELLING_RATIO));
}

/* The chance of Student's t beyond ±t (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double chance_beyond(double t, int freedom) {
    double angle = atan(fabs(t) / sqrt(freedom)), term = freedom % 2 ? cos(angle) : 1, sum = 0;
    for (int power = freedom % 2; power < freedom - 1; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
    }
    return 1 - (freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

static double t_at_95(int freedom) {
    double low = 0, high = 16;
    for (int step = 0; step < 20; step++)
        *(chance_beyond((low + high) / 2, freedom) > 0.05 ? &low : &high) = (low + high) / 2;
    return high;
}

/* The mean of the logarithms, leaving out `trim` values at each end. For the variance, those are
 * replaced by the nearest kept value (winsorised). */
static mean_estimate estimate_mean(const double *sorted, int count, int trim) {
    double kept = count - 2 * trim, sum = 0, all = 0, squares = 0, origin = log(sorted[count / 2]);
    for (int i = 0; i < count; i++) {
        double x = log(sorted[GREATER(trim, LESSER(i, count - 1 - trim))]) - origin;
        sum += i >= trim && i < count - trim ? x : 0;
        all += x;
        squares += x * x;
    }
    double spread = fmax(squares - all * all / count, 0);
    return (mean_estimate){origin + sum / kept, kept > 1 ? spread / (kept * (kept - 1)) : 0,
                           (int)kept - 1};
}

launch_times launches_summarise(double *times, int count) {
    double median = (samples_upper_median(times, (size_t)count) + times[(count - 1) / 2]) / 2;
    launch_times all = {count,
                        median,
                        median,
                        median,
                        estimate_mean(times, count, 0),
                        estimate_mean(times, count, count / 5)};
    double reach = count > 1 ? t_at_95(count - 1) * sqrt(all.whole.variance) : 0;
    all.low = fmin(median, exp(all.whole.mean - reach));
    all.high = fmax(median, exp(all.whole.mean + reach));
    return all;
}

static bool is_above(mean_estimate a, mean_estimate b, double chance) {
    return a.mean > b.mean &&
           chance_beyond((a.mean - b.mean) / sqrt(fmax(a.variance + b.variance, 1e-30)),
                         2 * LESSER(a.freedom, b.freedom)) < chance;
}

bool launches_show_slower(const launch_times *a, const launch_times *b, int comparisons) {
    double chance = FALSE_ALARM_CHANCE / GREATER(comparisons, 1);
    return LESSER(a->count, b->count) > 1 && a->median > TIE_RATIO * b->median &&
           (is_above(a->whole, b->whole, chance) || is_above(a->trimmed, b->trimmed, chance));
}
