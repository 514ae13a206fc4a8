/* Sorts the timed rows of all runs into charts, and names the winner at each size. */
#include <stdlib.h>
#include <string.h>

#include "comm/context.h"
#include "report/html/charts.h"
#include "report/html/parts.h"
#include "report/ranking.h"

/* With more lines than this, each run and memory gets a chart of its own. */
enum { MOST_SERIES = 16, MOST_MODES = 16 };

typedef struct selection {
    const char *mode;
    int run;            /* or -1 for all */
    const char *memory; /* or NULL for all */
} selection;

static const char *mode_of(const value *row) {
    return value_find(row, "kernel") ? "kernel" : value_text(row, "mode");
}

static bool is_selected(const selection *s, int run, const value *row) {
    return row_is_timed(row) && !strcmp(mode_of(row), s->mode) && (s->run < 0 || s->run == run) &&
           (!s->memory || !strcmp(value_text(row, "memory"), s->memory));
}

static int runs_selected(const saved_runs *runs, const selection *s) {
    int count = 0;
    for (int run = 0; run < runs->count; run++) {
        const value *row = saved_rows(&runs->runs[run]);
        while (row && !is_selected(s, run, row))
            row = row->next;
        count += row != NULL;
    }
    return count;
}

/* The mode is in the chart's name, and host memory goes without saying. */
static void label_series(const selection *s, const char *run_label, const value *row, char *label) {
    char name[SERIES_LABEL_BYTES / 2 - 2];
    row_case_name(row, false, name, sizeof name);
    size_t skipped = LESSER(strlen(value_text(row, "mode")), strlen(name));
    const char *memory = value_text(row, "memory");
    if (*memory && (s->memory || !strcmp(memory, "host")) && text_ends_with(name, memory) &&
        strlen(name) > skipped + strlen(memory) + 1)
        name[strlen(name) - strlen(memory) - 1] = '\0';
    snprintf(label, SERIES_LABEL_BYTES, "%s%s%s", run_label, run_label[0] ? ": " : "",
             name + skipped + (name[skipped] == ' '));
}

static void add_point(context *ctx, chart *c, const char *label, const value *row,
                      int first_of_run) {
    int series = first_of_run;
    while (series < c->series_count && strcmp(c->labels[series], label) != 0)
        series++;
    if (!context_grow(ctx, &c->labels, (size_t)(series + 1) * sizeof *c->labels) ||
        !context_grow(ctx, &c->points, (size_t)(c->point_count + 1) * sizeof *c->points))
        return;
    memcpy(c->labels[series], label, sizeof *c->labels);
    c->series_count += series == c->series_count;
    c->points[c->point_count++] = (chart_point){
        row, series, GREATER(value_real(row, c->by_ranks ? "ranks" : "size_bytes", 0), 0),
        row_times_of(row)};
}

static chart collect(context *ctx, const saved_runs *runs, const selection *s) {
    chart c = {.by_ranks = !strcmp(s->mode, "allreduce")};
    char label[SERIES_LABEL_BYTES] = "";
    if (s->run >= 0 && runs->count > 1)
        saved_runs_label(runs, s->run, label, sizeof label / 2);
    snprintf(c.name, sizeof c.name, "%.40s%s%.20s%s%s", s->mode,
             s->memory && *s->memory ? " on " : "", s->memory ? s->memory : "",
             label[0] ? ", " : "", label);
    bool names_runs = runs_selected(runs, s) > 1;
    for (int run = 0; run < runs->count; run++) {
        int first_of_run = c.series_count;
        char run_label[SERIES_LABEL_BYTES / 2] = "";
        if (names_runs)
            saved_runs_label(runs, run, run_label, sizeof run_label);
        for (const value *row = saved_rows(&runs->runs[run]); row; row = row->next) {
            if (is_selected(s, run, row)) {
                label_series(s, run_label, row, label);
                add_point(ctx, &c, label, row, first_of_run);
            }
        }
    }
    return c;
}

static int by_extent_and_time(const void *first, const void *second) {
    const chart_point *a = first, *b = second;
    return a->extent != b->extent
               ? (a->extent > b->extent) - (a->extent < b->extent)
               : (a->times.median > b->times.median) - (a->times.median < b->times.median);
}

/* The points are those of one extent, fastest first. One that delivers nothing cannot win. */
static void write_winner(FILE *out, const chart *c, const chart_point *first,
                         const chart_point *end) {
    const chart_point *best = NULL, *next = NULL;
    char tied[400] = "";
    for (const chart_point *p = first; p < end && !next; p++) {
        if (value_find(p->row, "note"))
            continue;
        if (!best)
            best = p;
        else if (ranking_is_slower(p->times.median, p->times.low, best->times.median,
                                   best->times.high))
            next = p;
        else
            text_append(tied, sizeof tied, "%s%s", tied[0] ? ", " : "", c->labels[p->series]);
    }
    if (!best)
        return;
    fputs("<tr>", out);
    html_element(out, "td class=n", "%s",
                 c->by_ranks || value_find(best->row, "size_bytes")
                     ? axis_spell(c->by_ranks ? AXIS_COUNT : AXIS_BYTES, best->extent).text
                     : "recorded");
    html_element(out, "th", "%s", c->labels[best->series]);
    html_element(out, "td class=n", "%s", text_seconds(best->times.median * 1e-6).text);
    html_element(out, "td", "%s", tied);
    html_element(out, "td", "%s", next ? c->labels[next->series] : "");
    if (next)
        html_element(out, "td class=n", "%.2f times as long",
                     next->times.median / best->times.median);
    fputs("</tr>", out);
}

static void write_winners(FILE *out, const chart *c) {
    fprintf(out,
            "<table class=winners><tr><th class=n>%s<th>fastest<th class=n>median<th>tied "
            "with<th>next<th></tr>",
            c->by_ranks ? "ranks" : "size");
    for (const chart_point *first = c->points, *end = first; first < c->points + c->point_count;
         first = end) {
        while (end < c->points + c->point_count && end->extent == first->extent)
            end++;
        write_winner(out, c, first, end);
    }
    fputs("</table>\n", out);
}

static void write_chart(FILE *out, chart *c) {
    /* Kernels do different work, so they keep their order and have no winner. */
    bool compete = strncmp(c->name, "kernel", 6) != 0 && strncmp(c->name, "matmul", 6) != 0;
    if (compete)
        qsort(c->points, (size_t)c->point_count, sizeof *c->points, by_extent_and_time);
    html_element(out, "h2", "%s", c->name);
    if (c->points[0].extent == c->points[c->point_count - 1].extent) {
        chart_write_dots(out, c);
    } else {
        chart_write_curves(out, c, false);
        chart_write_curves(out, c, true);
    }
    if (compete && c->series_count > 1)
        write_winners(out, c);
}

/* Returns false, and writes nothing, if there are more series than `most`. */
static bool write_selection(context *ctx, FILE *out, const saved_runs *runs, selection s,
                            int most) {
    chart c = collect(ctx, runs, &s);
    if (c.point_count && c.series_count <= most)
        write_chart(out, &c);
    alloc_free(c.labels);
    alloc_free(c.points);
    return c.series_count <= most;
}

static bool is_new(const char **known, int *count, const char *name) {
    for (int i = 0; i < *count; i++)
        if (!strcmp(known[i], name))
            return false;
    if (*count == MOST_MODES)
        return false;
    known[(*count)++] = name;
    return true;
}

static void write_mode(context *ctx, FILE *out, const saved_runs *runs, const char *mode) {
    if (write_selection(ctx, out, runs, (selection){mode, -1},
                        strcmp(mode, "kernel") ? MOST_SERIES : INT32_MAX))
        return;
    for (int run = 0; run < runs->count; run++) {
        const char *memories[MOST_MODES];
        int count = 0;
        for (const value *row = saved_rows(&runs->runs[run]); row; row = row->next)
            if (is_new(memories, &count, value_text(row, "memory")))
                write_selection(ctx, out, runs, (selection){mode, run, memories[count - 1]},
                                INT32_MAX);
    }
}

void html_write_timings(context *ctx, FILE *out, const saved_runs *runs) {
    const char *modes[MOST_MODES];
    int count = 0;
    for (int run = 0; run < runs->count; run++)
        for (const value *row = saved_rows(&runs->runs[run]); row; row = row->next)
            if (row_is_timed(row) && is_new(modes, &count, mode_of(row)))
                write_mode(ctx, out, runs, modes[count - 1]);
    if (count)
        html_element(out, "p class=note",
                     "Whiskers are 95%% intervals of the median. Two cases are tied if their "
                     "intervals overlap or their medians are within 2%%.");
}
