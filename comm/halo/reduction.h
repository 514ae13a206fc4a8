/* The order in which an owner takes its terms. It is the same for every engine, so that a floating
 * sum does not depend on which one `auto` has chosen:
 *
 *   1. the ghosts on its own node, by ascending rank and then position;
 *   2. for each other node in turn, the sum of that node's ghosts, formed in the same order.
 *
 * `node-aware` forms those sums before they cross the network. For other engines the owner does.
 * None of it is collective. */
#pragma once

#include "comm/halo/element.h"
#include "comm/halo/map.h"

typedef struct halo_reduction {
    memory memory;
    const element *element;
    const halo_side *owned;
    char *identities; /* an entry for each operation, which leaves any other as it is */
    uint32_t *zeros;  /* a list that repeats one entry */
    size_t most_cleared;

    /* Each other node has a run of partial sums. */
    char *partial;
    halo_side into_partial; /* a link for each of `owned`; those within the node are empty */
    halo_side by_node;      /* a link for each node, from its run into the owned entries */
    segment *runs;
} halo_reduction;

/* `most_cleared` bounds what reduction_clear will be asked. A failure is noted in the context.
 * Closing takes a zeroed one too. */
void reduction_open(halo_reduction *r, const memory *m, const element *e, halo_side *owned,
                    size_t most_cleared);
void reduction_close(halo_reduction *r);

/* On a device the rest is only queued. There is a term for each link of the owned side, and those
 * without a `from` are passed over. */

/* Step 1, for terms `first` to `end` - 1. */
void reduction_add_near(const halo_reduction *r, char *owned, const segment *terms, int first,
                        int end, combination how);

/* Step 2. It changes the terms' targets. */
void reduction_add_far(const halo_reduction *r, char *owned, segment *terms, combination how);

/* Fills an array with the identity of the operation. */
void reduction_clear(const halo_reduction *r, char *array, size_t entries, combine_op op);
