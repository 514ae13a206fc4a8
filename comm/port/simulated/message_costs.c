/* What a message costs its two ranks, as far as the simulator cannot charge it: SST/macro has no
 * cost for a receive, SimGrid has none above the eager limit, and neither tells messages within a
 * node from others. An exported run.sh gives the seconds in FIRN_MESSAGE_COSTS. */
#include <stdlib.h>
#include <string.h>

#include "comm/port/simulated/simulated.h"

/* The variable has: a send between nodes, and within one; then the same for a receive. */
void port_charge_message(const context *ctx, int peer, bool receives) {
    char *text = getenv("FIRN_MESSAGE_COSTS");
    if (!text || peer == MPI_PROC_NULL || peer == ctx->rank)
        return;
    int wanted = 2 * receives + (ctx->topology.node_of[peer] == ctx->topology.node_of[ctx->rank]);
    double seconds = 0;
    for (int i = 0; i <= wanted; i++)
        seconds = strtod(text, &text);
    if (seconds > 0)
        port_sleep(seconds);
}

/* Charges each receive as it completes, while the later ones are still on their way. A persistent
 * request does not become MPI_REQUEST_NULL on completion, so the wait is on a copy of the array, in
 * which it is nulled. */
static void wait_for_receives(context *ctx, int count, MPI_Request *requests,
                              MPI_Status *statuses) {
    MPI_Request *left = NEW(ctx, MPI_Request, count);
    if (!left) {
        context_break_with(ctx, &ctx->failure);
        return;
    }
    memcpy(left, requests, (size_t)count * sizeof(MPI_Request));
    MPI_Status status;
    for (int done = 0, i = 0; done < count && CHECKED(ctx, MPI_Waitany(count, left, &i, &status));
         done++) {
        requests[i] = left[i];
        statuses[i] = status;
        left[i] = MPI_REQUEST_NULL;
        port_charge_message(ctx, status.MPI_SOURCE, true);
    }
    alloc_free(left);
}

bool port_wait_all(context *ctx, int count, int receives, MPI_Request *requests,
                   MPI_Status *statuses) {
    wait_for_receives(ctx, receives, requests, statuses);
    return !ctx->broken &&
           CHECKED(ctx, MPI_Waitall(count - receives, requests + receives, statuses + receives));
}
