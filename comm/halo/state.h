/* What a firn_halo is. lifetime.c makes and frees one, and calls.c exchanges through it. */
#pragma once

#include "comm/halo/in_flight.h"
#include "comm/halo/transfer.h"
#include "include/firn.h"

enum { UPDATE, REDUCE, DIRECTIONS };

struct firn_halo {
    context ctx;
    monitor monitor;
    halo_shape shape;
    halo_arrays arrays;
    transfer *transfers[DIRECTIONS]; /* NULL for a direction that is not open */
    transfer
        *alternatives[DIRECTIONS]; /* in stream order, beside a transfer that the host drives */
    bool has_stream, has_queued;   /* the program has given its stream; and used it */
    transfer *current;             /* the exchange in flight, or NULL */
    const void *reachable[2];      /* the last arrays that the GPU was found to reach */
    in_flight in_flight;
    int64_t exchanges[DIRECTIONS]; /* that `transfers` have begun */
    int64_t copied_bytes;          /* in the last exchange */
    double choosing_seconds;
    bool chose_for_arrays;
    failure overdue; /* the end that gave up, if one has */
};

/* The caller may have made another GPU current since the halo was created. */
static inline int halo_enter(const firn_halo *h) {
    return h->shape.devices.gpu ? gpu_enter(h->shape.devices.gpu) : 0;
}

static inline void halo_leave(const firn_halo *h, int earlier_device) {
    if (h->shape.devices.gpu)
        gpu_leave(h->shape.devices.gpu, earlier_device);
}

/* Why the halo can only be freed, or a status of 0. */
static inline const failure *halo_ruin(const firn_halo *h) {
    return h->overdue.status ? &h->overdue : &h->ctx.failure;
}

/* Notes any failure that the device has met in a queued exchange. */
void halo_inspect_device(firn_halo *h);
