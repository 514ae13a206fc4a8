/* Whether a path leads every rank to the same bytes. Hosts may each have a /tmp of their own. */
#pragma once

#include "comm/context.h"

/* Collective. `bytes` is the size of rank 0's regular file. Gives every rank a descriptor, or else
 * -1 to all, with a warning if some rank has a different file there. */
int same_file_open(context *ctx, const char *path, int64_t bytes);
