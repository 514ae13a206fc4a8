/* What a search tells the owners of its ghosts, and what owners tell it in return. */
#pragma once

#include "kernels/kernel.h"

typedef struct notice {
    uint64_t vertex; /* once it has arrived, among the receiver's own */
    union {
        uint64_t parent;
        double distance;
    };
} notice;

typedef struct ghost_updates {
    kernel_job *job;
    notice *outgoing, *incoming; /* a place for each ghost; and for each vertex that others see */
    int *posted;                 /* for each neighbour */
    ranges runs;                 /* of the ghosts, one for each neighbour */
    MPI_Request *requests;
    MPI_Datatype notice_type;
} ghost_updates;

/* Local; a failure is noted in the context. */
void ghost_updates_open(ghost_updates *r, kernel_job *job);
void ghost_updates_close(ghost_updates *r);

/* On one thread, and at most once for a ghost between two deliveries. The caller fills in the rest.
 */
notice *ghost_updates_post(ghost_updates *r, uint32_t column);

/* Collective among neighbours. Returns how many notices are now at the start of `incoming`. */
int64_t ghost_updates_deliver(ghost_updates *r);

/* Collective among neighbours. In a bitmap of all columns, sets each ghost's bit if its owner has.
 */
void ghost_updates_share_bits(ghost_updates *r, uint64_t *bits);

static inline bool bit_is_set(const uint64_t *bits, uint64_t index) {
    return __atomic_load_n(&bits[index >> 6], __ATOMIC_RELAXED) >> (index & 63) & 1;
}

/* Whether this call was the one that set it. */
static inline bool bit_claim(uint64_t *bits,
                             uint64_t index) { // NOLINT(readability-non-const-parameter)
    uint64_t bit = (uint64_t)1 << (index & 63);
    return !bit_is_set(bits, index) &&
           !(__atomic_fetch_or(&bits[index >> 6], bit, __ATOMIC_RELAXED) & bit);
}
