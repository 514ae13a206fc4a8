/* A *turn* is a run of one rank's single sends followed by its single receives, in the order in
 * which they first occurred. Messages link turns into groups. If every message of a group has both
 * ends in turns, each rank sends before it receives, so all the messages are in flight together. A
 * ping-pong or a pipeline fails that test, since some rank begins with a receive. */
#include "traffic/recording/crossing.h"

#include <stdlib.h>

typedef struct member {
    int64_t turn;  /* the turn's first share, or -1 */
    int64_t group; /* its parent in a union-find of linked shares */
    bool waits;    /* for a group: one of its messages has an end outside any turn */
} member;

/* NULL unless the share is one message. */
static const share_leg *only_leg(const sections *s, int64_t index) {
    const exchange_share *share = &s->shares[index];
    const share_leg *leg = s->legs + share->first_leg;
    return !share->mixed && share->end_leg == share->first_leg + 1 && leg->messages <= 1 ? leg
                                                                                         : NULL;
}

/* The end of a run of single sends, or receives, that were each made `count` times. A receive's
 * count may be off by one, since the recording window or a signal may cut a turn short. */
static int64_t end_of_run(const sections *s, int64_t at, int64_t end, int64_t count, bool sends) {
    for (const share_leg *leg; at < end && (leg = only_leg(s, at)); at++)
        if ((leg->messages > 0) != sends || llabs(s->shares[at].count - count) > (sends ? 0 : 1))
            break;
    return at;
}

static void find_turns(const sections *s, share_span own, member *members) {
    for (int64_t first = own.first, end = 0; first < own.end; first = GREATER(end, first + 1)) {
        int64_t count = s->shares[first].count, middle = end_of_run(s, first, own.end, count, true);
        end = middle > first ? end_of_run(s, middle, own.end, count, false) : first;
        for (int64_t i = first; end > middle && i < end; i++)
            members[i] = (member){first, first};
    }
}

static int64_t group_of(member *members, int64_t index) {
    while (members[index].group != index)
        index = members[index].group = members[members[index].group].group;
    return index;
}

/* The share in a turn that has the other end of this one's first message, or -1. */
static int64_t other_end(const sections *s, const member *members, int64_t index) {
    const share_leg *own = only_leg(s, index);
    for (int64_t other = s->of_rank[own->peer].first; other < s->of_rank[own->peer].end; other++) {
        const share_leg *leg = members[other].turn >= 0 ? only_leg(s, other) : NULL;
        if (leg && leg->peer == s->shares[index].rank && leg->messages != own->messages &&
            leg->first == own->first)
            return other;
    }
    return -1;
}

static void link_turns(const sections *s, member *members) {
    for (int64_t i = 0; i < s->share_count; i++) {
        if (members[i].turn < 0)
            continue;
        int64_t other = other_end(s, members, i), own = group_of(members, i);
        int64_t theirs = other < 0 ? own : group_of(members, other);
        members[own].waits |= other < 0 || members[theirs].waits;
        members[theirs].group = own;
    }
}

void crossing_join(context *ctx, sections *s) {
    member *members = NEW(ctx, member, s->share_count);
    if (!members)
        return;
    for (int64_t i = 0; i < s->share_count; i++)
        members[i] = (member){-1, i};
    for (int rank = 0; rank < s->ranks; rank++)
        find_turns(s, s->of_rank[rank], members);
    link_turns(s, members);
    for (int64_t i = 0; i < s->share_count; i++) {
        if (members[i].turn < 0 || members[i].turn == i || members[group_of(members, i)].waits)
            continue;
        exchange_share *into = &s->shares[members[i].turn], *share = &s->shares[i];
        into->end_leg = share->first_leg = share->end_leg;
        into->seconds += share->seconds;
        share->count = 0;
    }
    alloc_free(members);
}
