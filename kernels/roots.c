/* Each vertex draws a ticket, and the highest tickets win. */
#include "kernels/roots.h"

#include <string.h>

#include "base/radix.h"
#include "base/random.h"
#include "comm/collective.h"

/* The number is in the ticket's low bits, so no two are equal. */
#define NUMBER_MASK (((int64_t)1 << 40) - 1)

static int64_t ticket_of(uint64_t seed, int64_t vertex) {
    return ((int64_t)(random_at(random_mix(seed), (uint64_t)vertex) >> 1) & ~NUMBER_MASK) | vertex;
}

int roots_draw(context *ctx, const graph *g, uint64_t seed, int wanted, int64_t *roots) {
    int held = 0, drawn = 0; /* until the ranks compare, `roots` holds this one's best tickets */
    for (int64_t v = 0; v < g->owned; v++) {
        int64_t ticket = ticket_of(seed, graph_input_id(g, v));
        if (!graph_degree(g, v) || (held == wanted && ticket < roots[held - 1]))
            continue;
        int place = held < wanted ? held++ : held - 1;
        for (; place && roots[place - 1] < ticket; place--)
            roots[place] = roots[place - 1];
        roots[place] = ticket;
    }
    for (; drawn < wanted; drawn++) {
        int64_t mine = drawn < held ? roots[drawn] : -1, best = collective_max(ctx, mine);
        if (best < 0)
            break;
        if (best != mine) {
            held = LESSER(GREATER(held, drawn) + 1, wanted);
            memmove(roots + drawn + 1, roots + drawn, (size_t)(held - drawn - 1) * sizeof *roots);
        }
        roots[drawn] = best & NUMBER_MASK;
    }
    if (!drawn)
        roots[drawn++] = 0;
    return drawn;
}

int64_t roots_find(const graph *g, int64_t root) {
    int64_t v = g->input_ids
                    ? (int64_t)radix_lower_bound(g->input_ids, (size_t)g->owned, (uint64_t)root)
                    : root - g->first;
    return v >= 0 && v < g->owned && graph_input_id(g, v) == root ? v : -1;
}
