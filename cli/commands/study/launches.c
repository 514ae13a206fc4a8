/* `study`. Each round launches every point once, in a shuffled order, so that drift favours none.
 * A launch's result gets its name only when it is whole, and that marks it as done. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "cli/commands/study/child.h"
#include "cli/commands/study/question.h"
#include "cli/launcher.h"
#include "cli/session/output_files.h"
#include "report/saved_run.h"

#define FIRST_LIMIT_SECONDS 3600.0
#define LEAST_LIMIT_SECONDS 120.0

enum { LIMIT_TIMES_USUAL = 10 };

/* Firn's own error, or else the log's first line that is no warning. srun warns whenever a step is
 * smaller than its allocation. */
static void quote_log(const char *path, launch_record *r) {
    FILE *log = fopen(path, "re");
    char line[MESSAGE_BYTES], best[MESSAGE_BYTES] = "";
    const char mark[] = "firn: error: ";
    for (bool found = false; log && !found && fgets(line, sizeof line, log);) {
        found = !strncmp(line, mark, strlen(mark));
        if (found || (!best[0] && !strcasestr(line, "warning:") &&
                      text_next_word(&(const char *){line}, line + strlen(line))))
            snprintf(best, sizeof best, "%s", line + (found ? strlen(mark) : 0));
    }
    if (log)
        fclose(log);
    if (best[0])
        text_append(r->error, sizeof r->error, ": %.*s", (int)strcspn(best, "\n"), best);
    text_make_printable(r->error);
}

static void judge(const study_point *at, child_outcome outcome, const char *path,
                  launch_record *r) {
    context aside = {0};
    saved_runs result = {0};
    if (outcome.timed_out)
        snprintf(r->error, sizeof r->error, "it was stopped after %s (see --timeout)",
                 text_seconds(outcome.seconds).text);
    else if (outcome.exit_code)
        snprintf(r->error, sizeof r->error, "exit code %d", outcome.exit_code);
    else if (saved_runs_add(&aside, &result, path) ||
             value_real(result.runs->root, "complete", 0) <= 0)
        snprintf(r->error, sizeof r->error,
                 "it left no whole result; rank 0 must see the study's folder");
    else if (value_real(value_find(result.runs->root, "run"), "ranks", 0) != at->ranks)
        snprintf(r->error, sizeof r->error, "its rank count was %.0f, and not %d",
                 value_real(value_find(result.runs->root, "run"), "ranks", 0), at->ranks);
    saved_runs_free(&result);
}

/* Of the launches that worked this time: a point's mean, or that of all if `point` is -1. */
static double usual_seconds(const study *s, int point) {
    double sum = 0;
    int count = 0, each = s->plan.launches;
    for (int i = point < 0 ? 0 : point * each; i < (point < 0 ? s->points : point + 1) * each;
         i++) {
        bool counts = s->records[i].is_done && s->records[i].seconds > 0;
        sum += counts ? s->records[i].seconds : 0;
        count += counts;
    }
    return count ? sum / count : 0;
}

static double limit_seconds(const study *s, int point) {
    double given = s->session->options->timeout, usual = usual_seconds(s, point);
    return given >= 0  ? given
           : usual > 0 ? fmax(LIMIT_TIMES_USUAL * usual, LEAST_LIMIT_SECONDS)
                       : FIRST_LIMIT_SECONDS;
}

/* It asks again, since a file may have changed while the launch was reading it. */
static int keep_result(study *s, const study_point *at, const value *question, const char *from,
                       const char *to) {
    context *ctx = s->session->ctx;
    if (!question_keep(s, question))
        value_free(question_ask(s, at));
    if (!ctx->failure.status && rename(from, to))
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", to, strerror(errno));
    return ctx->failure.status;
}

/* Returns the launch's exit code. */
static int launch(study *s, const study_point *at, int point, int round) {
    context *ctx = s->session->ctx;
    launch_record *r = &s->records[point * s->plan.launches + round];
    char result[PATH_MAX], log[PATH_MAX], name[64], unfinished[PATH_MAX], partial[PATH_MAX + 16];
    folder_path(result, s->folder, launch_file(at, round, false).text);
    folder_path(log, s->folder, launch_file(at, round, true).text);
    snprintf(name, sizeof name, "logs/running-%ld.json", (long)getpid());
    folder_path(unfinished, s->folder, name);
    value *lists = value_new(ctx, VALUE_LIST), *words = put_list(lists, NULL),
          *settings = put_list(lists, NULL);
    plan_spell_launch(&s->plan, at, unfinished, words, settings);
    value *question = question_ask(s, at);
    child_outcome outcome = ctx->failure.status
                                ? (child_outcome){0}
                                : child_run(ctx, words, settings, log, limit_seconds(s, point));
    value_free(lists);
    if (outcome.interruption)
        context_fail(ctx, STATUS_SIGNAL + outcome.interruption,
                     "interrupted by signal %d; the same command goes on from here",
                     outcome.interruption);
    if (!ctx->failure.status) {
        r->seconds = fmax(outcome.seconds, 1e-9);
        judge(at, outcome, unfinished, r);
        if (r->error[0])
            quote_log(log, r);
        else
            r->is_done = !keep_result(s, at, question, unfinished, result);
    }
    value_free(question);
    snprintf(partial, sizeof partial, "%s.partial", unfinished);
    unlink(unfinished);
    unlink(partial);
    return outcome.exit_code;
}

static void show_progress(const study *s, const study_point *at, const launch_record *r) {
    context *ctx = s->session->ctx;
    int total = s->points * s->plan.launches, left = 0;
    double seconds_left = 0, otherwise = usual_seconds(s, -1);
    for (int point = 0; point < s->points; point++) {
        double usual = usual_seconds(s, point);
        for (int round = 0; round < s->plan.launches; round++) {
            const launch_record *other = &s->records[point * s->plan.launches + round];
            bool waits = !other->is_done && !other->error[0];
            left += waits;
            seconds_left += waits ? (usual > 0 ? usual : otherwise) : 0;
        }
    }
    char line[MESSAGE_BYTES];
    snprintf(line, sizeof line, "launch %d of %d (%d rank%s%s%s)", total - left, total, at->ranks,
             plural(at->ranks), at->label[0] ? ", " : "", at->label);
    if (r->error[0])
        context_warn(ctx, "%s failed: %s", line, r->error);
    else if (left)
        context_inform(ctx, "%s took %s; about %s left", line, text_seconds(r->seconds).text,
                       text_seconds(seconds_left).text);
    else
        context_inform(ctx, "%s took %s", line, text_seconds(r->seconds).text);
}

static int launch_all(study *s) {
    context *ctx = s->session->ctx;
    bool wrong_data = false;
    int done = 0;
    for (int i = 0; i < s->points * s->plan.launches; i++)
        done += s->records[i].is_done;
    if (done)
        context_inform(ctx, "%d of %d launches are done already", done,
                       s->points * s->plan.launches);
    for (int round = 0; round < s->plan.launches; round++) {
        permutation order = permutation_of(
            (uint64_t)s->points, random_at((uint64_t)s->session->options->seed, (uint64_t)round));
        for (int i = 0; i < s->points && !ctx->failure.status; i++) {
            int point = (int)permutation_apply(&order, (uint64_t)i);
            const launch_record *r = &s->records[point * s->plan.launches + round];
            study_point at = plan_point(&s->plan, point);
            if (r->is_done)
                continue;
            wrong_data |= launch(s, &at, point, round) == STATUS_WRONG_DATA;
            if (!ctx->failure.status)
                show_progress(s, &at, r);
        }
    }
    if (wrong_data)
        context_fail(ctx, STATUS_WRONG_DATA, "a launch received wrong data; see %s/logs",
                     s->folder);
    return ctx->failure.status;
}

static int run_study(session *in) {
    context *ctx = in->ctx;
    study s = {in, in->options->output};
    int lock = -1;
    if (!s.folder)
        return context_fail(ctx, STATUS_USAGE, "'study' needs -o DIR");
    if (!saved_runs_can_read(ctx) && !plan_read(ctx, in->options, &s.plan)) {
        s.points = s.plan.configurations * s.plan.rank_counts;
        s.records = NEW(ctx, launch_record, s.points * s.plan.launches);
        s.asked = put_object(s.plan.store, NULL);
        s.checksums = put_object(s.plan.store, NULL);
        lock = study_claim_folder(&s);
    }
    if (!ctx->failure.status) {
        if (launcher_size() > 1)
            context_warn(ctx, "a study starts its own launches, so run it without mpiexec or srun; "
                              "under srun, they may wait for the cores that this step holds");
        child_hold_signals();
        launch_all(&s);
        failure launching = context_recover(ctx);
        study_sum_up(&s, launching.status);
        ctx->failure = launching.status ? launching : ctx->failure;
    }
    if (lock >= 0)
        close(lock);
    alloc_free(s.records);
    value_free(s.plan.store);
    return ctx->failure.status;
}

const command study_command = {
    "study",
    " -o DIR -- COMMAND...",
    1,
    FOR_ANY | FOR_STUDY,
    run_study,
    NULL,
    "Launch a command over rank counts, settings and builds, and rank them",
    "firn study --ranks 2,4,8 -o scaling -- halo graph.mtx --engine all --sizes 64"};
