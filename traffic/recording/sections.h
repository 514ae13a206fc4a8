/* A recording as its file has it: each rank's own view. All of it is local, and a failure is noted
 * in the context. */
#pragma once

#include "comm/context.h"
#include "io/fields.h"
#include "traffic/recording/recording.h"

/* A `to` or a `from` line. */
typedef struct share_leg {
    int peer;
    int64_t messages;    /* sent in one exchange; 0 for a `from` line */
    int64_t bytes;       /* over all the share's exchanges */
    int64_t first, last; /* sequence numbers of the pair's first and last message here */
} share_leg;

/* One rank's share in an exchange that it made `count` times. */
typedef struct exchange_share {
    int rank;
    bool mixed;
    int64_t count, first_leg, end_leg;
    double seconds;
    field site;
} exchange_share;

typedef struct share_span {
    int64_t first, end;
    bool recorded;
} share_span;

typedef struct sections {
    int ranks;
    share_span *of_rank;
    exchange_share *shares;
    share_leg *legs;
    int64_t share_count, leg_count;
} sections;

/* Reads on from after the version, and sets all of `r` but its exchanges. A fault in the text is
 * noted in the block. The sites point into the text. */
bool sections_read(context *ctx, text_block *block, int most_ranks, sections *s, recording *r);
void sections_free(sections *s);

/* The exact totals, in no order. The caller frees them. */
flow *sections_total(context *ctx, const sections *s, int64_t *count);
