/* Series of times, and their order statistics. None of it is collective. */
#pragma once

#include "comm/context.h"

typedef struct series {
    float *seconds;
    size_t count;
    size_t dropped; /* samples below all of these, which were counted and not kept */
} series;

void series_append(context *ctx, series *s, const double *seconds, size_t count);
void series_free(series *s);

/* Keeps only the largest samples, enough for the 99th percentile and the maximum of `total`
 * samples, so that a long run's memory stays bounded. The order is lost, and the other figures of a
 * summary are no longer right. */
void series_keep_tail(context *ctx, series *s, size_t total);

typedef struct summary {
    double median, low, high, p99, max; /* low and high bound the median at 95% */
} summary;

/* Leaves the series in its order. All zero if it is empty, or on failure. */
summary series_summarise(context *ctx, const series *s);

/* Below this many samples no 95% interval exists, and low and high are just the extremes. */
enum { LEAST_INTERVAL_SAMPLES = 6 };

/* Sorts them. Of an even number it takes the larger of the middle two. */
double samples_upper_median(double *values, size_t count);
