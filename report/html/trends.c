/* What changes from run to run: the rank count, the configuration, and model against machine. */
#include <math.h>
#include <string.h>

#include "report/html/charts.h"
#include "report/html/parts.h"
#include "report/scaling.h"
#include "report/verdicts.h"

enum { MOST_ROWS = 200 };

static const pooled_case *mode_end(const pool *p, const pooled_case *first) {
    const pooled_case *end = first;
    while (end < p->cases + p->count && !strcmp(end->mode, first->mode) &&
           end->from->predicted == first->from->predicted)
        end++;
    return end;
}

/* Those of the largest job go first, fastest first, so a crowded chart keeps the ones that matter.
 */
static void add_scaling_lines(context *ctx, chart *c, const pool *p, const pooled_case *first,
                              const pooled_case *end, double size_bytes) {
    for (const pooled_case *last = first; last < end; last++) {
        if (last->ranks != end[-1].ranks || last->size_bytes != size_bytes || !last->competes ||
            (c->series_count >= MOST_CURVES - 1 &&
             (last != last->baseline || c->series_count == MOST_CURVES)))
            continue;
        const pooled_case *start = scaling_start(p, last);
        for (const pooled_case *at = start; start != last && at <= last; at++) {
            chart_point *point = at->competes && scaling_is_same(at, last)
                                     ? chart_add(ctx, c, at, pool_label(last, true).text, at->ranks)
                                     : NULL;
            if (point)
                point->efficiency = scaling_efficiency(start, at);
            c->is_weak = scaling_is_weak(start, last);
        }
    }
}

static void write_scaling(context *ctx, FILE *out, const pool *p, const pooled_case *first,
                          const pooled_case *end) {
    const pooled_case *largest = end - 1;
    if (first->ranks == largest->ranks && !value_find(first->row, "ranks"))
        return;
    while (largest > first && largest[-1].ranks == largest->ranks)
        largest--;
    const double sizes[] = {largest->size_bytes, end[-1].size_bytes};
    bool has_own_ranks = value_find(first->row, "ranks"), begun = false;
    for (int i = sizes[0] == sizes[1] ? 1 : 0; i < 2; i++) {
        chart c = {.x_unit = AXIS_COUNT, .x_caption = "ranks"};
        snprintf(c.name, sizeof c.name, "%.40s", first->mode);
        if (sizes[i] >= 0 && !has_own_ranks)
            text_append(c.name, sizeof c.name, " at %s", text_bytes(sizes[i]).text);
        add_scaling_lines(ctx, &c, p, first, end, sizes[i]);
        for (const pooled_case *at = c.point_count || !has_own_ranks ? end : first; at < end; at++)
            chart_add(ctx, &c, at, pool_label(at, true).text, at->ranks);
        if (c.point_count && !begun)
            html_element(out, "h2", "How %s scales%s", first->mode,
                         first->from->predicted ? ", predicted" : "");
        begun |= c.point_count > 0;
        if (c.point_count && chart_has_one_extent(&c)) {
            chart_write_dots(out, &c);
        } else if (c.point_count) {
            chart_write_curves(out, &c, FIGURE_TIME);
            chart_write_curves(out, &c, FIGURE_EFFICIENCY);
        }
        chart_free(&c);
    }
    if (has_own_ranks)
        html_write_winners(out, p, first, end, true);
    if (begun)
        html_element(
            out, "p class=note",
            "Efficiency is relative to the fewest ranks that have work to time. At 100%%, the "
            "time falls as fast as the ranks grow (strong scaling), or stays as the job "
            "grows with them (weak scaling). For computing on the CPU, threads count as "
            "well as ranks.");
}

void html_write_scaling(context *ctx, FILE *out, const pool *p) {
    for (const pooled_case *first = p->cases, *end = NULL; first < p->cases + p->count; first = end)
        write_scaling(ctx, out, p, first, end = mode_end(p, first));
}

/* The number of a label such as "EAGER_LIMIT=8K", or -1. */
static double setting_of(const run_identity *from) {
    const char *text = strchr(from->label, '=');
    int64_t count = 0;
    return text && !strchr(from->label, ' ') && text_to_count(text + 1, strlen(text + 1), &count)
               ? (double)count
               : -1;
}

/* Where the values are no numbers: each configuration's baseline, and any engine that clearly
 * beats it, at the largest size. */
static void write_setting_dots(context *ctx, FILE *out, const pool *p, const run_identity *job) {
    const pooled_case *largest = NULL;
    chart c = {.x_unit = AXIS_BYTES};
    for (int i = p->count; i-- > 0 && c.point_count < MOST_DOTS;) {
        const pooled_case *at = &p->cases[i];
        largest = !largest && at->from->ranks == job->ranks && at == at->baseline ? at : largest;
        if (!largest || at->ranks != largest->ranks || at->size_bytes != largest->size_bytes)
            continue;
        bool wins = at->competes && at->baseline->place > 1 && pool_is_same_job(at, largest) &&
                    at == pool_leader(p, at);
        if (wins || !strcmp(pool_label(at, false).text, pool_label(largest, false).text))
            chart_add(ctx, &c, at, pool_label(at, true).text, GREATER(at->size_bytes, 0));
    }
    if (c.point_count) {
        snprintf(c.name, sizeof c.name, "%.40s on %d rank%s", largest->mode, job->ranks,
                 plural(job->ranks));
        chart_write_dots(out, &c);
    }
    chart_free(&c);
}

static void write_setting_chart(context *ctx, FILE *out, const pool *p, const run_identity *job) {
    char name[LABEL_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(job->label, "="), job->label);
    chart c = {.x_unit = AXIS_COUNT, .x_caption = name};
    snprintf(c.name, sizeof c.name, "On %d rank%s", job->ranks, plural(job->ranks));
    /* The winner and the baseline of each contest, in every configuration. */
    for (int pass = 0; pass < 2; pass++) {
        for (const pooled_case *at = p->cases; at < p->cases + p->count; at++) {
            case_label label = pool_label(at, false);
            if (at->size_bytes >= 0)
                text_append(label.text, sizeof label.text, " at %s",
                            text_bytes(at->size_bytes).text);
            if (at->ranks != job->ranks || !at->competes || setting_of(at->from) < 0)
                continue;
            if (pass && chart_find_series(&c, label.text) >= 0)
                chart_add(ctx, &c, at, label.text, setting_of(at->from));
            else if (!pass && (at == at->baseline || (at->place == 1 && !at->tied)) &&
                     c.series_count < MOST_CURVES)
                chart_add_series(ctx, &c, label.text);
        }
    }
    if (c.point_count && !chart_has_one_extent(&c))
        chart_write_curves(out, &c, FIGURE_TIME);
    else
        write_setting_dots(ctx, out, p, job);
    chart_free(&c);
}

void html_write_configurations(context *ctx, FILE *out, const pool *p) {
    const standing_configuration *all = p->configurations;
    if (!p->configuration_count)
        return;
    fputs("<h2>The configurations</h2><table class=configurations><tr><th class=n>ranks<th "
          "class=n>place<th>configuration<th class=n>time<th class=n>95% interval<th "
          "class=n>launches</tr>",
          out);
    for (const standing_configuration *s = all; s < all + LESSER(p->configuration_count, MOST_ROWS);
         s++) {
        fputs("<tr>", out);
        html_element(out, "td class=n", "%s", text_count(s->from->ranks).text);
        html_element(out, "td class=n", "%s%d", s->tied ? "tied " : "", s->place);
        html_element(out, "th", "%s%s", s->from->label, s->is_baseline ? " (baseline)" : "");
        html_element(out, "td class=n", "%.3f", s->relative.median);
        html_element(out, "td class=n",
                     !s->is_baseline && s->relative.low > 0 ? "%.3f to %.3f" : "-", s->relative.low,
                     s->relative.high);
        html_element(out, "td class=n", "%d", s->times.count);
    }
    fputs("</table>", out);
    html_element(out, "p class=note",
                 "A time is the geometric mean over the cases that they share, relative to the "
                 "baseline. %s",
                 verdict_has_untested_tie(p) ? UNTESTED_TIE_NOTE : "");
    write_setting_chart(ctx, out, p, all[p->configuration_count - 1].from);
}

static bool predicts(const pooled_case *model, const pooled_case *real) {
    return !real->from->predicted && model->ranks == real->ranks &&
           model->from->job == real->from->job && model->size_bytes == real->size_bytes &&
           !strcmp(model->mode, real->mode) && !strcmp(model->name, real->name) &&
           !strcmp(model->memory, real->memory);
}

void html_write_accuracy(FILE *out, const pool *p) {
    const pooled_case *end = p->cases + p->count;
    int rows = 0;
    for (const pooled_case *model = p->cases; model < end; model++) {
        for (const pooled_case *real = p->cases;
             model->from->predicted && real < model && rows < MOST_ROWS; real++) {
            if (!predicts(model, real))
                continue;
            fputs(rows++
                      ? "<tr>"
                      : "<h2>Predicted beside measured</h2><table class=accuracy><tr><th>case<th "
                        "class=n>size<th class=n>ranks<th class=n>measured<th>model<th "
                        "class=n>predicted<th class=n>error</tr><tr>",
                  out);
            html_element(out, "th", "%s", pool_label(real, true).text);
            html_element(out, "td class=n", "%s",
                         real->size_bytes < 0 ? "-" : text_bytes(real->size_bytes).text);
            html_element(out, "td class=n", "%s", text_count(real->ranks).text);
            html_element(out, "td class=n", "%s", text_seconds(real->times.median * 1e-6).text);
            html_element(out, "td", "%s", model->from->label);
            html_element(out, "td class=n", "%s", text_seconds(model->times.median * 1e-6).text);
            html_element(out, "td class=n", "%+.0f%%",
                         100 * (model->times.median / real->times.median - 1));
        }
    }
    fputs(rows ? "</table>\n" : "", out);
}
