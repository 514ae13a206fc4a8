/* The exchange that is under way: the messages that are in flight together. Not thread-safe: the
 * caller holds the lock.
 *
 * An exchange ends at the wait or blocking call after which none of its receives is open and none
 * of its sends is still to be waited for. A program may keep a receive open for long, so an
 * exchange also ends before a send that follows a completed receive, since that send may carry what
 * has just arrived. */
#pragma once

#include "record/history.h"

/* An exchange with more messages than this is cut into several. */
enum { MOST_IN_FLIGHT = 1 << 16 };

typedef struct flight {
    history *history;
    local_exchange now;
    uint64_t number;
    int open_receives;
    bool has_unwaited, has_received, has_ended;
    bool counts;              /* it is recorded; otherwise it only advances the sequence numbers */
    int walks_left;           /* stack walks still allowed, to find call sites */
    int64_t *sent, *received; /* messages so far, for each peer */
} flight;

/* False if memory ran out. */
bool flight_open(flight *f, history *h);

/* Hands the exchange to the history, and begins another. */
void flight_land(flight *f);

/* Whether a call that posts a message must begin the next exchange. */
static inline bool flight_is_over(const flight *f, bool sends) {
    return f->has_ended || (sends && f->has_received);
}

void flight_note_site(flight *f, const void *caller);
void flight_send(flight *f, int target, int64_t bytes);
void flight_receive(flight *f, int source);

/* Call it after a completion. Marks the exchange as ended if nothing is outstanding. */
static inline void flight_settle(flight *f) {
    f->has_ended |=
        !f->open_receives && !f->has_unwaited && f->now.send_count + f->now.source_count;
}
