/* Which ranks `node-aware` forwards through. The engine and its prediction both ask here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The gateway for the merged message to or from `other_node`, as an index among this node's ranks.
 * The other nodes are dealt out round-robin, and the two directions go to different ranks. */
static inline int64_t gateway_for_node(int64_t node_ranks, int other_node, bool incoming) {
    return (other_node + (incoming ? node_ranks / 2 : 0)) % node_ranks;
}

/* The gateway for a halo, as an index among the `needers`: the ranks of one node that need this
 * owner's values. If there is only one, it gets them directly. Successive owners choose successive
 * needers, which spreads the forwarding work. */
static inline int64_t gateway_for_owner(int owner_node, int64_t place_in_node, int64_t needers) {
    return (owner_node + place_in_node) % needers;
}
