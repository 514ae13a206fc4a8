/* The end of a study: its tables, study.json and report.html. */
#include <signal.h>

#include "cli/commands/study/study.h"
#include "cli/session/conditions.h"
#include "cli/session/output_files.h"
#include "report/conclusion.h"
#include "report/html/page.h"
#include "report/verdicts.h"

enum { HAS_CONFIGURATIONS = 1, HAS_RIVALS = 2, MOST_SHOWN_ROWS = 200 };

static const column case_columns[] = {
    {"ranks", "ranks", UNIT_COUNT, 6},
    {"configuration", "configuration", UNIT_TEXT, 32, HAS_CONFIGURATIONS},
    {"case", "case", UNIT_TEXT, 36},
    {"mode"},
    {"engine"},
    {"memory"},
    {"size_bytes", "size", UNIT_BYTES, 8},
    {"launches", "launches", UNIT_COUNT, 8},
    {"median_us", "median", UNIT_MICROSECONDS, 7},
    {"ci95_us", "95% interval", UNIT_INTERVAL, 12},
    {"place", "place", UNIT_PLAIN, 5, HAS_RIVALS},
    {"tied", "tie", UNIT_PLAIN, 3, HAS_RIVALS},
    {"speedup_over_baseline", "speed over baseline", UNIT_RATIO, 19, HAS_RIVALS},
    {NULL},
};

static const column ranking_columns[] = {
    {"ranks", "ranks", UNIT_COUNT, 6},
    {"place", "place", UNIT_PLAIN, 5},
    {"tied", "tie", UNIT_PLAIN, 3},
    {"relative_time", "time", UNIT_RATIO, 7},
    {"relative_low", "from", UNIT_RATIO, 7},
    {"relative_high", "to", UNIT_RATIO, 7},
    {"configuration", "configuration", UNIT_TEXT, 0},
    {NULL},
};

static void list_launches(study *s, value *list, saved_runs *runs) {
    context *ctx = s->session->ctx;

    for (int i = 0; i < s->points * s->plan.launches && !ctx->failure.status; i++) {
        const launch_record *r = &s->records[i];
        study_point at = plan_point(&s->plan, i / s->plan.launches);
        short_text file = launch_file(&at, i % s->plan.launches, !r->is_done);
        value *entry = put_object(list, NULL);
        put_integer(entry, "ranks", at.ranks);
        put_text(entry, "configuration", at.label);
        put_integer(entry, "launch", i % s->plan.launches + 1);
        put_text(entry, "status", r->is_done ? "done" : r->error[0] ? "failed" : "waiting");
        if (r->is_done || r->error[0])
            put_text(entry, r->is_done ? "file" : "log", file.text);
        if (r->is_done)
            saved_runs_add_launch(ctx, runs, s->folder, file.text, at.label);
        if (r->error[0])
            put_text(entry, "error", r->error);
        saved_runs_note_missing(runs, entry);
    }
}

static void add_case(output *out, const pooled_case *c) {
    value *row = output_row_begin(out);
    put_integer(row, "ranks", c->ranks);
    put_text(row, "configuration", c->from->label);
    put_text(row, "case", pool_label(c, false).text);
    put_text(row, "mode", c->mode);
    put_text(row, "engine", value_text(c->row, "engine"));
    put_text(row, "memory", c->memory);
    if (c->size_bytes >= 0)
        put_integer(row, "size_bytes", (int64_t)c->size_bytes);
    put_integer(row, "launches", c->launches.count);
    put_real(row, "median_us", c->times.median);
    put_interval(row, "ci95_us", c->times.low * 1e-6, c->times.high * 1e-6);
    if (c->competes) {
        put_integer(row, "place", c->place);
        put_bool(row, "tied", c->tied);
        put_real(row, "speedup_over_baseline", c->baseline->times.median / c->times.median);
    }
    output_row_end(out);
}

static void add_ranking(output *out, const pool *p) {
    value *list = put_list(out->root, "ranking");
    for (int i = 0; i < p->configuration_count; i++) {
        const standing_configuration *s = &p->configurations[i];
        value *entry = put_object(list, NULL);
        put_integer(entry, "ranks", s->from->ranks);
        put_text(entry, "configuration", s->from->label);
        put_integer(entry, "launches", s->times.count);
        put_integer(entry, "place", s->place);
        put_bool(entry, "tied", s->tied);
        put_bool(entry, "baseline", s->is_baseline);
        put_real(entry, "relative_time", s->relative.median);
        if (!s->is_baseline && s->relative.low > 0) {
            put_real(entry, "relative_low", s->relative.low);
            put_real(entry, "relative_high", s->relative.high);
        }
    }
    output_table(out, "Configurations, over all cases and relative to the baseline",
                 ranking_columns, list);
    if (verdict_has_untested_tie(p))
        output_line(out, "", "%s", UNTESTED_TIE_NOTE);
}

static void write_report(study *s, const pool *p) {
    context *ctx = s->session->ctx;
    folder_file f = {0};
    FILE *page = folder_file_open(ctx, &f, s->folder, "report.html");
    if (page)
        html_write_pool(ctx, page, p);
    if (!ctx->failure.status && !safe_file_commit(ctx, &f.file))
        output_line(&s->session->output, "report", "%s", f.path);
    safe_file_discard(&f.file);
}

void study_sum_up(study *s, int status) {
    context *ctx = s->session->ctx;
    const options *o = s->session->options;
    output *out = &s->session->output;
    char path[PATH_MAX];
    folder_path(path, s->folder, "study.json");
    output_open(out, ctx, (output_format)o->format, NULL);
    value *facts = put_object(out->root, "study");
    describe_command_words(facts, o);
    put_integer(facts, "seed", o->seed);
    saved_runs runs = {0};
    list_launches(s, put_list(out->root, "launches"), &runs);
    put_integer(facts, "failed_launches", runs.failed);
    output_line(out, "study", "launches done: %d of %d; failed: %d", runs.count,
                s->points * s->plan.launches, runs.failed);

    pool p = pool_open(ctx, &runs);
    unsigned has = s->plan.configurations > 1 ? HAS_CONFIGURATIONS : 0;
    for (int i = 0; i < p.count; i++)
        has |= p.cases[i].rivals ? HAS_RIVALS : 0;
    output_list(out, "results", case_columns, has);
    out->most_table_rows = MOST_SHOWN_ROWS;
    out->known_complete = status ? "false" : "true";
    for (int i = 0; i < p.count; i++)
        add_case(out, &p.cases[i]);
    if (p.count > MOST_SHOWN_ROWS)
        output_line(out, "", "and %d more in %s", p.count - MOST_SHOWN_ROWS, path);
    add_ranking(out, &p);
    output_line(out, "", "%s", "");
    if (runs.count && !ctx->failure.status)
        write_report(s, &p);
    output_conclude(out, conclude(&p).text);
    bool is_summed_up = !ctx->failure.status;
    /* Whatever cut it short, the output ends as after an interruption, with what there is. */
    output_finish(out, ctx,
                  ctx->failure.status     ? ctx->failure.status
                  : status || !runs.count ? STATUS_SIGNAL + SIGINT
                                          : STATUS_OK);

    /* Even if standard output has failed. */
    safe_file file = {0};
    if (is_summed_up && !safe_file_open(ctx, &file, path)) {
        json_write(file.stream, out->root, 0);
        fputc('\n', file.stream);
        safe_file_commit(ctx, &file);
    }
    if (!runs.count)
        context_fail(ctx, STATUS_BAD_INPUT, "no launch worked; the first was %s",
                     runs.first_failure);
    output_close(out);
    pool_free(&p);
    saved_runs_free(&runs);
}
