/* How a rank passes the time until something has arrived. None of it is collective. */
#pragma once

#include "comm/context.h"

extern const char *const wait_style_names[WAIT_STYLES + 1];

/* MPI_STATUSES_IGNORE, hidden from gcc 11 and later, which take MPICH's for an empty array. */
static inline MPI_Status *wait_no_statuses(void) {
    MPI_Status *none = MPI_STATUSES_IGNORE;
    __asm__("" : "+r"(none));
    return none;
}

/* Call after each poll that found nothing, with the number of such polls in a row. */
static inline void wait_yield(const context *ctx, unsigned idle_polls) {
    enum { POLLS_BEFORE_SLEEP = 32 };
    if (ctx->wait == WAIT_SLEEP && idle_polls >= POLLS_BEFORE_SLEEP && idle_polls % 8 == 0)
        port_sleep(1e-6);
}

/* Completes requests that steer a run, for as long as the monitor lets it take. */
void wait_requests(context *ctx, int count, MPI_Request *requests);

/* One wait within an exchange. It starts zeroed. */
typedef struct idler {
    unsigned polls;
    double seconds, last_look; /* the first counts from the first look at the clock */
} idler;

bool wait_look_around(context *ctx, idler *idle);

/* Call after each poll that found nothing. True once the deadline has passed. A short wait is only
 * counted, since reading the clock would lengthen it. */
static inline bool wait_is_overdue(context *ctx, idler *idle) {
    enum { POLLS_BETWEEN_LOOKS = 64 };
    wait_yield(ctx, idle->polls);
    return UNLIKELY(++idle->polls % POLLS_BETWEEN_LOOKS == 0) && wait_look_around(ctx, idle);
}
