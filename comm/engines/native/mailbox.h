/* Flags in a node's shared memory, through which a sender that has written into its receiver's
 * slot says so. The `shared` and `cuda-ipc` engines differ only in where the slots are and who
 * copies. Links between nodes go through MPI. */
#pragma once

#include "comm/engines/native/node_memory.h"
#include "comm/engines/native/slots.h"
#include "comm/engines/waves.h"

/* This much shares a cache line with its flag. */
enum { MAILBOX_SHORT_BYTES = 56 };

/* One on-node link, as either end sees it. Flags hold round numbers. */
typedef struct mailbox_link {
    const link_plan *plan;
    int link;
    bool acknowledged, done;
    _Atomic uint64_t *begun; /* the last round that the receiver has begun */
    _Atomic uint64_t *flags[2];
    char *slots[2];
} mailbox_link;

typedef struct mailbox {
    channel *w;
    node_memory memory;
    int out_count, in_count;
    mailbox_link *out, *in;
    waves off_node;
} mailbox;

/* Collective. Refuses nodes whose ranks cannot share memory. */
void mailbox_needs(context *ctx, const plan *p, bool with_slots, engine_needs *need);

/* Collective. `with_slots` puts each slot right after its flag; otherwise the caller sets them. */
int mailbox_open(mailbox *m, channel *w, bool with_slots);
void mailbox_close(mailbox *m);

/* Tells the sources that this rank has begun the round, and so is done with the last. */
static inline void mailbox_announce(const mailbox *m) {
    for (const mailbox_link *from = m->in; from < m->in + m->in_count; from++)
        if (from->acknowledged)
            atomic_store_explicit(from->begun, m->w->round, memory_order_release);
}

static inline bool mailbox_may_write(const mailbox_link *to, uint64_t round) {
    return !to->acknowledged ||
           link_may_write(to->plan, round, atomic_load_explicit(to->begun, memory_order_acquire));
}

static inline void mailbox_raise(const mailbox_link *to, uint64_t round) {
    atomic_store_explicit(to->flags[round & 1], round, memory_order_release);
}

static inline bool mailbox_is_full(const mailbox_link *link, uint64_t round) {
    return atomic_load_explicit(link->flags[round & 1], memory_order_acquire) == round;
}

/* Call after each poll that found nothing: keeps MPI moving, and explains a stall. */
void mailbox_idle(mailbox *m, idler *idle);

/* Waits for every source, points receive_at at the slots, and completes the off-node links. */
static inline void mailbox_collect(mailbox *m) {
    channel *w = m->w;
    /* Asking for all the flags at once overlaps their cache misses. */
    for (const mailbox_link *from = m->in; from < m->in + m->in_count; from++)
        __builtin_prefetch((const void *)from->flags[w->round & 1]);
    for (const mailbox_link *from = m->in; from < m->in + m->in_count; from++) {
        for (idler idle = {0}; !mailbox_is_full(from, w->round) && !w->ctx->broken;)
            mailbox_idle(m, &idle);
        w->receive_at[from->link] = from->slots[w->round & 1];
    }
    if (m->off_node.count)
        waves_wait(&m->off_node);
}
