/* The message behind firn_error_message. */
#pragma once

#include "base/status.h"

/* Both keep the message for this thread, and return the code of firn.h. */
int last_error_set(int code, const char *message);
int last_error_from(const failure *cause);
