/* Turns are compared in pairs, by Wilcoxon's signed-rank test. Launches are compared by Student's
 * t-test, and by Yuen's trimmed test, in which one disturbed launch cannot hide a difference.
 * Cases of the same launches also get a paired t-test. */
#include "measure/evidence.h"

#include <math.h>

#include "base/compiler.h"
#include "measure/samples.h"

/* The z-score for a one-sided 1%. It is that strict because the test is repeated as turns are
 * added. */
#define CLEAR_SCORE 2.33
#define WORTH_TELLING_RATIO 1.07
/* The tests of launches share this equally. */
#define FALSE_ALARM_CHANCE 0.04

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

/* How far from an estimate the truth lies, but for this chance. */
static double reach_of(mean_estimate e, double chance) {
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 32; step++)
        *(chance_beyond(tan((low + high) / 2), e.freedom) > chance ? &low : &high) =
            (low + high) / 2;
    return tan(high) * sqrt(e.variance);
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
    double reach = count > 1 ? reach_of(all.whole, 0.05) : 0;
    all.low = fmin(median, exp(all.whole.mean - reach));
    all.high = fmax(median, exp(all.whole.mean + reach));
    return all;
}

static mean_estimate difference(mean_estimate a, mean_estimate b) {
    return (mean_estimate){a.mean - b.mean, a.variance + b.variance,
                           2 * LESSER(a.freedom, b.freedom)};
}

/* It keeps the ratios that no test rejects, so the interval and the verdict cannot disagree. */
launch_ratio launches_compare(const launch_times *a, const launch_times *b,
                              const launch_times *paired, int comparisons) {
    launch_ratio r = {a->median / b->median, 0, INFINITY};
    const mean_estimate gaps[] = {difference(a->whole, b->whole),
                                  difference(a->trimmed, b->trimmed),
                                  paired ? paired->whole : (mean_estimate){0}};
    for (int i = 0, tests = paired ? 3 : 2; i < tests && gaps[i].freedom > 0; i++) {
        double reach = reach_of(gaps[i], FALSE_ALARM_CHANCE / tests / GREATER(comparisons, 1));
        r.low = fmax(r.low, fmin(exp(gaps[i].mean - reach), r.median));
        r.high = fmin(r.high, fmax(exp(gaps[i].mean + reach), r.median));
    }
    return r;
}
