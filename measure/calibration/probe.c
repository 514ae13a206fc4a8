/* The ranks that take part are numbered across the nodes first, so that neighbours in that order
 * are on different nodes. */
#include "measure/calibration/probe.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

const char *probe_shape_name(probe_shape shape) {
    static const char *const names[] = {[PROBE_RING] = "ring",
                                        [PROBE_ONE_WAY] = "one-way",
                                        [PROBE_HUB] = "hub",
                                        [PROBE_RANDOM] = "random"};
    return names[shape];
}

typedef struct cast {
    const probe *probe;
    const int *node_of;
    int *seats; /* each rank's number among those that take part, or -1 */
    int count;
    uint64_t key;
} cast;

static void take_seats(const context *ctx, cast *c) {
    for (int rank = 0; rank < ctx->ranks; rank++)
        c->seats[rank] = -1;
    for (int turn = 0; turn < c->probe->per_node; turn++) {
        for (int node = 0; node < c->probe->nodes; node++) {
            int rank = 0;
            while (rank < ctx->ranks && (c->node_of[rank] != node || c->seats[rank] >= 0))
                rank++;
            if (rank < ctx->ranks)
                c->seats[rank] = c->count++;
        }
    }
}

static double draw(const cast *c, int first, int second) {
    return random_unit(random_at(random_at(c->key, (uint64_t)first), (uint64_t)second));
}

static bool sends(const cast *c, int source, int target) {
    const probe *p = c->probe;
    int from = c->seats[source], to = c->seats[target], apart = abs(from - to);
    if (from < 0 || to < 0 || !apart)
        return false;
    /* Ranks with consecutive numbers are always joined, so that a random probe is never empty. */
    if (p->shape == PROBE_RANDOM)
        return apart == 1 ||
               draw(c, LESSER(from, to), c->count + apart) * (c->count - 1) <= p->degree - 2;
    if (p->nodes > 1 && c->node_of[source] == c->node_of[target])
        return false;
    if (p->shape == PROBE_ONE_WAY)
        return c->node_of[source] == 0 && to == from + 1;
    if (p->shape == PROBE_HUB)
        return (!from || !to) && apart <= p->degree;
    return 2 * LESSER(apart, c->count - apart) <= p->degree + 1;
}

static int64_t items_between(const cast *c, int source, int target) {
    const probe *p = c->probe;
    double factor = p->mode->halo ? 0.5 + draw(c, source, target) : 1;
    if (p->shape == PROBE_RANDOM)
        factor *= 0.5 + draw(c, source, source);
    return (int64_t)fmax(1, round(factor * (double)p->items));
}

/* A rank owns three times the vertices of one flow. With few peers it sends most of them once, as
 * in a mesh. With many it sends the same ones again and again, as in a graph with hubs. */
static void list_flows(context *ctx, const cast *c, traffic_matrix *m) {
    for (int source = 0; source < ctx->ranks; source++) {
        m->loads[source].vertices = c->seats[source] < 0 ? 1 : 3 * c->probe->items;
        for (int target = 0; target < ctx->ranks; target++) {
            if (!sends(c, source, target))
                continue;
            size_t needed = (size_t)(m->count + 1) * sizeof(flow);
            if (needed > alloc_bytes(m->flows) && !context_grow(ctx, &m->flows, 2 * needed))
                return;
            int64_t items = items_between(c, source, target);
            m->flows[m->count++] = (flow){source, target, items, items};
        }
    }
}

void probe_traffic(context *ctx, const probe *p, traffic_matrix *m) {
    cast c = {p, ctx->topology.node_of, NEW(ctx, int, ctx->ranks),
              .key = random_at((uint64_t)p->items, (uint64_t)(p->size_bytes + p->degree))};
    *m = (traffic_matrix){FROM_GRAPH, ctx->ranks, .loads = NEW(ctx, rank_load, ctx->ranks)};
    if (c.seats && m->loads) {
        take_seats(ctx, &c);
        list_flows(ctx, &c, m);
    }
    alloc_free(c.seats);
}
