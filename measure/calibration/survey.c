/* Keeps the probes within the time allowed. */
#include "measure/calibration/survey.h"

#include <math.h>

#include "comm/collective.h"

/* A cautious estimate of a probe's time on the links, as if the two directions had to take
 * turns. */
static double link_seconds(const survey *s, const probe *p) {
    enum { HEADER_BYTES = 64 };
    if (p->nodes == 1 || s->link_rate <= 0)
        return 0;
    double bytes = (double)p->items * (double)(p->size_bytes + (p->mode->halo ? 0 : HEADER_BYTES));
    return (p->shape == PROBE_ONE_WAY ? 1 : 2) * (p->shape == PROBE_HUB ? 1 : p->per_node) *
           p->degree * bytes / s->link_rate;
}

double survey_observe(survey *s, probe p, observation_list *list) {
    enum { ROUNDS_WANTED = 6 };
    context *ctx = s->ctx;
    double longest = survey_longest_round(s);
    while (link_seconds(s, &p) > longest && (p.per_node > 1 || p.degree > 2)) {
        if (p.per_node > 2 || p.degree <= 2)
            p.per_node = (p.per_node + 1) / 2;
        else
            p.degree = GREATER(2, p.degree - 2);
    }
    if (ctx->failure.status || link_seconds(s, &p) > longest)
        return 0;
    if (collective_any(ctx,
                       list->count && MPI_Wtime() - s->start > s->stage_end * s->budget_seconds)) {
        s->found->cut_short = true;
        return 0;
    }
    return observe(ctx, &p, fmax(s->budget_seconds / 1000, ROUNDS_WANTED * link_seconds(s, &p)),
                   list);
}

probe survey_halo(probe_shape shape, int nodes, int per_node, int degree, int64_t bytes, int turn) {
    enum { FEWEST_VERTICES = 4, MOST_VERTICES = 1 << 15 };
    degree = GREATER(1, LESSER(degree, nodes * per_node - 1));
    int64_t size = (int64_t)8 << 3 * (turn % 4);
    while (size > 8 && bytes / degree / size < FEWEST_VERTICES)
        size /= 8;
    while (bytes / size > MOST_VERTICES)
        size *= 8;
    return (probe){&halo_mode, shape, nodes, per_node, degree, GREATER(1, bytes / degree / size),
                   size};
}

int survey_peer_on(const survey *s, int node) {
    int rank = 1;
    while (s->ctx->topology.node_of[rank] != node)
        rank++;
    return rank;
}
