/* How fast each host can send and receive, apart from any pattern. That is what tells a slow link
 * from a busy one. */
#pragma once

#include "comm/context.h"

typedef enum { LINK_SENDS, LINK_RECEIVES, LINK_DIRECTIONS } link_direction;

typedef struct host_link {
    int rank;                     /* the host's lowest rank, which sends for it */
    double rate[LINK_DIRECTIONS]; /* the best seen, in bytes a second */
    bool slow;
} host_link;

/* Alike on all ranks. */
typedef struct link_survey {
    int hosts; /* 0 if nothing was measured */
    host_link *links;
    size_t message_bytes;
    double usual_rate;
    int slowest; /* the slowest host that proved slow, or -1 */
} link_survey;

/* Collective. It needs three hosts: a transfer between two is as slow whichever is at fault.
 * Messages stop growing at `enough_bytes`. */
int link_survey_run(context *ctx, double enough_bytes, link_survey *s);
void link_survey_free(link_survey *s);

static inline double host_link_rate(const host_link *link) {
    return LESSER(link->rate[LINK_SENDS], link->rate[LINK_RECEIVES]);
}
