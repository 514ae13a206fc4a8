/* The first sentence says what won, the second how surely and what limits it, and the third what
 * to do. A gain is never told without the loss that goes with it. */
#include "report/conclusion.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/comparison.h"
#include "report/engine_notes.h"
#include "report/scaling.h"
#include "report/verdicts.h"

#define SAY(c, ...) text_append((c)->text, sizeof(c)->text, __VA_ARGS__)

/* A lead that is worth more rounds, and a part of a round that is worth a word. */
#define HINT_RATIO 1.1
#define LIMITING_SHARE 0.3

static short_text time_of(const pooled_case *c) {
    return text_seconds(c->times.median * 1e-6);
}

static short_text size_of(const pooled_case *c) {
    short_text at = {""};
    if (c->size_bytes >= 0)
        text_append(at.text, sizeof at.text, " at %s", text_bytes(c->size_bytes).text);
    return at;
}

static case_label name_of(const pooled_case *c) {
    case_label label = pool_label(c, !c->apart);
    if (*value_text(c->row, "method"))
        snprintf(label.text, sizeof label.text, "the method '%.40s'", value_text(c->row, "method"));
    if (value_find(c->row, "m"))
        snprintf(label.text, sizeof label.text, "the product on the %.8s",
                 value_text(c->row, "device"));
    return label;
}

static double percent_of(const value *object, const char *key) {
    return 100 * fmin(fmax(value_real(object, key, 0), 0), 1);
}

static void say_interval(conclusion *c, launch_ratio r) {
    if (r.low > 0)
        SAY(c, " (%.2f to %.2f)", r.low, r.high);
}

static void say_times(conclusion *c, const engine_record *r) {
    SAY(c, "takes %s%s", time_of(r->first).text, size_of(r->first).text);
    if (r->sizes > 1)
        SAY(c, " and %s%s", time_of(r->last).text, size_of(r->last).text);
}

/* Whether another engine looks faster than the baseline, though not clearly. */
static bool has_hint(const pool *p, const engine_record *r) {
    return r->last->times.median > HINT_RATIO * pool_leader(p, r->last)->times.median;
}

static void say_no_winner(conclusion *c, const pool *p, const engine_record *r) {
    const pooled_case *ahead = pool_leader(p, r->last);
    SAY(c, r->last->rivals ? "nothing is clearly faster than %s, which " : "%s ",
        name_of(r->last).text);
    say_times(c, r);
    if (has_hint(p, r))
        SAY(c, "; %s took %s, but the times vary too much to be sure", name_of(ahead).text,
            time_of(ahead).text);
}

static void say_winner(conclusion *c, const pool *p, const engine_record *r) {
    const pooled_case *who = r->best_win, *first = pool_leader(p, who);
    if (r->wins == 1)
        SAY(c, "%s is fastest%s: %s, or %.2f", name_of(who).text, size_of(who).text,
            time_of(who).text, r->most_gain);
    else
        SAY(c, "%s takes first place at %d of %d sizes, where it is %.2f to %.2f",
            name_of(who).text, r->wins, r->sizes, r->least_gain, r->most_gain);
    SAY(c, " times as fast as %s", name_of(who->baseline).text);
    if (r->wins == 1 && !run_is_exact(who->run) &&
        LESSER(who->launches.count, who->baseline->launches.count) > 1)
        say_interval(c, pool_compare(p, who->baseline, who, who->rivals));
    else if (r->wins == 1 && !run_is_exact(who->run))
        SAY(c, " (%.2f to %.2f by their 95%% intervals)",
            who->baseline->times.low / who->times.high, who->baseline->times.high / who->times.low);
    if (r->wins == 1 && who->tied)
        SAY(c, ", and cannot be told from %s", name_of(who == first ? who + 1 : first).text);
    if (r->worst_loss)
        SAY(c, "; but%s it takes %.2f times as long as %s, and %s is fastest",
            size_of(r->worst_loss).text,
            r->worst_loss->times.median / r->worst_loss->baseline->times.median,
            name_of(r->worst_loss->baseline).text, name_of(pool_leader(p, r->worst_loss)).text);
}

/* For cases that are not rivals, such as kernels or the values of a sweep. */
static bool say_range(conclusion *c, const pool *p, const pooled_case *like) {
    const pooled_case *least = like, *most = like;
    for (const pooled_case *at = p->cases; at < p->cases + p->count; at++) {
        if (at->competes && at->ranks == like->ranks &&
            at->from->predicted == like->from->predicted && !strcmp(at->mode, like->mode) &&
            (!value_find(like->row, "sweep") || at->size_bytes == like->size_bytes) &&
            (value_find(like->row, "sweep") || strcmp(at->work, like->work) != 0 ||
             (!like->apart && strcmp(at->from->label, like->from->label) != 0))) {
            least = at->times.median < least->times.median ? at : least;
            most = at->times.median > most->times.median ? at : most;
        }
    }
    if (least != most)
        SAY(c, "the times go from %s (%s%s) to %s (%s%s)", time_of(least).text,
            pool_label(least, true).text, size_of(least).text, time_of(most).text,
            pool_label(most, true).text, size_of(most).text);
    return least != most;
}

/* A mean over engines can favour a configuration for engines that nobody would choose. */
static case_pair faster_elsewhere(const pool *p, const engine_record *r) {
    case_pair best = verdict_best_elsewhere(p, r->wins ? r->best_win : r->last);
    return best.faster && r->last->rivals &&
                   best.slower->times.median > HINT_RATIO * best.faster->times.median
               ? best
               : (case_pair){0};
}

static void say_exception(conclusion *c, const pool *p, const engine_record *r, bool is_settled) {
    case_pair best = faster_elsewhere(p, r),
              odd = verdict_exception(p, r->last->from->label, !is_settled);
    const char *however = is_settled ? "but" : "yet";
    if (best.faster)
        SAY(c, "; %s %s with %s has the lowest median%s, %s against %s", however,
            name_of(best.faster).text, best.faster->from->label, size_of(best.faster).text,
            time_of(best.faster).text, time_of(best.slower).text);
    else if (odd.faster)
        SAY(c, "; %s with %s%s on %d rank%s, %s is %.2f times as fast as %s", however,
            pool_label(odd.faster, false).text, size_of(odd.faster).text, odd.faster->ranks,
            plural(odd.faster->ranks), odd.faster->from->label,
            odd.slower->times.median / odd.faster->times.median, odd.slower->from->label);
}

static void say_ties(conclusion *c, configuration_order order) {
    const standing_configuration *second = order.leader + 1, *end = second;
    while (end <= order.last && end->place == 1)
        end++;
    if (end > second)
        SAY(c, ", tied with %s", second->from->label);
    if (end > second + 1)
        SAY(c, " and %d more", (int)(end - second - 1));
    if (end > second && LESSER(order.leader->times.count, second->times.count) == 1 &&
        !run_is_exact(second->run))
        SAY(c, " for want of launches");
}

static void say_configurations(conclusion *c, const pool *p, configuration_order order,
                               const engine_record *r) {
    const standing_configuration *leader = order.leader,
                                 *loser = order.baseline && order.baseline->place > 1
                                              ? order.baseline
                                              : order.last;
    launch_ratio ratio = launches_compare(&loser->times, &leader->times, NULL, loser->comparisons);
    bool is_settled = loser->place > 1, is_repeated = ratio.low > 0;
    SAY(c, "%s",
        r->sizes > 1 || r->last->rivals || r->last->work[0] ? "in the mean over all cases, " : "");
    if (is_settled) {
        SAY(c, "%s is the fastest configuration", leader->from->label);
        say_ties(c, order);
        SAY(c, ", and %s takes %.2f times as long", loser->from->label, ratio.median);
        say_interval(c, ratio);
    } else if (ratio.median > HINT_RATIO || (!is_repeated && ratio.median > TIE_RATIO)) {
        SAY(c, "%s took %.2f times as long as %s, but that needs more launches to settle",
            loser->from->label, ratio.median, leader->from->label);
    } else {
        SAY(c, "the %d configurations cannot be told apart, and their medians are within %.0f%%",
            (int)(order.last - leader) + 1, ceil(100 * (ratio.median - 1)));
        if (is_repeated && ratio.high > HINT_RATIO)
            SAY(c, ", though the launches vary enough to hide %.0f%%", 100 * (ratio.high - 1));
    }
    say_exception(c, p, r, is_settled);
}

static void say_certainty(conclusion *c, const pooled_case *who) {
    if (run_is_exact(who->run))
        SAY(c, " This is %s", who->from->predicted ? "a model's prediction" : "a simulation");
    else if (who->launches.count > 1)
        SAY(c, " This rests on %d launches", who->launches.count);
    else
        SAY(c, " This is one launch, and launches differ (%s)",
            who->run->configuration ? "raise --launches" : "'firn study' repeats it");
}

static void say_step(conclusion *c, const pooled_case *from, const pooled_case *to) {
    SAY(c, "; on going from %d to %d ranks", from->ranks, to->ranks);
    if (scaling_threads(from) != scaling_threads(to))
        SAY(c, ", and from %.0f to %.0f threads a rank", scaling_threads(from),
            scaling_threads(to));
}

static void say_limit(conclusion *c, const pool *p, const engine_record *r) {
    const pooled_case *named = r->wins == 1 ? r->best_win : r->last,
                      *who =
                          value_find(named->row, "kernel") ? scaling_worst_kernel(p, named) : named,
                      *start = scaling_start(p, who);
    const value *root = who->run->root, *slow = value_find(root, "straggler"),
                *neck = value_find(who->row, "bottleneck");
    case_label name = pool_label(who, false);
    if (who->from->label[0])
        text_append(name.text, sizeof name.text, "%s(%s)", name.text[0] ? " " : "",
                    who->from->label);
    double own_us = value_real(who->row, "median_us", 1),
           talking = value_real(who->row, "communication_us", 0) / own_us,
           copying =
               (value_real(who->row, "pack_us", 0) + value_real(who->row, "unpack_us", 0)) / own_us;
    if (value_real(value_find(root, "run"), "oversubscribed", 0) > 0) {
        SAY(c, "; with more ranks than cores, it measures the scheduler more than the MPI");
    } else if (value_find(who->row, "caveat")) {
        SAY(c, "; these times say nothing of a link between GPUs (%.40s)",
            value_text(who->row, "caveat"));
    } else if (value_find(slow, "kind")) {
        SAY(c, "; a slow %.8s", value_text(slow, "kind"));
        if (value_find(slow, "rank"))
            SAY(c, " (%.0f)", value_real(slow, "rank", 0));
        SAY(c, " on %.64s costs %s%.0f%% of a round", value_text(slow, "host"),
            percent_of(slow, "share") < 1 ? "under " : "", fmax(percent_of(slow, "share"), 1));
    } else if (neck) {
        const char *kind = value_text(neck, "kind"), *part = value_text(neck, "name");
        SAY(c, "; the bottleneck of %s%s is ", name.text, size_of(who).text);
        /* A rank's or a node's name says its kind already. */
        if (!strcmp(kind, "rank") || !strcmp(kind, "node"))
            SAY(c, "%.80s", part);
        else
            SAY(c, "the %.24s \"%.80s\"", kind, part);
        SAY(c, ", and twice the links' bandwidth would give %s",
            text_seconds(1e-6 * value_real(who->row, "double_bandwidth_us", own_us)).text);
    } else if (value_find(root, "savings")) {
        SAY(c, "; these exchanges are %.1f%% of the recorded run",
            percent_of(value_find(root, "savings"), "exchange_share"));
    } else if (start && start != who) {
        say_step(c, start, who);
        SAY(c, ", %s%s has a %s-scaling efficiency of %.0f%%%s", name.text, size_of(who).text,
            scaling_is_weak(start, who) ? "weak" : "strong", 100 * scaling_efficiency(start, who),
            strcmp(who->work, named->work) ? ", the lowest of any kernel" : "");
    } else if (value_find(who->row, "kernel") && talking > 0) {
        SAY(c, "; %s spends %.0f%% of its time communicating", name.text, 100 * fmin(talking, 1));
    } else if (copying > LIMITING_SHARE) {
        SAY(c, "; %s%s spends about %.0f%% of a round writing, packing and reading the values",
            name.text, size_of(who).text, 100 * fmin(copying, 1));
    } else if (r->sizes > 1 && r->last->times.median > 2 * r->first->times.median) {
        SAY(c, "; %s reaches %s%s", name.text,
            text_rate(1e6 * value_real(r->last->row, "bytes", 0) / r->last->times.median, "B").text,
            size_of(r->last).text);
    }
    SAY(c, ".");
}

static void say_use(conclusion *c, const engine_record *r) {
    const pooled_case *who = r->best_win;
    const char *engine = value_text(who->row, "engine"), *note = engine_note(engine);
    const value *savings = value_find(who->run->root, "savings");
    if (!note || !strcmp(engine, value_text(who->baseline->row, "engine")))
        return;
    SAY(c, " %s %s%s", engine, note,
        value_real(who->row, "merged", 0) > 0 ? ", with merged messages" : "");
    if (!strcmp(value_text(savings, "engine"), engine))
        SAY(c, ", and would save about %.1f%% of the run", percent_of(savings, "saved_share"));
    if (!strcmp(who->mode, "latency") || !strcmp(who->mode, "bandwidth"))
        SAY(c, "; 'firn halo' shows what it gains in an application's step.");
    else if (value_find(who->row, "queue"))
        SAY(c,
            "; to use it, give libfirn engine=%s and memory=cuda, and call firn_halo_set_stream.",
            engine);
    else if (r->worst_loss)
        SAY(c, "; libfirn's engine=auto takes it only where it wins.");
    else
        SAY(c, "; to use it, give libfirn the option engine=%s.", engine);
}

static void say_findings(conclusion *c, const pool *p, const pooled_case *job) {
    configuration_order order = verdict_configurations(p, job);
    engine_record r =
        verdict_champion(p, job, (order.leader ? order.leader->from : job->from)->label);
    bool is_sweep = value_find(job->row, "sweep"), has_other_jobs = false;
    for (const pooled_case *at = p->cases; at < p->cases + p->count; at++)
        has_other_jobs |=
            strcmp(at->mode, job->mode) != 0 || (job->rivals && strcmp(at->work, job->work) != 0);
    SAY(c, "For %.40s on %s rank%s%s, ", job->mode, text_count(job->ranks).text, plural(job->ranks),
        has_other_jobs ? ", which is one of several jobs here" : "");
    if (order.leader) {
        say_configurations(c, p, order, &r);
        const pooled_case *better = faster_elsewhere(p, &r).faster;
        r = better ? verdict_champion(p, job, better->from->label) : r;
    }
    bool names_engines = !order.leader || r.wins || has_hint(p, &r);
    if (order.leader && names_engines)
        SAY(c, ". With %s, ", r.first->from->label);
    if (r.wins && !is_sweep)
        say_winner(c, p, &r);
    else if (names_engines && ((r.last->rivals && !is_sweep) || !say_range(c, p, r.last)))
        say_no_winner(c, p, &r);
    SAY(c, ".");
    say_certainty(c, r.first);
    say_limit(c, p, &r);
    if (r.wins && !is_sweep)
        say_use(c, &r);
}

static void say_difference(void *data, const char *difference) {
    conclusion *c = data;
    if (!c->text[0])
        SAY(c, "%s", difference);
}

/* A study that is resumed in another job may find other hosts, or an updated MPI. */
static void say_mixed_launches(conclusion *c, const pool *p) {
    saved_run *runs = p->runs->runs;
    conclusion first = {""};
    for (int i = 1; i < p->runs->count && !first.text[0]; i++) {
        const run_identity *a = &p->identities[i - 1], *b = &p->identities[i];
        if (runs[i].configuration && a->first_run == b->first_run && a->ranks == b->ranks)
            compare_conditions((saved_runs[]){{1, &runs[i - 1]}, {1, &runs[i]}}, say_difference,
                               &first);
    }
    if (first.text[0])
        SAY(c, " Launches of one configuration ran under different conditions: %.700s.",
            first.text);
}

conclusion conclude(const pool *p) {
    conclusion c = {""};
    const pooled_case *job = verdict_job(p);
    if (job)
        say_findings(&c, p, job);
    else if (p->count)
        SAY(&c, "Nothing was delivered between ranks, so there is nothing to compare.");
    if (p->count && p->runs->failed)
        SAY(&c, " %d launch%s failed, and %s left out; the first was %s.", p->runs->failed,
            p->runs->failed > 1 ? "es" : "", p->runs->failed > 1 ? "are" : "is",
            p->runs->first_failure);
    if (p->count && p->runs->waiting)
        SAY(&c, " The study was interrupted, with %d launch%s still to make.", p->runs->waiting,
            p->runs->waiting > 1 ? "es" : "");
    if (p->count && p->runs->absent)
        SAY(&c, " Nothing was measured for %s%s.", p->runs->first_absent,
            p->runs->absent > 1 ? ", among others" : "");
    if (p->count)
        say_mixed_launches(&c, p);
    return c;
}
