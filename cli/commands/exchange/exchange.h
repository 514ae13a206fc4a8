/* The two halves of a command that times an exchange. Both are collective. */
#pragma once

#include "cli/session/input.h"

/* Reads the options, places the ranks and tries the output files. */
int exchange_prepare(session *s, experiment *e);

/* Over `ctx`, which may be a part of the session's. `in` may be NULL. */
void exchange_measure(session *s, context *ctx, const experiment *e, const traffic *t,
                      const input *in);
