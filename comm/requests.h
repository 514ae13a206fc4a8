/* MPI requests inside a round, each with the rank at its other end, so that a stalled wait can say
 * whom it still needs. None of it is collective. */
#pragma once

#include "base/collective.h"
#include "base/error.h"

enum { EVERY_PEER = -1 };

typedef struct request_set {
    MPI_Request *requests;
    int *ranks;
    int count;
    /* MPICH 4.0's MPI_Testall fails on partitioned requests and on persistent collectives. */
    bool test_singly;
    MPI_Status *statuses; /* only in a simulator build */
} request_set;

bool requests_open(context *ctx, request_set *set, int64_t capacity);
void requests_close(request_set *set);

/* For persistent requests: frees each, then closes the set. */
void requests_release(request_set *set);

static inline MPI_Request *requests_add(request_set *set, int rank) {
    set->ranks[set->count] = rank;
    return &set->requests[set->count++];
}

static inline request_set requests_part(const request_set *set, int first, int end) {
    return (request_set){set->requests + first, set->ranks + first, end - first, set->test_singly,
                         SIMULATED ? set->statuses + first : NULL};
}

static inline MPI_Status *requests_statuses(const request_set *set) {
    return SIMULATED ? set->statuses : no_statuses();
}

static inline bool requests_test(const request_set *set) {
    int done = 1;
    for (int i = 0; set->test_singly && done && i < set->count; i++)
        CHECKED(MPI_Test(&set->requests[i], &done, MPI_STATUS_IGNORE));
    if (set->count && !set->test_singly)
        CHECKED(MPI_Testall(set->count, set->requests, &done, requests_statuses(set)));
    return done;
}

/* The ranks that a stalled wait still needs, as words. */
typedef struct awaited {
    int count, ranks[16];
    bool more;
} awaited;

void awaited_add(awaited *list, int rank);
void awaited_add_requests(awaited *list, const request_set *set);
void awaited_describe(const context *ctx, const awaited *list, char *text, size_t capacity);
void awaited_report(const context *ctx, const awaited *list);

/* Call after each poll that found nothing. True once the deadline has passed unreported. */
static inline bool idle_is_overdue(const context *ctx, unsigned idle_polls) {
    yield_if_crowded(ctx, idle_polls);
    return UNLIKELY(atomic_load_explicit(&ctx->pulse->overdue, memory_order_relaxed)) &&
           !ctx->pulse->reported;
}

void requests_wait(const context *ctx, const request_set *set);
