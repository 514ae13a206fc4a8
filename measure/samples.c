/* Nearest-rank quantiles, and Le Boudec's distribution-free interval for the median. */
#include "measure/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/radix.h"
#include "comm/context.h"

void series_append(context *ctx, series *s, const double *seconds, size_t count) {
    if (!context_grow(ctx, &s->seconds, (s->count + count) * sizeof *s->seconds))
        return;
    for (size_t i = 0; i < count; i++)
        s->seconds[s->count++] = seconds[i] > 0 ? (float)seconds[i] : 0;
}

void series_free(series *s) {
    alloc_free(s->seconds);
    *s = (series){0};
}

/* The result lies in `*space`, which the caller frees. NULL if there is nothing, or no room. */
static const float *sorted_copy(context *ctx, const series *s, float **space) {
    if (!(*space = s->count ? NEW(ctx, float, 2 * s->count) : NULL))
        return NULL;
    memcpy(*space, s->seconds, s->count * sizeof **space);
    /* Floats that are not negative sort as their bits do. */
    return radix_sort(*space, *space + s->count, s->count, sizeof **space, 32);
}

void series_keep_tail(context *ctx, series *s, size_t total) {
    size_t kept = total / 100 + 1;
    float *space = NULL;
    const float *sorted = s->count > 2 * kept ? sorted_copy(ctx, s, &space) : NULL;
    if (sorted) {
        memcpy(s->seconds, sorted + s->count - kept, kept * sizeof *sorted);
        s->dropped += s->count - kept;
        s->count = kept;
    }
    alloc_free(space);
}

/* The sample at a position counted from 1, dropped samples included. It is clamped to those that
 * were kept. */
static double at_position(const series *s, const float *sorted, double position) {
    return sorted[(size_t)fmin(fmax(position - (double)s->dropped, 1), (double)s->count) - 1];
}

summary series_summarise(context *ctx, const series *s) {
    float *space = NULL;
    const float *sorted = sorted_copy(ctx, s, &space);
    if (!sorted)
        return (summary){0};
    double n = (double)(s->count + s->dropped), reach = 1.96 * sqrt(n);
    summary found = {at_position(s, sorted, ceil(n / 2)),
                     at_position(s, sorted, floor((n - reach) / 2)),
                     at_position(s, sorted, ceil(1 + (n + reach) / 2)),
                     at_position(s, sorted, ceil(n * 99 / 100)), at_position(s, sorted, n)};
    alloc_free(space);
    return found;
}

double samples_upper_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_reals);
    return values[count / 2];
}
