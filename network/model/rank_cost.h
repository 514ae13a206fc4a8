/* The time that a rank's own processor spends on a round. */
#pragma once

#include "network/model/schedule.h"
#include "network/network.h"

typedef enum { BY_NETWORK, BY_MPI_IN_NODE, BY_PUT_IN_NODE, BY_SHARED_MEMORY } passage;

/* A rank's costs that depend on how much it moves in the whole round, in seconds. */
typedef struct rank_pace {
    double before;                                     /* work before its first message */
    double by_mpi, by_put, into_shared, out_of_shared; /* for each byte within the node */
} rank_pace;

rank_pace rank_pace_of(const network *n, const schedule *s, int rank);

/* For one message. A receiver copies while the bytes arrive, and pays the overhead afterwards. */
typedef struct message_cost {
    double overhead, copying;
} message_cost;

message_cost cost_to_send(const network *n, const rank_pace *pace, passage way, int64_t bytes);
message_cost cost_to_receive(const network *n, const rank_pace *pace, passage way, int64_t bytes);

/* Whether the sender must ask, and hear back, before the bytes leave. */
static inline bool needs_handshake(const network *n, passage way, int64_t bytes) {
    return (way == BY_NETWORK || way == BY_MPI_IN_NODE) &&
           (double)bytes > n->eager_limit[way == BY_NETWORK ? BETWEEN_NODES : WITHIN_NODE];
}
