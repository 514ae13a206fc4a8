/* The plan of a round's messages. A link is the messages to or from one peer, which lie one after
 * another in a buffer. */
#pragma once

#include "comm/context.h"

/* MPI promises tags only up to 32,767, and one engine needs a tag for each message of a wave. */
enum { MAX_WAVE_MESSAGES = 16384 };

enum { USUAL_IN_FLIGHT = 256 };

/* How many messages of each link go in one wave, given the most links that any rank has on either
 * side. */
static inline int plan_per_wave(int in_flight, int64_t most_links) {
    return (int)LESSER(GREATER(in_flight / most_links, 1), MAX_WAVE_MESSAGES);
}

typedef struct link_plan {
    int rank;
    bool same_node;
    bool two_way; /* this rank both sends to and receives from the peer */
    int64_t messages;
    size_t message_bytes, bytes; /* of the largest message, and of all */
    size_t offset;               /* in this side's buffer */
    size_t *starts;              /* if sizes differ, each message's offset and the end; else NULL */
} link_plan;

static inline size_t link_message_start(const link_plan *link, int64_t message) {
    return link->starts ? link->starts[message] : (size_t)message * link->message_bytes;
}

static inline int link_message_bytes(const link_plan *link, int64_t message) {
    return (int)(link->starts ? link->starts[message + 1] - link->starts[message]
                              : link->message_bytes);
}

/* A message, by its link and its position among that link's in its wave. */
typedef struct posting {
    int link, position;
} posting;

typedef struct plan_side {
    int count;
    link_plan *links; /* in ascending rank; each has at least one message */
    int64_t messages;
    size_t payload_bytes, buffer_bytes;
    posting *order; /* the posting order, wave after wave; NULL to go link by link */
    int64_t *wave_starts;
} plan_side;

/* To bound the number in flight, messages go in waves: wave w has up to `per_wave` messages of
 * every link, starting at message w·per_wave. Both ends derive the same waves, so finishing one
 * before starting the next cannot deadlock. */
typedef struct plan {
    plan_side out, in;
    int in_flight, per_wave;
    bool walks;                                       /* sends follow out.order */
    int64_t waves;                                    /* those in which this rank has messages */
    int64_t most_waves;                               /* on any rank */
    size_t largest_link_bytes, largest_message_bytes; /* on any rank */
} plan;

/* Local. Makes room for the links, which plan_add then appends; one without messages is dropped. */
bool plan_open(context *ctx, plan *p, int destinations, int sources);
void plan_add(plan_side *side, int rank, int64_t messages, size_t message_bytes);

/* Local. Message i has starts[i + 1] - starts[i] bytes. */
void plan_add_uneven(context *ctx, plan_side *side, int rank, int64_t messages,
                     const size_t *starts);

/* Collective, and agrees on any earlier failure. Aims at `in_flight` sends in flight on a rank. */
int plan_seal(context *ctx, plan *p, int in_flight);

/* Local. Orders the sends within each wave as in `walk`, which names a link for each message.
 * Entries beyond a link's last message are ignored. */
void plan_follow_walk(context *ctx, plan *p, const int *walk, int64_t length);

/* Local, for plans with one message a link. Each rank sends first to the next rank above itself, so
 * that they do not all send to the same one first. */
void plan_stagger_sends(context *ctx, plan *p);

void plan_free(plan *p);

/* What this rank sends to other nodes. */
int64_t plan_off_node_bytes(const plan *p);

/* The position of the link to `rank`, or -1. */
int plan_find(const plan_side *side, int rank);

/* The link from `rank`, if its next expected message has this size; otherwise -1. `arrived` counts
 * the messages that each link has had so far. */
int plan_match(const plan_side *side, const int64_t *arrived, int rank, int bytes);

/* The most messages that one wave has on this side. */
int plan_wave_capacity(const plan *p, const plan_side *side);

typedef void (*message_visitor)(void *data, int link, int64_t message);

/* Calls `visit`, which the compiler inlines, for each of a wave's messages in posting order. */
SPECIALISED void plan_visit(const plan *p, const plan_side *side, int64_t wave,
                            message_visitor visit, void *data) {
    int64_t first = wave * p->per_wave;
    if (side->order) {
        for (int64_t i = side->wave_starts[LESSER(wave, p->waves)];
             wave < p->waves && i < side->wave_starts[wave + 1]; i++)
            visit(data, side->order[i].link, first + side->order[i].position);
        return;
    }
    for (int link = 0; link < side->count; link++)
        for (int64_t message = first, end = LESSER(first + p->per_wave, side->links[link].messages);
             message < end; message++)
            visit(data, link, message);
}
