/* Waits for requests, and words what a stalled wait lacks. */
#include "comm/requests.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/watchdog.h"

enum { POLLED_REQUESTS = 4 };

bool requests_open(context *ctx, request_set *set, int64_t capacity) {
    *set = (request_set){NEW(ctx, MPI_Request, capacity), NEW(ctx, int, capacity),
                         .statuses = SIMULATED ? NEW(ctx, MPI_Status, capacity) : NULL};
    return set->requests && set->ranks && (set->statuses || !SIMULATED);
}

void requests_close(request_set *set) {
    alloc_free(set->requests);
    alloc_free(set->ranks);
    alloc_free(set->statuses);
    *set = (request_set){0};
}

void requests_release(request_set *set) {
    for (int i = 0; i < set->count; i++)
        CHECKED(MPI_Request_free(&set->requests[i]));
    requests_close(set);
}

void awaited_add(awaited *list, int rank) {
    for (int i = 0; i < list->count; i++)
        if (list->ranks[i] == rank)
            return;
    if (list->count < (int)COUNT_OF(list->ranks))
        list->ranks[list->count++] = rank;
    else
        list->more = true;
}

void awaited_add_requests(awaited *list, const request_set *set) {
    for (int i = 0; !SIMULATED && i < set->count; i++) {
        int done = 0;
        MPI_Status status;
        if (set->ranks[i] != EVERY_PEER)
            CHECKED(MPI_Request_get_status(set->requests[i], &done, &status));
        if (!done && set->ranks[i] != EVERY_PEER)
            awaited_add(list, set->ranks[i]);
    }
}

void awaited_describe(const context *ctx, const awaited *list, char *text, size_t capacity) {
    text_append(text, capacity, "rank%s ", list->count == 1 ? "" : "s");
    for (int i = 0; i < list->count; i++)
        text_append(text, capacity, "%s%d", i ? ", " : "", ctx->launch_rank[list->ranks[i]]);
    text_append(text, capacity, "%s", list->more ? " and more" : "");
}

void awaited_report(const context *ctx, const awaited *list) {
    char text[MESSAGE_BYTES / 4] = "";
    awaited_describe(ctx, list, text, sizeof text);
    watchdog_report(ctx->pulse, list->count ? text : ctx->pulse->peers);
}

void requests_wait(const context *ctx, const request_set *set) {
    if (SIMULATED || ctx->wait == WAIT_BLOCK) {
        CHECKED(MPI_Waitall(set->count, set->requests, requests_statuses(set)));
        return;
    }
    /* MPI_Testall looks at every request on every poll, so a long list goes a few at a time. */
    request_set left = *set;
    for (unsigned polls = 0; left.count; polls++) {
        request_set few = left;
        few.count = LESSER(left.count, POLLED_REQUESTS);
        if (requests_test(&few)) {
            left = requests_part(&left, few.count, left.count);
            continue;
        }
        if (idle_is_overdue(ctx, polls)) {
            awaited list = {0};
            awaited_add_requests(&list, set);
            awaited_report(ctx, &list);
        }
    }
}
