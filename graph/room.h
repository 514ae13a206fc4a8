/* Refuses work that the hosts cannot hold, before any of it is done. */
#pragma once

#include "comm/context.h"

/* Collective. Fails, naming `what`, unless each rank can have `bytes` more. */
int room_require(context *ctx, double bytes, const char *what);
