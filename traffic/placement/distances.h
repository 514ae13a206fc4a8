/* How far apart a job's nodes are, in rough units that rank one placement against another. */
#pragma once

#include <stdlib.h>

#include "network/fabric.h"

typedef struct node_address {
    int tiers[MOST_LEVELS];     /* its leaf and pod, or its router and group */
    int rings[MOST_DIMENSIONS]; /* on a torus */
} node_address;

/* If this is all zero, all nodes are equally far apart. */
typedef struct distances {
    int tiers, tier_costs[MOST_LEVELS];
    torus_sides rings;
    node_address *addresses;
} distances;

/* Local; a failure is noted in the context. For the fabric's first `nodes`. Free it in any case. */
bool distances_open(context *ctx, distances *d, const fabric *f, int nodes);
void distances_free(distances *d);

static inline int distance_between(const distances *d, int node, int other) {
    enum { LEAVING_A_NODE = 2 };
    int sum = node != other ? LEAVING_A_NODE : 0;
    if (!d->addresses)
        return sum;
    const node_address *a = &d->addresses[node], *b = &d->addresses[other];
    for (int i = 0; i < d->tiers; i++)
        sum += a->tiers[i] != b->tiers[i] ? d->tier_costs[i] : 0;
    for (int i = 0; i < d->rings.dimensions; i++) {
        int apart = abs(a->rings[i] - b->rings[i]);
        sum += LESSER(apart, d->rings.length[i] - apart);
    }
    return sum;
}
