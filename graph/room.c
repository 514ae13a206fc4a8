/* collective_would_fit, with advice added to its refusal. */
#include "graph/room.h"

#include "comm/collective.h"

int room_require(context *ctx, double bytes, const char *what) {
    char why[MESSAGE_BYTES] = "";
    if (collective_would_fit(ctx, bytes, why))
        return STATUS_OK;
    return context_fail(ctx, STATUS_NO_MEMORY,
                        "%s %s; use more hosts, or set --max-memory if the host has more", what,
                        why);
}
