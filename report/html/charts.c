/* Curves against size, and dots for a single size. */
#include "report/html/charts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 560, LEFT = 92, RIGHT = WIDTH - 28, TOP = 40, BOTTOM = 320, LINE = 18 };

#define LETTER_WIDTH 6.4

/* The wide interval of a few launches would flatten a chart, so it ends at the frame. */
#define LONGEST_WHISKER 3

int chart_find_series(const chart *c, const char *label) {
    for (int i = 0; i < c->series_count; i++)
        if (!strcmp(c->series[i].label.text, label))
            return i;
    return -1;
}

int chart_add_series(context *ctx, chart *c, const char *label) {
    int series = chart_find_series(c, label);
    if (series >= 0 ||
        !context_grow(ctx, &c->series, (size_t)(c->series_count + 1) * sizeof *c->series))
        return series;
    chart_series *added = &c->series[c->series_count];
    snprintf(added->label.text, sizeof added->label.text, "%s", label);
    added->order = INT32_MAX;
    return c->series_count++;
}

chart_point *chart_add(context *ctx, chart *c, const pooled_case *of, const char *label,
                       double extent) {
    int series = chart_add_series(ctx, c, label);
    if (series < 0 ||
        !context_grow(ctx, &c->points, (size_t)(c->point_count + 1) * sizeof *c->points))
        return NULL;
    c->series[series].order = LESSER(c->series[series].order, of->order);
    c->points[c->point_count] = (chart_point){of, series, extent};
    return &c->points[c->point_count++];
}

void chart_free(chart *c) {
    alloc_free(c->series);
    alloc_free(c->points);
}

bool chart_has_one_extent(const chart *c) {
    for (int i = 1; i < c->point_count; i++)
        if (c->points[i].extent != c->points->extent)
            return false;
    return true;
}

/* A rate or an efficiency is something over the time, so the interval's ends swap. */
static row_times figures_of(const chart_point *p, chart_figure figure) {
    row_times t = p->of->times;
    double above = figure == FIGURE_RATE ? 1e6 * value_real(p->of->row, "bytes", 0)
                                         : 100 * p->efficiency * t.median;
    return figure == FIGURE_TIME ? t : (row_times){above / t.median, above / t.high, above / t.low};
}

/* Colours follow the order of the results, so that they stay from one chart to the next. */
static int style_of(const chart *c, int series) {
    int earlier = 0;
    for (int i = 0; i < c->series_count; i++)
        earlier += c->series[i].order < c->series[series].order;
    return earlier;
}

/* What sets a series apart goes after its label. */
static case_label marked_label(const chart *c, int series) {
    case_label label = c->series[series].label;
    bool merges = false, delivers = true;
    for (const chart_point *p = c->points; p < c->points + c->point_count; p++) {
        merges |= p->series == series && value_real(p->of->row, "merged", 0) > 0;
        delivers &= p->series != series || strcmp(value_text(p->of->row, "engine"), "null") != 0;
    }
    text_append(label.text, sizeof label.text, "%s",
                !delivers ? " (delivers nothing)"
                : merges  ? " (merges)"
                          : "");
    return label;
}

/* Capitals, as in a setting's name, are wider. */
static double label_width(const chart *c) {
    double longest = 0;
    for (int i = 0; i < c->series_count; i++) {
        case_label label = marked_label(c, i);
        double letters = 0;
        for (const char *at = label.text; *at; at++)
            letters += *at >= 'A' && *at <= 'Z' ? 1.35 : 1;
        longest = fmax(longest, letters);
    }
    return LETTER_WIDTH * longest;
}

static void write_mark(FILE *out, const chart *c, const chart_point *p, axis_unit unit, row_times f,
                       const double at[2]) {
    char tip[2 * sizeof(case_label)];
    snprintf(tip, sizeof tip, "%s: %s (%s to %s)", c->series[p->series].label.text,
             axis_spell(unit, f.median).text, axis_spell(unit, f.low).text,
             axis_spell(unit, f.high).text);
    svg_marker(out, style_of(c, p->series), at[0], at[1], tip);
}

static bool is_drawn(const chart_point *p, chart_figure figure) {
    return figure == FIGURE_TIME || (figures_of(p, figure).median > 0 && p->of->competes);
}

static void write_series(FILE *out, const chart *c, int series, chart_figure figure, const axis *x,
                         const axis *y) {
    const chart_point *end = c->points + c->point_count;
    fputs("<polyline points=\"", out);
    for (const chart_point *p = c->points; p < end; p++)
        if (p->series == series && is_drawn(p, figure))
            fprintf(out, "%.1f,%.1f ", axis_place(x, p->extent),
                    axis_place(y, figures_of(p, figure).median));
    fputc('"', out);
    svg_stroke(out, style_of(c, series));
    fputs("/>", out);
    for (const chart_point *p = c->points; p < end; p++) {
        if (p->series != series || !is_drawn(p, figure))
            continue;
        row_times f = figures_of(p, figure);
        double across = axis_place(x, p->extent);
        fprintf(out, "<path d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\" fill=\"none\" stroke=\"%s\"/>",
                across - 3, axis_place(y, f.low), axis_place(y, f.high),
                series_color(style_of(c, series)));
        write_mark(out, c, p, y->unit, f, (double[]){across, axis_place(y, f.median)});
    }
}

static void write_legend(FILE *out, const chart *c, int columns, double column_width) {
    for (int i = 0; i < c->series_count; i++) {
        int line = i / columns;
        svg_legend_entry(out, style_of(c, i), 16 + i % columns * column_width,
                         BOTTOM + 60 + line * LINE, marked_label(c, i).text);
    }
}

static const char *time_title(const chart *c) {
    return value_find(c->points->of->row, "recorded_us") ? "time of all exchanges"
                                                         : "time of a round";
}

static int by_extent(const void *first, const void *second) {
    const chart_point *a = first, *b = second;
    return (a->extent > b->extent) - (a->extent < b->extent);
}

/* From the largest down, leaving out any whose label would touch the one before. */
static void write_measured_ticks(FILE *out, const chart *c, chart_figure figure, const axis *x) {
    double free_until = INFINITY;
    for (int i = c->point_count; i-- > 0;) {
        double extent = c->points[i].extent, at = axis_place(x, extent),
               reach = LETTER_WIDTH * (double)(strlen(axis_spell(x->unit, extent).text) + 1) / 2;
        if (is_drawn(&c->points[i], figure) && at + reach <= free_until) {
            svg_tick(out, x, true, (double[]){BOTTOM, TOP}, extent);
            free_until = at - reach;
        }
    }
}

void chart_write_curves(FILE *out, chart *c, chart_figure figure) {
    const struct {
        axis_unit unit;
        const char *title, *caption;
    } figures[] = {{AXIS_MICROSECONDS, time_title(c), "median, slowest rank"},
                   {AXIS_BYTE_RATE, "data rate", "all ranks together"},
                   {AXIS_COUNT,
                    c->is_weak ? "weak-scaling efficiency" : "strong-scaling efficiency",
                    "percent"}};
    axis x = {c->x_unit, true, LEFT + 10, RIGHT, .has_own_ticks = c->x_unit == AXIS_COUNT},
         y = {figures[figure].unit, figure != FIGURE_EFFICIENCY, BOTTOM, TOP};
    qsort(c->points, (size_t)c->point_count, sizeof *c->points, by_extent);
    for (const chart_point *p = c->points; p < c->points + c->point_count; p++) {
        if (is_drawn(p, figure)) {
            axis_cover(&x, p->extent);
            axis_cover(&y, fmax(figures_of(p, figure).low,
                                figures_of(p, figure).median / LONGEST_WHISKER));

            axis_cover(&y, y.logarithmic ? fmin(figures_of(p, figure).high,
                                                figures_of(p, figure).median * LONGEST_WHISKER)
                                         : 1.1 * fmin(figures_of(p, figure).median, 1e4));
        }
    }
    if (y.most <= 0)
        return;
    axis_round(&x);
    axis_round(&y);
    char title[sizeof c->name + 32];
    snprintf(title, sizeof title, "%s: %s", c->name, figures[figure].title);
    double column_width = label_width(c) + 48;
    int columns = (int)fmax((WIDTH - 24) / column_width, 1),
        lines = (c->series_count + columns - 1) / columns;
    svg_begin(out, title, fmax(WIDTH, column_width + 24), BOTTOM + 60 + lines * LINE);
    if (x.has_own_ticks)
        write_measured_ticks(out, c, figure, &x);
    svg_axis(out, &x, true, BOTTOM, TOP, c->x_caption);
    svg_axis(out, &y, false, LEFT, RIGHT, figures[figure].caption);
    for (int series = 0; series < c->series_count; series++)
        write_series(out, c, series, figure, &x, &y);
    write_legend(out, c, columns, column_width);
    svg_end(out);
}

void chart_write_dots(FILE *out, const chart *c) {
    double left = label_width(c) + 24, width = fmax(WIDTH, left + 380),
           bottom = TOP + (LINE + 4) * c->point_count;
    axis x = {AXIS_MICROSECONDS, true, left, width - 84};
    for (const chart_point *p = c->points; p < c->points + c->point_count; p++) {
        axis_cover(&x, fmax(p->of->times.low, p->of->times.median / LONGEST_WHISKER));
        axis_cover(&x, fmin(p->of->times.high, p->of->times.median * LONGEST_WHISKER));
    }
    axis_round(&x);
    char title[sizeof c->name + 96];
    bool has_size = c->x_unit == AXIS_BYTES && c->points->of->size_bytes >= 0;
    snprintf(title, sizeof title, "%s%s%s: %s", c->name, has_size ? " at " : "",
             has_size ? text_bytes(c->points->extent).text : "", time_title(c));
    svg_begin(out, title, width, bottom + 48);
    svg_axis(out, &x, true, bottom, TOP, "median, slowest rank");
    for (int i = 0; i < c->point_count; i++) {
        const chart_point *p = &c->points[i];
        double y = TOP + (LINE + 4) * (i + 0.5);
        svg_label(out, left - 12, y, ANCHOR_END, marked_label(c, p->series).text);
        svg_line(out, x.from, y, x.to, y, "#eee");
        fprintf(out, "<path d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\" fill=\"none\" stroke=\"%s\"/>",
                axis_place(&x, p->of->times.low), y - 4, axis_place(&x, p->of->times.high),
                series_color(style_of(c, p->series)));
        write_mark(out, c, p, x.unit, p->of->times,
                   (double[]){axis_place(&x, p->of->times.median), y});
        svg_label(out, width - 12, y, ANCHOR_END, text_seconds(p->of->times.median * 1e-6).text);
    }
    svg_end(out);
}
