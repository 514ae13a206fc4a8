/* When a sender may write straight into its receiver's memory.
 *
 * A receiver is done with round k once it has begun round k + 1. With one slot, the sender waits to
 * hear that. With two, used in turn, it needs only round k - 1 to have begun; and if the link runs
 * both ways it knows that already, since it has received that round. A one-way sender could lap its
 * receiver, so it always needs the acknowledgement. */
#pragma once

#include "comm/plan.h"

/* Beyond this, a second slot costs more in cache than the acknowledgement does in waiting. */
enum { TWO_SLOT_BYTES = 64 << 10 };

static inline unsigned link_slots(const link_plan *link) {
    return link->bytes <= TWO_SLOT_BYTES ? 2 : 1;
}

static inline unsigned link_slot(const link_plan *link, uint64_t round) {
    return (unsigned)round & (link_slots(link) - 1);
}

static inline bool link_needs_acknowledgement(const link_plan *link) {
    return link_slots(link) == 1 || !link->two_way;
}

static inline bool link_may_write(const link_plan *link, uint64_t round, uint64_t receiver_begun) {
    return receiver_begun + link_slots(link) > round;
}

/* What second slots add to a side's buffer, at most. */
static inline double side_spare_bytes(const plan_side *side) {
    double bytes = 0;
    for (int i = 0; i < side->count; i++)
        bytes += (link_slots(&side->links[i]) - 1) * (double)side->links[i].bytes + 512;
    return bytes;
}
