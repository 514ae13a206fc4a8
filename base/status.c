/* The thread that sets the status is the one that writes the message. */
#include "base/status.h"

#include <stdbool.h>
#include <stdio.h>

int status_note(failure *first, int status, const char *message) {
    int earlier = STATUS_OK;
    if (!__atomic_compare_exchange_n(&first->status, &earlier, status, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return earlier;
    snprintf(first->message, sizeof first->message, "%s", message);
    return status;
}
