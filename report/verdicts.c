/* Searches the pooled cases, which are in order of their jobs. */
#include "report/verdicts.h"

#include <math.h>
#include <string.h>

/* The ranking of configurations has used up most of the allowance for false alarms. */
enum { EXCEPTION_CAUTION = 4 };

static int claim_of(const pooled_case *a, const pooled_case *b) {
    if (a->from->predicted != b->from->predicted)
        return b->from->predicted ? 1 : -1;
    if (a->ranks != b->ranks)
        return a->ranks > b->ranks ? 1 : -1;
    return (a->rivals > 0) != (b->rivals > 0) ? a->rivals - b->rivals : b->order - a->order;
}

const pooled_case *verdict_job(const pool *p) {
    const pooled_case *job = NULL;
    for (const pooled_case *c = p->cases; c < p->cases + p->count; c++)
        if (c->competes && (!job || claim_of(c, job) > 0))
            job = c;
    return job;
}

bool verdict_is_alike(const pooled_case *a, const pooled_case *b) {
    return a->ranks == b->ranks && identity_is_same_input(a->from, b->from) &&
           !strcmp(a->mode, b->mode) && !strcmp(a->memory, b->memory) && !strcmp(a->work, b->work);
}

static double gain_of(const pooled_case *c) {
    return c->baseline->times.median / c->times.median;
}

static engine_record record_of(const pool *p, const pooled_case *who) {
    engine_record r = {who, who, .least_gain = INFINITY};
    for (const pooled_case *c = p->cases; c < p->cases + p->count; c++) {
        if (!c->competes || !verdict_is_alike(c, who) || strcmp(c->name, who->name) != 0 ||
            strcmp(c->from->label, who->from->label) != 0)
            continue;
        r.first = r.sizes++ ? r.first : c;
        r.last = c;
        if (c->place > c->baseline->place && (!r.worst_loss || gain_of(c) < gain_of(r.worst_loss)))
            r.worst_loss = c;
        if (c->place == 1 && c->baseline->place > 1) {
            r.wins++;
            r.best_win = gain_of(c) > r.most_gain ? c : r.best_win;
            r.least_gain = fmin(r.least_gain, gain_of(c));
            r.most_gain = fmax(r.most_gain, gain_of(c));
        }
    }
    return r;
}

engine_record verdict_champion(const pool *p, const pooled_case *job, const char *label) {
    engine_record best = {0};
    for (const pooled_case *first = p->cases; first < p->cases + p->count;
         first = pool_contest_end(p, first)) {
        if (!first->competes || !verdict_is_alike(first, job) ||
            (first->apart && strcmp(first->from->label, label) != 0))
            continue;
        engine_record r = record_of(p, first->baseline->place > 1 ? first : first->baseline);
        if (!best.first || r.wins > best.wins ||
            (r.wins == best.wins && r.most_gain > best.most_gain))
            best = r;
    }
    return best.first ? best : record_of(p, job);
}

configuration_order verdict_configurations(const pool *p, const pooled_case *job) {
    configuration_order order = {0};
    for (int i = 0; i < p->configuration_count; i++) {
        const standing_configuration *s = &p->configurations[i];
        if (s->from->ranks != job->from->ranks || !identity_is_same_input(s->from, job->from))
            continue;
        order = (configuration_order){order.leader ? order.leader : s,
                                      s->is_baseline ? s : order.baseline, s};
    }
    return order.leader == order.last ? (configuration_order){0} : order;
}

case_pair verdict_exception(const pool *p, const char *label, bool either_way) {
    const pooled_case *stop = p->cases + p->count, *start = p->cases;
    case_pair found = {0};
    double largest = 1;
    for (const pooled_case *own = p->cases; own < stop; own++) {
        start = pool_is_same_job(start, own) ? start : own;
        if (!own->competes || strcmp(own->from->label, label) != 0)
            continue;
        for (const pooled_case *other = start; other < stop && pool_is_same_job(other, own);
             other++) {
            case_pair pair = either_way && own->times.median < other->times.median
                                 ? (case_pair){own, other}
                                 : (case_pair){other, own};
            double ratio = pair.slower->times.median / pair.faster->times.median;
            if (ratio > largest && !strcmp(own->name, other->name) &&
                (run_is_exact(own->run)
                     ? ratio > TIE_RATIO
                     : ratio_shows_slower(pool_compare(p, pair.slower, pair.faster,
                                                       EXCEPTION_CAUTION * p->count)))) {
                found = pair;
                largest = ratio;
            }
        }
    }
    return found;
}

case_pair verdict_best_elsewhere(const pool *p, const pooled_case *like) {
    case_pair found = {0};
    for (const pooled_case *first = p->cases; first < p->cases + p->count;
         first = pool_contest_end(p, first)) {
        const pooled_case **side =
            strcmp(first->from->label, like->from->label) ? &found.faster : &found.slower;
        if (first->competes && pool_is_same_job(first, like) &&
            (!*side || first->times.median < (*side)->times.median))
            *side = first;
    }
    return found.faster && found.slower ? found : (case_pair){0};
}

bool verdict_has_untested_tie(const pool *p) {
    for (int i = 0; i < p->configuration_count; i++) {
        const standing_configuration *s = &p->configurations[i];
        if (s->tied && s->times.count == 1 && !run_is_exact(s->run))
            return true;
    }
    return false;
}
