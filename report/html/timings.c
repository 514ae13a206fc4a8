/* Draws the cases of each job against their size, and names the winner at each. */
#include <string.h>

#include "report/engine_notes.h"
#include "report/html/charts.h"
#include "report/html/parts.h"

/* A page with more would not be read. */
enum { MOST_CHARTS = 24, MOST_NOTES = 32 };

static bool is_same_job(const pooled_case *a, const pooled_case *b) {
    return a->ranks == b->ranks && identity_is_same_input(a->from, b->from) &&
           !strcmp(a->mode, b->mode);
}

static bool is_same_setting(const pooled_case *a, const pooled_case *b) {
    return !strcmp(a->from->label, b->from->label) && !strcmp(a->memory, b->memory);
}

static void write_winner(FILE *out, const pooled_case *first, const pooled_case *end,
                         bool by_ranks) {
    const pooled_case *next = first + 1;

    char tied[400] = "";
    for (; next < end && next->place == 1; next++)
        text_append(tied, sizeof tied, "%s%s", tied[0] ? ", " : "",
                    pool_label(next, !next->apart).text);
    fputs("<tr>", out);
    html_element(out, "td class=n", "%s",
                 by_ranks                 ? text_count(first->ranks).text
                 : first->size_bytes >= 0 ? axis_spell(AXIS_BYTES, first->size_bytes).text
                                          : "-");
    html_element(out, "th", "%s", pool_label(first, true).text);
    html_element(out, "td class=n", "%s", text_seconds(first->times.median * 1e-6).text);
    html_element(out, "td", "%s", tied);
    if (next < end && next->competes) {
        html_element(out, "td", "%s", pool_label(next, !next->apart).text);
        html_element(out, "td class=n", "%.2f times as long",
                     next->times.median / first->times.median);
    }
    fputs("</tr>", out);
}

void html_write_winners(FILE *out, const pool *p, const pooled_case *first, const pooled_case *end,
                        bool by_ranks) {
    bool begun = false;
    for (const pooled_case *stop = NULL; first < end; first = stop) {
        stop = pool_contest_end(p, first);
        if (stop - first < 2 || !first[1].competes)
            continue;
        if (!begun)
            fprintf(out,
                    "<table class=winners><tr><th class=n>%s<th>fastest<th class=n>median<th>tied "
                    "with<th>next<th></tr>",
                    by_ranks ? "ranks" : "size");
        begun = true;
        write_winner(out, first, stop, by_ranks);
    }
    fputs(begun ? "</table>\n" : "", out);
}

/* With `like`, only its configuration and memory. Writes nothing if there are over `most` lines. */
static bool write_chart(context *ctx, FILE *out, const pooled_case *first, const pooled_case *end,
                        const pooled_case *like, int most) {
    chart c = {.x_unit = AXIS_BYTES,
               .x_caption = strcmp(first->mode, "halo") ? "message size" : "bytes a vertex"};
    snprintf(c.name, sizeof c.name, "%.40s", first->mode);
    if (like)
        text_append(c.name, sizeof c.name, "%s%.20s%s%s", *like->memory ? " on " : "", like->memory,
                    like->from->label[0] ? ", " : "", like->from->label);
    for (const pooled_case *at = first; at < end && c.series_count <= most; at++)
        if (!like || is_same_setting(at, like))
            chart_add(ctx, &c, at, pool_label(at, !like).text, GREATER(at->size_bytes, 0));
    bool fits = c.series_count <= most;
    if (fits && c.point_count && chart_has_one_extent(&c)) {
        chart_write_dots(out, &c);
    } else if (fits && c.point_count) {
        chart_write_curves(out, &c, FIGURE_TIME);
        chart_write_curves(out, &c, FIGURE_RATE);
    }
    chart_free(&c);
    return fits;
}

static void write_job(context *ctx, FILE *out, const pool *p, const pooled_case *first,
                      const pooled_case *end) {
    const char *input = value_text(value_find(first->run->root, "graph"), "input");
    html_element(out, "h2", "%s%s%s on %s rank%s%s", first->mode, *input ? " of " : "", input,
                 text_count(first->ranks).text, plural(first->ranks),
                 first->from->predicted ? ", predicted" : "");
    const pooled_case *drawn[MOST_CHARTS];
    int count = 0, lines = first->size_bytes == end[-1].size_bytes ? MOST_DOTS : MOST_CURVES;
    for (const pooled_case *at = write_chart(ctx, out, first, end, NULL, lines) ? end : first;
         at < end && count < MOST_CHARTS; at++) {
        int known = 0;
        while (known < count && !is_same_setting(at, drawn[known]))
            known++;
        if (known == count)
            write_chart(ctx, out, first, end, drawn[count++] = at, INT32_MAX);
    }
    if (count == MOST_CHARTS)
        html_element(out, "p class=note", "Only the first %d configurations are drawn.", count);
    if (!first->baseline)
        html_element(out, "p class=note",
                     "Nothing is delivered between ranks here, so nothing wins.");
    html_write_winners(out, p, first, end, false);
}

static void write_engines(FILE *out, const pool *p) {
    const char *noted[MOST_NOTES];
    int count = 0;
    for (const pooled_case *c = p->cases; c < p->cases + p->count && count < MOST_NOTES; c++) {
        const char *name = value_text(c->row, "engine"), *note = engine_note(name);
        int known = 0;
        while (known < count && noted[known] != note)
            known++;
        if (!note || known < count)
            continue;
        fputs(count ? "<tr>" : "<table class=engines><tr>", out);
        noted[count++] = note;
        html_element(out, "th", "%s", name);
        html_element(out, "td", "%s", note);
    }
    fputs(count ? "</table>\n" : "", out);
}

void html_write_timings(context *ctx, FILE *out, const pool *p) {
    const pooled_case *stop = p->cases + p->count;
    bool merges = false;
    int jobs = 0;
    for (const pooled_case *first = p->cases, *end = first; first < stop; first = end) {
        for (; end < stop && is_same_job(first, end); end++)
            merges |= value_real(end->row, "merged", 0) > 0;
        /* An allreduce has its own rank counts, and is drawn against them. */
        if (!value_find(first->row, "ranks") && ++jobs <= MOST_CHARTS)
            write_job(ctx, out, p, first, end);
    }
    if (jobs > MOST_CHARTS)
        html_element(out, "p class=warning", "Only the first %d of %d jobs are drawn.", MOST_CHARTS,
                     jobs);
    write_engines(out, p);
    if (p->count)
        html_element(
            out, "p class=note",
            "Whiskers are 95%% intervals, from the launches where there are several. Cases "
            "tie unless their times show a clear difference of over 2%%.%s",
            merges ? " An engine that merges delivers the same bytes in fewer messages." : "");
}
