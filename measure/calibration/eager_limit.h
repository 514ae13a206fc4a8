/* Finds the size at which an MPI changes from eager sends to rendezvous. */
#pragma once

#include "comm/context.h"

/* Collective. The longest message that rank 0 can finish sending before `peer` posts the receive,
 * or INFINITY if even `most_bytes` can be sent so. */
double eager_limit_find(context *ctx, int peer, int most_bytes);
