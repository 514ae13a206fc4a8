/* Polls, sleeps or blocks, as the context says. */
#include "comm/wait.h"

/* A longer gap between two looks is the job being suspended, which is nobody's lateness. */
#define LONGEST_GAP_SECONDS 0.25

const char *const wait_style_names[WAIT_STYLES + 1] = {
    [WAIT_AUTO] = "auto", [WAIT_POLL] = "poll", [WAIT_SLEEP] = "sleep", [WAIT_BLOCK] = "block"};

void wait_requests(context *ctx, int count, MPI_Request *requests) {
    if (ctx->wait != WAIT_SLEEP) {
        AWAITED(ctx, MPI_Waitall(count, requests, wait_no_statuses()));
        return;
    }
    int done = 0;
    context_begin_wait(ctx);
    for (idler idle = {0};
         CHECKED(ctx, MPI_Testall(count, requests, &done, wait_no_statuses())) && !done;)
        wait_is_overdue(ctx, &idle);
    context_end_wait(ctx, 0);
}

bool wait_look_around(context *ctx, idler *idle) {
    double now = MPI_Wtime();
    if (idle->last_look > 0)
        idle->seconds += LESSER(now - idle->last_look, LONGEST_GAP_SECONDS);
    idle->last_look = now;
    if (ctx->monitor && ctx->monitor->idle)
        ctx->monitor->idle();
    return ctx->deadline_seconds > 0 && idle->seconds >= ctx->deadline_seconds;
}
