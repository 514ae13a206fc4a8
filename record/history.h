/* All that one rank has recorded, in bounded memory. Not thread-safe: the caller holds the lock. */
#pragma once

#include <stddef.h>

#include "record/site.h"
#include "traffic/pattern_format.h"

/* Past either limit, a new kind of exchange is kept only as totals for each target. */
enum { MOST_EXCHANGES = 1024, MOST_LEGS = 1 << 18 };

typedef enum {
    SEEN_POINT_TO_POINT,
    SEEN_NEIGHBORHOOD,
    SEEN_ALL_TO_ALL,
    SEEN_TO_SELF,
    SEEN_OUTSIDE,
    SEEN_LOST,
    SEEN_KINDS
} seen_kind;

/* One message that is sent, or all the messages that come from one source. Both ends number a
 * pair's messages from 0. The first and last of those sequence numbers later match one rank's
 * exchange with another's. */
typedef struct leg {
    int peer;
    int64_t size, bytes; /* sends only: bytes of its first occurrence, and of all */
    int64_t first, last;
} leg;

/* This rank's part in one exchange, or in all that are alike. */
typedef struct local_exchange {
    int send_count, source_count;
    leg *sends, *sources; /* by peer, and then by size */
    int64_t count, ticks;
    const void *address;
    char site[SITE_BYTES];
    /* The next in order of first occurrence, and the next with the same peers. */
    struct local_exchange *next, *next_alike;
} local_exchange;

typedef struct amount {
    int64_t count, bytes, ticks;
} amount;

typedef struct history {
    int rank, ranks;
    local_exchange *first;
    amount *mixed; /* for each target, totals of the exchanges that found no room */
    int64_t mixed_ticks, run_ticks;
    double tick_seconds;
    int64_t seen[SEEN_KINDS];
    amount sizes[SIZE_CLASSES], left_out[LEFT_OUT_KINDS];
} history;

/* False if memory ran out. */
bool history_open(history *h, int rank, int ranks);

/* Sorts the legs of `one`, and adds it to a similar exchange or as a new one. Returns whether that
 * entry still lacks a call site. */
bool history_add(history *h, local_exchange *one);
