/* Under SST/macro all ranks share the message. No rank yields between a failure and reading it. */
#include "comm/halo/last_error.h"

#include <stdio.h>

#include "base/text.h"
#include "include/firn.h"

static _Thread_local char last_message[MESSAGE_BYTES];

int last_error_set(int code, const char *message) {
    snprintf(last_message, sizeof last_message, "%s", message);
    text_make_printable(last_message);
    return code;
}

int last_error_from(const failure *cause) {
    switch (cause->status) {
    case STATUS_OK:
        return FIRN_SUCCESS;
    case STATUS_USAGE:
        return last_error_set(FIRN_ERROR_ARGUMENT, cause->message);
    case STATUS_NO_MEMORY:
        return last_error_set(FIRN_ERROR_MEMORY, cause->message);
    case STATUS_UNAVAILABLE:
        return last_error_set(FIRN_ERROR_UNAVAILABLE, cause->message);
    case STATUS_STALLED:
        last_error_set(FIRN_ERROR_DEADLINE, cause->message);
        text_append(last_message, sizeof last_message, " beyond the deadline");
        return FIRN_ERROR_DEADLINE;
    default:
        return last_error_set(FIRN_ERROR_EXCHANGE, cause->message);
    }
}

const char *firn_error_message(void) {
    return last_message;
}
