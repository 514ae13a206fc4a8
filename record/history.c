/* Exchanges with the same peers form a family. Within a family, those of about the same sizes are
 * counted together. If a family gets too many members its sizes must be drifting, so it is
 * regrouped with a looser tolerance. */
#include "record/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/random.h"

enum { MOST_ALIKE = 12, FAMILY_SLOTS = 2 * MOST_EXCHANGES, FEW_LEGS = 32 };

/* Sizes are about the same if the larger is at most this ratio of the smaller, plus the slack. */
static const struct {
    double ratio, slack_bytes;
} tolerances[] = {{1.1, 0}, {1.3, 64}, {2, 256}, {8, 1024}, {0, 0x1p63}};

typedef struct family {
    uint64_t key;
    int members, coarseness;
    local_exchange *first;
} family;

static struct {
    family families[FAMILY_SLOTS];
    int exchanges, legs;
} kept;

bool history_open(history *h, int rank, int ranks) {
    *h = (history){rank, ranks, .mixed = calloc((size_t)ranks, sizeof *h->mixed)};
    return h->mixed;
}

static int compare_legs(const void *first, const void *second) {
    const leg *a = first, *b = second;
    return a->peer != b->peer ? (a->peer > b->peer) - (a->peer < b->peer)
                              : (a->size > b->size) - (a->size < b->size);
}

/* Insertion sort for a few legs, since qsort would use up most of the overhead that a message may
 * add. */
static void sort_legs(leg *legs, int count) {
    if (count > FEW_LEGS)
        qsort(legs, (size_t)count, sizeof *legs, compare_legs);
    for (int i = 1; i < count; i++) {
        for (leg *at = legs + i; at > legs && compare_legs(at - 1, at) > 0; at--) {
            leg moved = at[0];
            at[0] = at[-1];
            at[-1] = moved;
        }
    }
}

static void widen(leg *into, const leg *other) {
    into->bytes += other->bytes;
    into->first = LESSER(into->first, other->first);
    into->last = GREATER(into->last, other->last);
}

/* Sorts the legs and merges those from one source. Returns the family's key, a hash of the
 * peers. */
static uint64_t put_in_order(local_exchange *one) {
    sort_legs(one->sends, one->send_count);
    sort_legs(one->sources, one->source_count);
    int distinct = 0;
    for (const leg *from = one->sources; from < one->sources + one->source_count; from++) {
        if (distinct && one->sources[distinct - 1].peer == from->peer)
            widen(&one->sources[distinct - 1], from);
        else
            one->sources[distinct++] = *from;
    }
    one->source_count = distinct;
    uint64_t key = 0;
    for (int i = 0; i < one->send_count; i++)
        key += random_at(1, (uint64_t)one->sends[i].peer);
    for (int i = 0; i < distinct; i++)
        key += random_at(2, (uint64_t)one->sources[i].peer);
    return key;
}

static bool are_alike(const family *f, const local_exchange *a, const local_exchange *b) {
    bool alike = a->send_count == b->send_count && a->source_count == b->source_count;
    for (int i = 0; alike && i < a->send_count; i++)
        alike = a->sends[i].size == b->sends[i].size ||
                (double)GREATER(a->sends[i].size, b->sends[i].size) <=
                    tolerances[f->coarseness].ratio *
                            (double)LESSER(a->sends[i].size, b->sends[i].size) +
                        tolerances[f->coarseness].slack_bytes;
    return alike;
}

/* The first member before `end` that `one` is like, or else `end`. */
static local_exchange *find_alike(const family *f, const local_exchange *one,
                                  const local_exchange *end) {
    local_exchange *member = f->first;
    while (member != end && !are_alike(f, member, one))
        member = member->next_alike;
    return member;
}

static void join(local_exchange *into, const local_exchange *one) {
    for (int i = 0; i < one->send_count; i++)
        widen(&into->sends[i], &one->sends[i]);
    for (int i = 0; i < one->source_count; i++)
        widen(&into->sources[i], &one->sources[i]);
    into->count += one->count;
    into->ticks += one->ticks;
    if (!into->address && (into->address = one->address))
        site_describe(into->address, into->site);
}

/* The list pointer that points to `member`; for NULL, the end of the list. */
static local_exchange **place_of(history *h, const local_exchange *member) {
    local_exchange **place = &h->first;
    while (*place != member)
        place = &(*place)->next;
    return place;
}

static void regroup(history *h, family *f) {
    f->coarseness++;
    for (local_exchange **place = &f->first, *member = NULL; (member = *place);) {
        local_exchange *earlier = find_alike(f, member, member);
        if (earlier == member) {
            place = &member->next_alike;
            continue;
        }
        join(earlier, member);
        *place = member->next_alike;
        *place_of(h, member) = member->next;
        f->members--;
        kept.exchanges--;
        kept.legs -= member->send_count + member->source_count;
        free(member);
    }
}

/* Adds a copy of `one` with zero counts to the family and the history. NULL if there is no room. */
static local_exchange *admit(history *h, family *f, uint64_t key, const local_exchange *one) {
    int legs = one->send_count + one->source_count;
    local_exchange *member = kept.exchanges < MOST_EXCHANGES && kept.legs + legs <= MOST_LEGS
                                 ? malloc(sizeof *member + (size_t)legs * sizeof(leg))
                                 : NULL;
    if (!member)
        return NULL;
    leg *own = (leg *)(member + 1);
    *member = (local_exchange){one->send_count, one->source_count, own, own + one->send_count,
                               .next_alike = f->first};
    for (int i = 0; i < legs; i++) {
        own[i] = i < one->send_count ? one->sends[i] : one->sources[i - one->send_count];
        own[i].bytes = 0;
    }
    *f = (family){key, f->members + 1, f->coarseness, *place_of(h, NULL) = member};
    kept.exchanges++;
    kept.legs += legs;
    return member;
}

bool history_add(history *h, local_exchange *one) {
    uint64_t key = put_in_order(one);
    size_t slot = key % FAMILY_SLOTS;
    while (kept.families[slot].first && kept.families[slot].key != key)
        slot = (slot + 1) % FAMILY_SLOTS;
    family *f = &kept.families[slot];
    local_exchange *member = NULL;
    while (!(member = find_alike(f, one, NULL)) && f->members >= MOST_ALIKE &&
           f->coarseness + 1 < (int)COUNT_OF(tolerances))
        regroup(h, f);
    if (member || (member = admit(h, f, key, one))) {
        join(member, one);
        return !member->address;
    }
    for (const leg *to = one->sends; to < one->sends + one->send_count; to++) {
        h->mixed[to->peer].count++;
        h->mixed[to->peer].bytes += to->bytes;
    }
    h->mixed_ticks += one->ticks;
    return false;
}
