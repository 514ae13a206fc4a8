/* `report` and `compare`. They never start MPI, so they run on any login node. */
#include <string.h>

#include "cli/session/session.h"
#include "comm/context.h"
#include "io/safe_file.h"
#include "report/comparison.h"
#include "report/html/page.h"

static const column comparison_columns[] = {
    {"case", "case", UNIT_TEXT, 44},
    {"mode"},
    {"kernel"},
    {"engine"},
    {"memory"},
    {"size_bytes"},
    {"a_median_us", "A", UNIT_MICROSECONDS, 8},
    {"b_median_us", "B", UNIT_MICROSECONDS, 8},
    {"ratio", "B / A", UNIT_RATIO, 7},
    {"a_launches"},
    {"b_launches"},
    {"regression"},
    {"verdict", "B is", UNIT_TEXT, 0},
    {"skipped"},
    {NULL},
};

static int load_runs(session *s, int first, int end, saved_runs *runs) {
    context *ctx = s->ctx;
    for (int i = first; i < end && !ctx->failure.status; i++)
        saved_runs_add(ctx, runs, s->options->arguments[i]);
    for (int i = 0; i < runs->count && !ctx->failure.status && s->options->output; i++)
        safe_file_try(ctx, s->options->output, runs->runs[i].name);
    return ctx->failure.status;
}

static int run_report(session *s) {
    context *ctx = s->ctx;
    const char *path = s->options->output;
    if (!path || !(text_ends_with(path, ".html") || text_ends_with(path, ".htm")))
        return context_fail(ctx, STATUS_USAGE, "'report' needs -o FILE.html");
    saved_runs runs = {0};
    safe_file file = {0};
    if (!load_runs(s, 0, s->options->argument_count, &runs) && !safe_file_open(ctx, &file, path))
        html_write_page(ctx, file.stream, &runs);
    if (!ctx->failure.status && !safe_file_commit(ctx, &file))
        context_inform(ctx, "wrote %s", path);
    safe_file_discard(&file);
    saved_runs_free(&runs);
    return ctx->failure.status;
}

static void warn_of_difference(void *list, const char *difference) {
    context_warn(((value *)list)->ctx, "the conditions differ: %s", difference);
    put_text(list, NULL, difference);
}

static void describe_sides(session *s, const saved_runs sides[2]) {
    for (int side = 0; side < 2; side++) {
        value *files = put_list(s->output.root, side ? "b" : "a");
        for (const saved_run *run = sides[side].runs; run < sides[side].runs + sides[side].count;
             run++) {
            put_text(files, NULL, run->name);
            output_line(&s->output,
                        run > sides[side].runs ? " "
                        : side                 ? "B"
                                               : "A",
                        "%s", run->name);
            if (value_real(run->root, "complete", 0) <= 0)
                context_warn(s->ctx, "%s is incomplete", run->name);
        }
    }
    value *differences = put_list(s->output.root, "differences");
    if (differences)
        compare_conditions(sides, warn_of_difference, differences);
}

static bool is_regression(const options *o, const compared_case *c) {
    return o->fail_above >= 0 && c->verdict == SLOWER && c->ratio > 1 + o->fail_above / 100;
}

static void add_row(session *s, const compared_case *c) {
    const char *const fields[] = {"mode", "kernel", "engine", "memory"}, *const verdicts[] = {
                                                                             "unclear", "faster",
                                                                             "slower"};
    value *row = output_row_begin(&s->output);
    put_text(row, "case", c->name);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (value_find(c->row, fields[i]))
            put_text(row, fields[i], value_text(c->row, fields[i]));
    const value *size = value_find(c->row, "size_bytes");
    if (size && size->kind == VALUE_INTEGER)
        put_integer(row, "size_bytes", size->integer);
    if (c->launches[0] && c->launches[1]) {
        put_real(row, "a_median_us", c->times[0].median);
        put_real(row, "b_median_us", c->times[1].median);
        put_real(row, "ratio", c->ratio);
        put_integer(row, "a_launches", c->launches[0]);
        put_integer(row, "b_launches", c->launches[1]);
        put_bool(row, "regression", is_regression(s->options, c));
        put_text(row, "verdict", verdicts[c->verdict]);
    } else {
        put_text(row, "skipped", c->launches[0] ? "measured in A only" : "measured in B only");
    }
    output_row_end(&s->output);
}

static void show_comparison(session *s, const saved_runs sides[2], const compared_case *cases,
                            int count) {
    context *ctx = s->ctx;
    const options *o = s->options;
    const compared_case *worst = NULL;
    int verdicts[3] = {0}, regressions = 0;
    for (const compared_case *c = cases; c < cases + count; c++) {
        verdicts[c->verdict] += c->launches[0] && c->launches[1];
        regressions += is_regression(o, c);
        worst = is_regression(o, c) && (!worst || c->ratio > worst->ratio) ? c : worst;
    }
    if (!(verdicts[UNCLEAR] + verdicts[FASTER] + verdicts[SLOWER])) {
        context_fail(ctx, STATUS_BAD_INPUT, "%s and %s have no measured case in common",
                     sides[0].runs->name, sides[1].runs->name);
        return;
    }
    output_open(&s->output, ctx, (output_format)o->format, o->output);
    describe_sides(s, sides);
    output_list(&s->output, "results", comparison_columns, 0);
    for (const compared_case *c = cases; c < cases + count; c++)
        add_row(s, c);
    put_integer(s->output.root, "regressions", regressions);
    output_line(&s->output, "", "%s", "");
    output_line(&s->output, "", "B is faster in %d case%s, slower in %d, and unclear in %d",
                verdicts[FASTER], verdicts[FASTER] == 1 ? "" : "s", verdicts[SLOWER],
                verdicts[UNCLEAR]);
    if (LESSER(sides[0].count, sides[1].count) == 1 && !run_is_exact(sides->runs))
        output_conclude(&s->output,
                        "One launch a side cannot settle this, since launches differ by more than "
                        "their own intervals show. 'firn study' repeats and ranks them.");
    output_finish(&s->output, ctx, ctx->failure.status);
    output_close(&s->output);
    if (worst)
        context_fail(ctx, STATUS_REGRESSION,
                     "%d case%s more than %g%% slower; the worst is %s, at %.2f times as long",
                     regressions, regressions > 1 ? "s are" : " is", o->fail_above, worst->name,
                     worst->ratio);
}

static int run_compare(session *s) {
    context *ctx = s->ctx;
    const options *o = s->options;
    int split = option_was_given(o, "--versus") ? o->versus_after : 1;
    if (split < 1 || split >= o->argument_count ||
        (o->argument_count > 2 && !option_was_given(o, "--versus")))
        return context_fail(
            ctx, STATUS_USAGE,
            "'compare' takes two files or folders, or two sets as in: a1.json a2.json "
            "--versus b1.json b2.json");
    output_format format;
    saved_runs sides[2] = {0};
    if (!(o->output && output_format_of(ctx, o->output, &format)) &&
        !load_runs(s, 0, split, &sides[0]) && !load_runs(s, split, o->argument_count, &sides[1])) {
        int count = 0;
        compared_case *cases = compare_sets(ctx, sides, &count);
        if (!ctx->failure.status)
            show_comparison(s, sides, cases, count);
        alloc_free(cases);
    }
    saved_runs_free(&sides[0]);
    saved_runs_free(&sides[1]);
    return ctx->failure.status;
}

const command report_command = {"report",
                                " RESULT.json...",
                                1,
                                FOR_ANY | FOR_REPORT,
                                run_report,
                                NULL,
                                "Draw results as one HTML page",
                                "firn report isend.json shared.json -o report.html"};

const command compare_command = {"compare",
                                 " A.json B.json",
                                 2,
                                 FOR_ANY | FOR_OUTPUT | FOR_COMPARE,
                                 run_compare,
                                 NULL,
                                 "Say whether each case of B is faster or slower than in A",
                                 "firn compare monday.json tuesday.json --fail-above 10"};
