/* Charts of timed cases. A series is one engine, method or kernel, on one memory, in one run. */
#pragma once

#include "report/html/svg.h"
#include "report/saved_run.h"

enum { SERIES_LABEL_BYTES = 128 };

typedef struct chart_point {
    const value *row;
    int series;
    double extent; /* the size or the rank count */
    row_times times;
} chart_point;

typedef struct chart {
    char name[2 * SERIES_LABEL_BYTES];
    bool by_ranks;
    int series_count, point_count;
    char (*labels)[SERIES_LABEL_BYTES];
    chart_point *points; /* by series, then extent */
} chart;

/* The time, or the data rate, against the extent. */
void chart_write_curves(FILE *out, const chart *c, bool rates);

/* For a single extent: a line for each series, with its interval. */
void chart_write_dots(FILE *out, const chart *c);
