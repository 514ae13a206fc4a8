/* An application's run, as its distinct exchanges. docs/recording.md has the meanings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "traffic/flow.h"
#include "traffic/pattern_format.h"

enum { MOST_DISTINCT_EXCHANGES = 128, SITE_TEXT_BYTES = 160 };

/* Seconds are means over all recorded ranks, so that they add up to a share of the run. */
typedef struct recorded_exchange {
    int64_t count;
    double seconds; /* for all `count` of them together */
    bool mixed;     /* it holds whatever was too irregular to tell apart */
    char site[SITE_TEXT_BYTES];
    flow *flows; /* of one occurrence, by source and target; varying sizes are averaged */
    int64_t flow_count, messages, bytes;
} recorded_exchange;

typedef struct call_totals {
    int64_t count, bytes;
    double seconds;
} call_totals;

typedef struct recording {
    char *text; /* the file as read, kept since the fields below only summarise it */
    size_t text_bytes;
    bool unfinished;
    int recorded_ranks;
    double run_seconds;
    int count;
    recorded_exchange exchanges[MOST_DISTINCT_EXCHANGES + 1]; /* the most frequent first */
    call_totals sizes[SIZE_CLASSES], left_out[LEFT_OUT_KINDS];
} recording;

/* `r` may be NULL. */
void recording_free(recording *r);

/* Totals over all exchanges. `count` counts exchanges, not messages. */
call_totals recording_exchanged(const recording *r);
call_totals recording_left_out(const recording *r);
