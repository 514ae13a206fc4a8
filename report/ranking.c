/* docs/method.md gives the rules. */
#include "report/ranking.h"

#include <math.h>
#include <stdlib.h>

static int compare_medians(const void *first, const void *second) {
    double a = ((const standing *)first)->row->seconds.median,
           b = ((const standing *)second)->row->seconds.median;
    return (a > b) - (a < b);
}

bool ranking_is_slower(double median, double low, double other_median, double other_high) {
    return low > other_high && median > TIE_RATIO * other_median;
}

bool ranking_row_is_slower(const result *a, const result *b) {
    return ranking_is_slower(a->seconds.median, a->seconds.low, b->seconds.median,
                             b->seconds.high) ||
           (a->seconds.median > TIE_RATIO * b->seconds.median &&
            turns_show_slower(&a->turns, &b->turns, 1));
}

void ranking_sort(standing *standings, int count) {
    qsort(standings, (size_t)count, sizeof *standings, compare_medians);
    for (int i = 0, leader = 0; i < count; i++) {
        if (ranking_row_is_slower(standings[i].row, standings[leader].row))
            leader = i;
        standings[i].place = leader + 1;
        standings[i].tied = standings[leader].tied = i > leader;
    }
}

const result *ranking_choose(standing *standings, int count, const result *baseline) {
    ranking_sort(standings, count);
    for (int i = 0; i < count; i++)
        if (standings[i].row == baseline && standings[i].place > 1)
            return standings->row;
    return baseline;
}

/* Least squares on relative errors, so that the largest sizes do not decide the start-up cost. */
bool ranking_fit(const standing *rows, int count, cost_fit *fit) {
    double uu = 0, uv = 0, vv = 0, u_sum = 0, v_sum = 0;
    bool varied = false;
    for (int i = 0; i < count; i++) {
        double u = 1 / fmax(rows[i].row->seconds.median, 1e-12), v = u * (double)rows[i].row->bytes;
        uu += u * u;
        uv += u * v;
        vv += v * v;
        u_sum += u;
        v_sum += v;
        varied |= rows[i].row->bytes != rows[0].row->bytes;
    }
    double determinant = uu * vv - uv * uv;
    if (!varied || !(determinant > 0))
        return false;
    *fit = (cost_fit){(u_sum * vv - v_sum * uv) / determinant,
                      (v_sum * uu - u_sum * uv) / determinant, 0};
    if (fit->startup_seconds < 0)
        *fit = (cost_fit){0, v_sum / vv, 0};
    if (fit->per_byte_seconds < 0)
        *fit = (cost_fit){u_sum / uu, 0, 0};
    for (int i = 0; i < count; i++) {
        double predicted =
            fit->startup_seconds + fit->per_byte_seconds * (double)rows[i].row->bytes;
        fit->worst_error =
            fmax(fit->worst_error, fabs(predicted / fmax(rows[i].row->seconds.median, 1e-12) - 1));
    }
    return true;
}
