/* Tells the rank that causes slow rounds from those that wait in them. All of them take equally
 * long; but only the cause posts its messages after everyone else has. */
#include "comm/collective.h"
#include "measure/exchange/loop.h"

/* How long round i waited for its last rank alone, given when the last of the others posted. The
 * second bound keeps a rank that is merely behind, with nobody waiting, from being counted twice.
 */
static double margin(const ranked_time *latest, int i, double others) {
    double advance = latest[i].seconds - (i ? latest[i - 1].seconds : 0);
    return LESSER(latest[i].seconds - others, advance);
}

void timer_find_lateness(slice_timer *timer, rank_figures *mine) {
    context *ctx = timer->ctx;
    const int rounds = timer->rounds, *node_of = ctx->topology.node_of;
    ranked_time *latest = timer->latest;
    double *other_ranks = timer->scratch, *other_nodes = other_ranks + rounds;
    if (ctx->ranks == 1)
        return;
    for (int i = 0; i < rounds; i++) {
        other_ranks[i] = other_nodes[i] =
            timer_seconds(timer, timer->marks[0].begun, timer->marks[i].posted);
        latest[i].seconds = other_ranks[i];
        latest[i].rank = ctx->rank;
    }
    collective_reduce(ctx, latest, (size_t)rounds, MPI_DOUBLE_INT, MPI_MAXLOC);
    for (int i = 0; i < rounds; i++) {
        other_ranks[i] *= latest[i].rank != ctx->rank;
        other_nodes[i] *= node_of[latest[i].rank] != node_of[ctx->rank];
    }
    collective_reduce(ctx, other_ranks, 2 * (size_t)rounds, MPI_DOUBLE, MPI_MAX);
    for (int i = 0; i < rounds; i++) {
        if (latest[i].rank != ctx->rank)
            continue;
        double late = margin(latest, i, other_ranks[i]);
        double beyond_skew = margin(latest, i, other_ranks[i] + timer->skew_seconds);
        double node_late =
            ctx->topology.nodes > 1 ? margin(latest, i, other_nodes[i] + timer->skew_seconds) : 0;
        mine->late_seconds += late;
        mine->blame_seconds += GREATER(beyond_skew, 0);
        mine->node_blame_seconds += GREATER(node_late, 0);
    }
}
