/* NEVE's standard output. */
#pragma once

#include "comm/context.h"

#define NEVE_RULE "-------------------------------------------------------\n"

/* Prints on rank 0 at once, so that a long run shows its rows as they come. */
void neve_say(context *ctx, const char *format, ...) PRINTF_LIKE(2);
