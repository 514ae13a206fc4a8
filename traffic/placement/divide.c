/* Domains are cut breadth first. On a torus, each rank is pulled towards the half that is nearer to
 * its peers in other domains, which keeps the pieces of a mesh lined up. */
#include "traffic/placement/divide.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "traffic/placement/bisect.h"

/* A run of the divider's nodes, and the run of its ranks that will fill them. */
typedef struct domain {
    int first_node, nodes, first_rank, ranks;
    float centre[MOST_DIMENSIONS];
} domain;

typedef struct divider {
    context *ctx;
    placement *p;
    const affinity *a;
    const distances *d;
    division how;
    domain *domains; /* a queue: cutting a domain appends its two halves */
    int count, tries;
    int *nodes, *ranks, *domain_of;
    int *zeros, *sides, *spare; /* scratch, each for all ranks */
    int64_t *pulls;
} divider;

static int first_share(const divider *v, int parts) {
    for (int factor = 2; v->how.by_factors && factor <= 7; factor++)
        if (parts % factor == 0)
            return parts / factor * (factor / 2);
    return parts / 2;
}

/* A node's coordinate on an axis. The axes are the torus's rings, then the tiers from the top down,
 * and last the node's own number. */
static int position(const distances *d, int node, int axis) {
    int tier = d->tiers - 1 - (axis - d->rings.dimensions);
    return axis < d->rings.dimensions ? d->addresses[node].rings[axis]
           : tier >= 0                ? d->addresses[node].tiers[tier]
                                      : node;
}

/* Cuts a domain's nodes across the longest ring, or else across the highest tier that has several
 * parts. Marks each node's side, and returns the axis. */
static int cut_nodes(const divider *v, const domain *m) {
    const int *nodes = v->nodes + m->first_node, rings = v->d->rings.dimensions;
    int chosen = 0, longest = 1, border = 0;
    for (int axis = 0; axis < rings || longest == 1; axis++) {
        int low = INT32_MAX, high = 0;
        for (int i = 0; i < m->nodes; i++) {
            int at = position(v->d, nodes[i], axis);
            low = LESSER(low, at), high = GREATER(high, at);
        }
        if (high > low && high - low + 1 >= longest) {
            chosen = axis, longest = high - low + 1;
            border = low + first_share(v, longest);
        }
    }
    for (int i = 0; i < m->nodes; i++)
        v->sides[i] = position(v->d, nodes[i], chosen) >= border;
    return chosen;
}

/* Moves side 0 to the front, and returns its size. */
static int sort_by_side(const divider *v, int *items, int count) {
    int front = 0, back = 0;
    for (int i = 0; i < count; i++)
        *(v->sides[i] ? &v->spare[back++] : &items[front++]) = items[i];
    memcpy(items + front, v->spare, (size_t)back * sizeof *items);
    return front;
}

static domain *add_domain(divider *v, int first_node, int nodes, int first_rank) {
    domain *m = &v->domains[v->count++];
    *m = (domain){first_node, nodes, first_rank};
    for (const int *node = v->nodes + first_node; node < v->nodes + first_node + nodes; node++) {
        m->ranks += LESSER(v->p->per_node, v->p->ranks - *node * v->p->per_node);
        for (int i = 0; i < v->d->rings.dimensions; i++)
            m->centre[i] += (float)v->d->addresses[*node].rings[i] / (float)nodes;
    }
    return m;
}

/* The distance between two domains' centres along a ring. Mixing in a little of the unwrapped
 * distance breaks ties between the two ways round. */
static double along_ring(const divider *v, const domain *from, const domain *to, int axis) {
    double straight = fabsf(from->centre[axis] - to->centre[axis]);
    double around = fmin(straight, v->d->rings.length[axis] - straight);
    return v->how.wraps ? 0.9 * around + 0.1 * straight : straight;
}

/* Finds each rank's pull towards the first half, scaled to be comparable with bytes cut between the
 * halves. */
static void find_pulls(const divider *v, int index, const domain *halves, int axis) {
    const domain *m = &v->domains[index];
    const affinity *a = v->a;
    double gap = along_ring(v, &halves[0], &halves[1], axis);
    for (int i = 0; i < m->ranks; i++) {
        int rank = v->ranks[m->first_rank + i];
        double pull = 0;
        for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++) {
            const domain *other = &v->domains[v->domain_of[a->neighbors[arc]]];
            if (other != m)
                pull += (double)a->bytes[arc] * (along_ring(v, other, &halves[1], axis) -
                                                 along_ring(v, other, &halves[0], axis));
        }
        v->pulls[i] = llround(pull / gap);
    }
}

static void cut_domain(divider *v, int index) {
    const domain *m = &v->domains[index];
    int axis = cut_nodes(v, m), *members = v->ranks + m->first_rank;
    int front = sort_by_side(v, v->nodes + m->first_node, m->nodes);
    const domain *halves = add_domain(v, m->first_node, front, m->first_rank);
    add_domain(v, m->first_node + front, m->nodes - front, m->first_rank + halves->ranks);
    bool pulled = axis < v->d->rings.dimensions;
    if (pulled)
        find_pulls(v, index, halves, axis);
    affinity part;
    if (affinity_among(v->ctx, v->a, members, m->ranks, v->zeros, &part))
        bisect(v->ctx, &part, pulled ? v->pulls : NULL, halves->ranks, v->tries,
               random_at(v->how.seed, (uint64_t)m->first_rank + (uint64_t)m->ranks), v->sides);
    affinity_free(&part);
    for (int i = 0; i < m->ranks; i++)
        v->domain_of[members[i]] = v->count - 2 + v->sides[i];
    sort_by_side(v, members, m->ranks);
}

void placement_divide(context *ctx, placement *p, const affinity *a, const distances *d,
                      division how) {
    int64_t n = p->ranks, nodes = placement_nodes(p);
    int *pool = NEW(ctx, int, 6 * n);
    divider v = {ctx, p, a, d, how, NEW(ctx, domain, 2 * nodes), .pulls = NEW(ctx, int64_t, n)};
    enum { MOST_TRIES = 16 };
    int64_t affordable = bisect_affordable_tries(a);
    v.tries = (int)GREATER(1, LESSER(affordable, MOST_TRIES));
    if (pool && v.domains && v.pulls) {
        int **arrays[] = {&v.nodes, &v.ranks, &v.domain_of, &v.zeros, &v.sides, &v.spare};
        for (int i = 0; i < (int)COUNT_OF(arrays); i++)
            *arrays[i] = pool + i * n;
        for (int i = 0; i < n; i++)
            v.nodes[i] = v.ranks[i] = i;
        add_domain(&v, 0, (int)nodes, 0);
    }
    for (int index = 0; index < v.count && !ctx->failure.status; index++) {
        const domain *m = &v.domains[index];
        if (m->nodes > 1)
            cut_domain(&v, index);
        for (int i = 0; m->nodes == 1 && i < m->ranks; i++)
            placement_put(p, v.ranks[m->first_rank + i], v.nodes[m->first_node] * p->per_node + i);
        context_note_signal(ctx);
    }
    alloc_free(pool);
    alloc_free(v.domains);
    alloc_free(v.pulls);
}
