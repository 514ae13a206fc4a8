/* Charts of timed cases. A series is one line: an engine, a method or a kernel, in one
 * configuration. */
#pragma once

#include "report/html/svg.h"
#include "report/pool.h"

/* More lines than these cannot be told apart. */
enum { MOST_CURVES = 16, MOST_DOTS = 64 };

typedef struct chart_point {
    const pooled_case *of;
    int series;
    double extent; /* along the horizontal axis */
    double efficiency;
} chart_point;

typedef struct chart_series {
    case_label label;
    int order; /* of its first case */
} chart_series;

typedef struct chart {
    char name[2 * LABEL_BYTES];
    axis_unit x_unit;
    const char *x_caption;
    bool is_weak;
    int series_count, point_count;
    chart_series *series;
    chart_point *points;
} chart;

/* Each gives -1, or NULL, if there is none or no room for one. */
int chart_find_series(const chart *c, const char *label);
int chart_add_series(context *ctx, chart *c, const char *label);
chart_point *chart_add(context *ctx, chart *c, const pooled_case *of, const char *label,
                       double extent);
void chart_free(chart *c);

bool chart_has_one_extent(const chart *c);

typedef enum { FIGURE_TIME, FIGURE_RATE, FIGURE_EFFICIENCY } chart_figure;

/* Sorts the points. */
void chart_write_curves(FILE *out, chart *c, chart_figure figure);

/* For a single extent: a line for each series, with its interval. */
void chart_write_dots(FILE *out, const chart *c);
