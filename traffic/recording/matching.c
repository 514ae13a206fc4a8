/* An exchange has at most one share of each rank. It starts from the most frequent share, and grows
 * by following that share's messages to its peers. It also takes in groups that have no message in
 * common with it but are just as frequent, such as the other rows in a shift along one axis.
 *
 * The exchange's count is that of its rarest share, and what is left of the other shares' counts
 * goes into later exchanges. So a wrong match may group messages wrongly, but loses none. */
#include "traffic/recording/matching.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

/* Bounds the time that an irregular recording takes. */
enum { MOST_ATTEMPTS = 4 * MOST_DISTINCT_EXCHANGES };

#define LIKE_SIZE_RATIO 1.1

typedef struct matcher {
    context *ctx;
    const sections *s;
    int64_t *left;   /* how much of each share's count is still unmatched */
    int64_t *chosen; /* each rank's share in this exchange, or -1 */
    int *members, member_count;
} matcher;

typedef struct number_range {
    int64_t first, last;
} number_range;

static const share_leg *legs_of(const matcher *m, int64_t share, const share_leg **end) {
    *end = m->s->legs + m->s->shares[share].end_leg;
    return m->s->legs + m->s->shares[share].first_leg;
}

/* The sequence numbers of the share's messages to, or from, `peer`. Empty if it has none. */
static number_range numbers_of(const matcher *m, int64_t share, int peer, bool sent) {
    number_range range = {INT64_MAX, -1};
    for (const share_leg *end, *leg = legs_of(m, share, &end); leg < end; leg++)
        if (leg->peer == peer && (leg->messages > 0) == sent)
            range = (number_range){LESSER(range.first, leg->first), GREATER(range.last, leg->last)};
    return range;
}

static bool is_open(const matcher *m, int64_t share) {
    return m->left[share] && !m->s->shares[share].mixed;
}

/* The peer's share that has the other ends of these messages, or -1. Its sequence numbers must
 * overlap ours. Equal first and last numbers are the best evidence, and the nearest first number
 * breaks a tie. */
static int64_t counterpart(const matcher *m, int64_t share, const share_leg *leg) {
    bool sent = leg->messages > 0;
    number_range own = numbers_of(m, share, leg->peer, sent);
    int64_t best = -1, least_gap = 0;
    int most_proof = -1;
    for (int64_t other = m->s->of_rank[leg->peer].first; other < m->s->of_rank[leg->peer].end;
         other++) {
        number_range theirs = is_open(m, other)
                                  ? numbers_of(m, other, m->s->shares[share].rank, !sent)
                                  : (number_range){0, -1};
        int proof = (theirs.first == own.first) + (theirs.last == own.last);
        int64_t gap = llabs(theirs.first - own.first);
        if (theirs.first > own.last || theirs.last < own.first || proof < most_proof ||
            (proof == most_proof && gap >= least_gap))
            continue;
        best = other;
        most_proof = proof;
        least_gap = gap;
    }
    return best;
}

static void choose(matcher *m, int64_t share) {
    int rank = m->s->shares[share].rank;
    m->chosen[rank] = share;
    m->members[m->member_count++] = rank;
}

static void grow_from(matcher *m, int64_t seed) {
    int next = m->member_count;
    for (choose(m, seed); next < m->member_count; next++) {
        int64_t share = m->chosen[m->members[next]], other = -1;
        for (const share_leg *end, *leg = legs_of(m, share, &end); leg < end; leg++)
            if (m->chosen[leg->peer] < 0 && (other = counterpart(m, share, leg)) >= 0)
                choose(m, other);
    }
}

static bool is_apart(const matcher *m, int64_t share) {
    for (const share_leg *end, *leg = legs_of(m, share, &end); leg < end; leg++)
        if (m->chosen[leg->peer] >= 0)
            return false;
    return true;
}

/* Returns how often the exchange was made, or 0 if no share is left. */
static int64_t gather_members(matcher *m) {
    int64_t seed = -1, count = INT64_MAX;
    for (int rank = 0; rank < m->s->ranks; rank++) {
        m->chosen[rank] = -1;
        for (int64_t share = m->s->of_rank[rank].first; share < m->s->of_rank[rank].end; share++)
            if (is_open(m, share) && (seed < 0 || m->left[share] > m->left[seed]))
                seed = share;
    }
    m->member_count = 0;
    if (seed < 0)
        return 0;
    grow_from(m, seed);
    for (int rank = 0; rank < m->s->ranks; rank++)
        for (int64_t share = m->s->of_rank[rank].first;
             m->chosen[rank] < 0 && share < m->s->of_rank[rank].end; share++)
            if (is_open(m, share) && m->left[share] == m->left[seed] && is_apart(m, share))
                grow_from(m, share);
    for (int i = 0; i < m->member_count; i++)
        count = LESSER(count, m->left[m->chosen[m->members[i]]]);
    return count;
}

/* Moves `times` of a share's count into the exchange, with each of its messages repeated `repeats`
 * times. */
static void take(matcher *m, int64_t index, int64_t times, int64_t repeats, recorded_exchange *e) {
    const exchange_share *share = &m->s->shares[index];
    for (const share_leg *end, *leg = legs_of(m, index, &end); leg < end; leg++)
        if (leg->messages)
            e->flows[e->flow_count++] = (flow){
                share->rank, leg->peer, leg->messages * repeats,
                llround((double)leg->bytes / ((double)leg->messages * (double)share->count))};
    e->seconds += share->seconds * (double)times / (double)share->count;
    m->left[index] -= times;
    if (!e->site[0] && !e->mixed && share->site.length) {
        snprintf(e->site, sizeof e->site, "%.*s", (int)LESSER(share->site.length, sizeof e->site),
                 share->site.text);
        text_make_printable(e->site);
    }
}

static int compare_flows(const void *first, const void *second) {
    const flow *a = first, *b = second;
    return a->source != b->source   ? a->source - b->source
           : a->target != b->target ? a->target - b->target
                                    : (a->amount > b->amount) - (a->amount < b->amount);
}

static bool are_alike(const recorded_exchange *a, const recorded_exchange *b) {
    bool alike = a->flow_count == b->flow_count && a->mixed == b->mixed;
    for (const flow *f = a->flows, *g = b->flows; alike && f < a->flows + a->flow_count; f++, g++)
        alike = f->source == g->source && f->target == g->target && f->count == g->count &&
                (double)GREATER(f->amount, g->amount) <=
                    LIKE_SIZE_RATIO * (double)LESSER(f->amount, g->amount);
    return alike;
}

/* Adds the exchange, or merges it into a similar one, and takes ownership of its flows. One without
 * flows is dropped; it has only receives, from a rank that was not recorded or at the edge of the
 * recording window. */
static void keep(recording *r, recorded_exchange e) {
    qsort(e.flows, (size_t)e.flow_count, sizeof *e.flows, compare_flows);
    recorded_exchange *same = r->exchanges;
    while (same < r->exchanges + r->count && !are_alike(same, &e))
        same++;
    if (e.flow_count && same == r->exchanges + r->count) {
        r->exchanges[r->count++] = e;
        return;
    }
    double weight = (double)e.count / (double)(same->count + e.count);
    for (int64_t i = 0; i < e.flow_count; i++)
        same->flows[i].amount +=
            llround(weight * (double)(e.flows[i].amount - same->flows[i].amount));
    same->count += e.flow_count ? e.count : 0;
    same->seconds += e.flow_count ? e.seconds : 0;
    alloc_free(e.flows);
}

static void take_members(matcher *m, int64_t count, recording *r) {
    int64_t legs = 0;
    for (int i = 0; i < m->member_count; i++) {
        const exchange_share *share = &m->s->shares[m->chosen[m->members[i]]];
        legs += share->end_leg - share->first_leg;
    }
    recorded_exchange e = {count, .flows = NEW(m->ctx, flow, legs)};
    for (int i = 0; e.flows && i < m->member_count; i++)
        take(m, m->chosen[m->members[i]], count, 1, &e);
    if (e.flows)
        keep(r, e);
}

static void take_the_rest(matcher *m, recording *r) {
    recorded_exchange e = {1, .mixed = true, .flows = NEW(m->ctx, flow, m->s->leg_count)};
    for (int64_t share = 0; e.flows && share < m->s->share_count; share++)
        if (m->left[share])
            take(m, share, m->left[share], m->left[share], &e);
    if (e.flows)
        keep(r, e);
}

static int compare_frequencies(const void *first, const void *second) {
    const recorded_exchange *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

void matching_find_exchanges(context *ctx, const sections *s, recording *r) {
    matcher m = {ctx, s, NEW(ctx, int64_t, s->share_count), NEW(ctx, int64_t, s->ranks),
                 NEW(ctx, int, s->ranks)};
    if (m.left && m.chosen && m.members) {
        for (int64_t share = 0; share < s->share_count; share++)
            m.left[share] = s->shares[share].count;
        int64_t count = 0;
        for (int attempt = 0; attempt < MOST_ATTEMPTS && r->count < MOST_DISTINCT_EXCHANGES &&
                              !ctx->failure.status && (count = gather_members(&m));
             attempt++)
            take_members(&m, count, r);
        take_the_rest(&m, r);
    }
    for (recorded_exchange *e = r->exchanges; e < r->exchanges + r->count; e++) {
        for (const flow *f = e->flows; f < e->flows + e->flow_count; f++) {
            e->messages += f->count;
            e->bytes += f->count * f->amount;
        }
    }
    qsort(r->exchanges, (size_t)r->count, sizeof *r->exchanges, compare_frequencies);
    alloc_free(m.left);
    alloc_free(m.chosen);
    alloc_free(m.members);
}
