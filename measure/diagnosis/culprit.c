/* Being late is no evidence by itself, since a rank whose data comes late is late for the next
 * round too. What counts is a rank's own time, outside its waits, compared with that of ranks with
 * a similar load. */
#include "measure/diagnosis/culprit.h"

#include <math.h>

#include "measure/samples.h"

/* A suspect is compared with a sample of other ranks, the witnesses. This many are enough for a
 * median, however large the job. */
enum { MOST_WITNESSES = 255, MOST_SUSPECTS = 8 };

/* A rank is slow if its own time is CLEAR_RATIO times the expected, and the excess is at least
 * CLEAR_SHARE of a round. */
#define CLEAR_RATIO 3
#define CLEAR_SHARE 0.05

/* A rank counts as late if it is late for LATE_SHARE of a round, and LATE_LEAD times as long as any
 * other. SUPPORTING_RATIO is then enough in place of CLEAR_RATIO. */
#define LATE_SHARE 0.2
#define LATE_LEAD 3
#define SUPPORTING_RATIO 1.5

/* The ratio is this high since, where all ranks share cores, their waits for a core normally differ
 * by a few times. */
#define ABSENT_RATIO 10

typedef struct court {
    const topology *topology;
    int ranks;
    const rank_figures *of;
    double round_seconds;
} court;

bool suspect_includes(const topology *t, suspect who, int rank) {
    return who.whole_node ? t->node_of[rank] == t->node_of[who.rank] : rank == who.rank;
}

/* The next witness after `rank`, from an evenly spaced sample of the ranks outside `who`; c->ranks
 * at the end. */
static int next_witness(const court *c, suspect who, int rank) {
    int step = (c->ranks + MOST_WITNESSES - 1) / MOST_WITNESSES;
    do
        rank = rank < 0 ? 0 : rank + step;
    while (rank < c->ranks && suspect_includes(c->topology, who, rank));
    return LESSER(rank, c->ranks);
}

/* The largest ratio of `own` to `other` over the kinds of load, and at least 1. Infinite if `own`
 * has a kind that `other` lacks. */
static double load_ratio(const rank_figures *own, const rank_figures *other) {
    double ratio = 1;
    for (int kind = 0; kind < LOAD_KINDS; kind++)
        if (own->load[kind] > other->load[kind])
            ratio =
                fmax(ratio, other->load[kind] > 0 ? own->load[kind] / other->load[kind] : INFINITY);
    return ratio;
}

/* The median own time of the witnesses, each scaled up to this rank's load. Only those whose
 * load_ratio is below `ratio` count; infinite if there are none. */
static double expected_seconds(const court *c, suspect who, int rank, double ratio) {
    double scaled[MOST_WITNESSES];
    size_t count = 0;
    for (int other = -1; (other = next_witness(c, who, other)) < c->ranks;) {
        double times = load_ratio(&c->of[rank], &c->of[other]);
        if (times < ratio)
            scaled[count++] = times * c->of[other].own_seconds;
    }
    return count ? samples_upper_median(scaled, count) : INFINITY;
}

static verdict judge_own_time(const court *c, suspect who, int rank, bool is_late) {
    const rank_figures *f = &c->of[rank];
    double usual = expected_seconds(c, who, rank, INFINITY), least = f->least_own_seconds,
           margin = CLEAR_SHARE * c->round_seconds;
    bool slow = least > fmax(CLEAR_RATIO * usual, usual + margin);
    if (!slow && is_late) {
        usual = expected_seconds(c, who, rank, LIKE_LOAD_RATIO);
        slow = least > fmax(SUPPORTING_RATIO * usual, usual + margin);
    }
    return slow ? (verdict){CAUSE_SLOW, who, f->own_seconds, usual} : (verdict){0};
}

/* Absence needs no lateness as evidence: a rank that loses its core during its wait delays its
 * neighbours' waits too, and they all post together afterwards. The others' absences are scaled by
 * load, since where all cores are shared, a rank with more to do waits for more time slices. */
static verdict judge_absence(const court *c, suspect who, int rank) {
    double absent = c->of[rank].absent_seconds, others[MOST_WITNESSES], scaled[MOST_WITNESSES];
    size_t count = 0;
    for (int other = -1; (other = next_witness(c, who, other)) < c->ranks; count++) {
        double times = load_ratio(&c->of[rank], &c->of[other]);
        others[count] = c->of[other].absent_seconds;
        scaled[count] = others[count] * (isinf(times) ? 1 : times);
    }
    if (!count)
        return (verdict){0};
    double usual = samples_upper_median(others, count);
    return absent >= fmax(LATE_SHARE * c->round_seconds,
                          ABSENT_RATIO * samples_upper_median(scaled, count))
               ? (verdict){CAUSE_ABSENT, who, absent, usual}
               : (verdict){0};
}

/* A node is guilty if most of its ranks are. */
static verdict judge(const court *c, suspect who, bool is_late) {
    verdict worst = {0};
    int members = 0, guilty = 0;
    for (int rank = 0; rank < c->ranks; rank++) {
        if (!suspect_includes(c->topology, who, rank))
            continue;
        verdict v = judge_absence(c, who, rank);
        if (!v.cause)
            v = judge_own_time(c, who, rank, is_late);
        members++;
        guilty += v.cause != CAUSE_NONE;
        worst = v.figure - v.usual > worst.figure - worst.usual ? v : worst;
    }
    return 2 * guilty > members && (members > 1 || !who.whole_node) ? worst : (verdict){0};
}

/* The seconds per round for which the suspect had not yet posted and all other ranks had. */
static double blame(const court *c, suspect who) {
    double seconds = 0;
    for (int rank = 0; who.whole_node && rank < c->ranks; rank++)
        seconds += suspect_includes(c->topology, who, rank) ? c->of[rank].node_blame_seconds : 0;
    return who.whole_node ? seconds : c->of[who.rank].blame_seconds;
}

/* The rank or node that is late far more than any other; the result's rank is -1 if there is
 * none. */
static suspect find_late(const court *c, bool whole_node) {
    suspect who = {0, whole_node};
    double rest = 0;
    for (int rank = 1; rank < c->ranks; rank++)
        if (whole_node ? c->of[rank].node_blame_seconds > c->of[who.rank].node_blame_seconds
                       : c->of[rank].blame_seconds > c->of[who.rank].blame_seconds)
            who.rank = rank;
    for (int rank = 0; rank < c->ranks; rank++)
        if (!suspect_includes(c->topology, who, rank))
            rest =
                fmax(rest, whole_node ? c->of[rank].node_blame_seconds : c->of[rank].blame_seconds);
    return blame(c, who) >= fmax(LATE_SHARE * c->round_seconds, LATE_LEAD * rest) ? who
                                                                                  : (suspect){-1};
}

/* Finds the kind of load in which the suspect most exceeds the median rank. */
static verdict judge_load(const court *c, suspect who) {
    verdict v = {.figure = LIKE_LOAD_RATIO, .usual = 1};
    for (int kind = 0; kind < LOAD_KINDS; kind++) {
        double loads[MOST_WITNESSES], own = c->of[who.rank].load[kind];
        size_t count = 0;
        for (int other = -1; (other = next_witness(c, who, other)) < c->ranks;)
            loads[count++] = c->of[other].load[kind];
        double usual = count ? samples_upper_median(loads, count) : own;
        if (own * v.usual > v.figure * usual)
            v = (verdict){CAUSE_LOAD, who, own, usual, (load_kind)kind};
    }
    return v;
}

static double suspicion(const court *c, int rank) {
    return c->of[rank].own_seconds + c->of[rank].absent_seconds;
}

/* The rank with the most suspicion below `under`, or -1. */
static int next_suspect(const court *c, double under) {
    int found = -1;
    for (int rank = 0; rank < c->ranks; rank++)
        if (suspicion(c, rank) < under && (found < 0 || suspicion(c, rank) > suspicion(c, found)))
            found = rank;
    return found;
}

/* Blames the whole node if most of its ranks are slow too, and otherwise just the rank. */
static verdict judge_node_then_rank(const court *c, int rank, bool is_late) {
    verdict v = c->topology->nodes > 1 ? judge(c, (suspect){rank, true}, is_late) : (verdict){0};
    return v.cause ? v : judge(c, (suspect){rank}, is_late);
}

static verdict find(const court *c) {
    verdict v = {0};
    int rank = next_suspect(c, INFINITY);
    for (int tried = 0; !v.cause && rank >= 0 && tried < MOST_SUSPECTS; tried++) {
        v = judge_node_then_rank(c, rank, false);
        rank = next_suspect(c, suspicion(c, rank));
    }
    suspect late = find_late(c, false);
    if (late.rank < 0)
        late = find_late(c, true);
    if (v.cause || late.rank < 0)
        return v;
    v = judge_node_then_rank(c, late.rank, true);
    return v.cause ? v : judge_load(c, late);
}

/* The time that the busiest link needs, however punctual the ranks are. */
static double link_seconds(context *ctx, const result *row, double link_rate) {
    const topology *t = &ctx->topology;
    double *sent = link_rate > 0 && t->nodes == t->hosts ? NEW(ctx, double, t->hosts) : NULL,
           most = 0;
    for (int rank = 0; sent && rank < ctx->ranks; rank++) {
        sent[t->host_of[rank]] += row->ranks[rank].load[LOAD_WIRE_BYTES] / link_rate;
        most = fmax(most, sent[t->host_of[rank]]);
    }
    alloc_free(sent);
    return most;
}

verdict culprit_find(context *ctx, const result *row, double link_rate) {
    court c = {&ctx->topology, ctx->ranks, row->ranks,
               row->seconds.timed / (double)GREATER(row->rounds, 1)};
    verdict v = c.ranks > 1 && c.round_seconds > 0 ? find(&c) : (verdict){0};
    if (!v.cause)
        return (verdict){0};
    v.cost_seconds = fmin(v.cause == CAUSE_ABSENT ? INFINITY : blame(&c, v.who),
                          v.cause == CAUSE_LOAD ? INFINITY : v.figure - v.usual);
    v.cost_seconds =
        fmax(fmin(v.cost_seconds, c.round_seconds - link_seconds(ctx, row, link_rate)), 0);
    v.share = fmin(v.cost_seconds / c.round_seconds, 1);
    return v;
}
