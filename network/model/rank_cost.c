/* Between nodes, a NIC moves the bytes without the processor. Within a node, MPI copies an eager
 * message into and out of a buffer of its own, and the receiver copies a longer one directly. Even
 * that may cost the sender something, since it must take its cache lines back from the receiver
 * before it can write them again. */
#include "network/model/rank_cost.h"

rank_pace rank_pace_of(const network *n, const schedule *s, int rank) {
    rank_payload payload = s->payloads[rank];
    double working_set = payload.sent_bytes + payload.received_bytes;
    double copy = curve_seconds_per_byte(&n->copy_bandwidth, working_set);
    double by_mpi = curve_seconds_per_byte(&n->mpi_copy_bandwidth, working_set);
    double by_put = curve_seconds_per_byte(&n->put_copy_bandwidth, working_set);
    /* Only halos and recordings read what arrives. In other modes, shared memory costs just the
     * sender's copy. */
    if (!s->vertex_bytes && !s->is_recorded)
        return (rank_pace){.by_mpi = by_mpi, .by_put = by_put, .into_shared = copy};
    double shared = curve_seconds_per_byte(&n->shared_copy_bandwidth, working_set);
    rank_pace pace = {0, by_mpi, by_put, shared * n->sender_share / 100, shared};
    if (s->vertex_bytes)
        pace.before = payload.sent_bytes * (copy + n->vertex_overhead / (double)s->vertex_bytes);
    else
        pace.into_shared += copy;
    return pace;
}

static message_cost cost_of(const network *n, const rank_pace *pace, passage way, int64_t bytes,
                            double shared_per_byte) {
    if (way == BY_NETWORK)
        return (message_cost){n->overhead[BETWEEN_NODES], 0};
    if (way == BY_PUT_IN_NODE)
        return (message_cost){n->put_overhead, (double)bytes * pace->by_put};
    if (way == BY_SHARED_MEMORY)
        return (message_cost){n->shared_overhead, (double)bytes * shared_per_byte};
    return (message_cost){n->overhead[WITHIN_NODE] +
                              (needs_handshake(n, way, bytes) ? n->node_handshake : 0),
                          (double)bytes * pace->by_mpi};
}

message_cost cost_to_send(const network *n, const rank_pace *pace, passage way, int64_t bytes) {
    message_cost cost = cost_of(n, pace, way, bytes, pace->into_shared);
    if (way != BY_SHARED_MEMORY && (double)bytes > n->eager_limit[WITHIN_NODE])
        cost.copying *= n->sender_share / 100;
    return cost;
}

message_cost cost_to_receive(const network *n, const rank_pace *pace, passage way, int64_t bytes) {
    return cost_of(n, pace, way, bytes, pace->out_of_shared);
}
