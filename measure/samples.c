/* Nearest-rank quantiles, and Le Boudec's distribution-free interval for the median. */
#include "measure/samples.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/radix.h"

void series_append(context *ctx, series *s, const double *seconds, size_t count) {
    if (!alloc_grow(ctx, &s->seconds, (s->count + count) * sizeof *s->seconds))
        return;
    for (size_t i = 0; i < count; i++)
        s->seconds[s->count++] = seconds[i] > 0 ? (float)seconds[i] : 0;
}

void series_free(series *s) {
    alloc_free(s->seconds);
    *s = (series){0};
}

/* Positions count from 1, and are held within the series. */
static double at_position(const float *sorted, size_t count, double position) {
    return sorted[(size_t)fmin(fmax(position, 1), (double)count) - 1];
}

summary series_summarise(context *ctx, const series *s) {
    size_t count = s->count;
    float *space = count ? NEW(ctx, float, 2 * count) : NULL;
    if (!space)
        return (summary){0};
    /* Floats that are not negative sort as their bits do. */
    const float *sorted = radix_sort(memcpy(space, s->seconds, count * sizeof *space),
                                     space + count, count, sizeof *space, 32);
    double n = (double)count, reach = 1.96 * sqrt(n);
    summary found = {at_position(sorted, count, ceil(n / 2)),
                     at_position(sorted, count, floor((n - reach) / 2)),
                     at_position(sorted, count, ceil(1 + (n + reach) / 2)),
                     at_position(sorted, count, ceil(n * 99 / 100)), sorted[count - 1]};
    alloc_free(space);
    return found;
}
