/* One direction of a halo, through one engine. A method carries it: packed.c for most engines, or
 * the engine's own. */
#pragma once

#include "comm/halo/element.h"
#include "comm/halo/map.h"
#include "comm/halo/reduction.h"
#include "comm/halo/settings.h"

/* One of the library's arrays. */
typedef struct halo_array {
    char *values;
    const struct halo_method *method; /* that made it; NULL if neighbours cannot reach it */
    void *sharing;                    /* the method's own */
} halo_array;

typedef struct halo_arrays {
    int count;
    halo_array *items;
} halo_arrays;

/* What both directions of a halo have in common. */
typedef struct halo_shape {
    context *ctx;
    halo_settings settings;
    devices devices;
    memory memory;
    element element;
    halo_map map;
    halo_reduction reduction; /* closed unless the halo reduces */
    halo_arrays *arrays;
} halo_shape;

typedef struct transfer {
    halo_shape *shape;
    const engine *engine;
    const struct halo_method *method;
    bool reduces;
    bool is_stage; /* of another transfer, which may deliver before its end */
    const halo_side *out, *in;
    plan plan; /* has every link but the one to this rank itself */
    copy_style copy;
    int64_t messages,
        wire_bytes; /* that this rank sends in an exchange; the second to other nodes */

    /* The exchange in flight. With `queued`, its begin and its end only queue work on GPU_WORK. */
    bool queued;
    const char *from;
    char *to;
    combination how;
    int64_t copied_bytes;
    /* For each incoming link: what is left to do once its data has arrived. */
    segment *arrivals;
    segment *far_terms; /* in place of those, for a reduction's links from other nodes */

    void *state;
} transfer;

typedef struct halo_method {
    size_t state_bytes;

    /* Collective. `close` accepts whatever a failed `open` left. */
    int (*open)(transfer *t);
    void (*close)(transfer *t);

    /* Only `end` may wait. If it gives up on a broken context, it can be called again. */
    void (*begin)(transfer *t);
    bool (*progress)(transfer *t); /* true only if `end` would return at once */
    void (*end)(transfer *t);

    /* Collective, and optional: an array of `bytes` that neighbours on the node can reach. */
    int (*share)(halo_shape *shape, size_t bytes, halo_array *array);
    void (*unshare)(halo_shape *shape, halo_array *array);

    /* Only for a method that is the stream-ordered alternative to another transfer of its halo. */
    const struct alternative *alternative;

    bool has_stages; /* it is made of other transfers, and so can do whatever they can */
} halo_method;

/* A program may give its stream on some ranks only, or at different times, while both ends of a
 * link must use the same transfer. None of these is collective. */
typedef struct alternative {
    /* From the first exchange that no rank has begun yet, all ranks will use this transfer. */
    void (*take_over)(transfer *t);
    /* Whether it carries the exchange that would be the other transfer's `number`, counted from 1.
     * If not, it will not on any rank. */
    bool (*carries)(transfer *t, uint64_t number);
    /* Learns of the library's newest array. */
    void (*adopt_array)(transfer *t);
    /* Before closing: waits for what is queued, and lets no neighbour wait for more. */
    void (*leave)(transfer *t);
} alternative;

/* Collective. */
void transfer_free_array(halo_shape *shape, halo_array *array);

/* The rest is local. */

static inline size_t transfer_link_bytes(const transfer *t, const halo_link *link) {
    return link->count * t->shape->element.bytes;
}

/* A copy of a link's entries. A NULL list stands for packed bytes, and not for an array. */
__attribute__((nonnull(2))) static inline segment
transfer_segment(const transfer *t, const halo_link *link, char *to, const entry_list *places,
                 const char *from, const entry_list *items) {
    size_t entry_bytes = t->shape->element.bytes;
    return (segment){places ? to + places->first * entry_bytes : to,
                     items ? from + items->first * entry_bytes : from,
                     items ? items->resident : NULL,
                     link->count * entry_bytes,
                     NULL,
                     places ? places->resident : NULL};
}

/* Notes where an incoming link's data is: packed at `from`, or in the sender's own array. */
static inline void transfer_note_arrival(transfer *t, int index, const char *from, bool packed) {
    const halo_link *link = &t->in->links[index];
    const context *ctx = t->shape->ctx;
    bool far = t->reduces && ctx->topology.node_of[link->rank] != ctx->topology.node_of[ctx->rank];
    (far ? t->far_terms : t->arrivals)[index] =
        transfer_segment(t, link, t->to, &link->near, from, packed ? NULL : &link->far);
}

/* Copies, and counts the bytes. On a device that is only queued. */
void transfer_move(transfer *t, const segment *segments, int count);

void transfer_copy_on_host(transfer *t, const segment *s, bool bypasses_cache);

/* Copies or reduces arrivals `first` to `end` - 1 into `to`. On a device that is only queued. */
void transfer_deliver(transfer *t, int first, int end);

/* Comes after all of those. */
void transfer_deliver_far(transfer *t);

/* Both of those, for all arrivals. */
void transfer_deliver_all(transfer *t);
