/* Opens a transfer through an engine, and runs its exchanges. */
#pragma once

#include "comm/halo/transfer.h"

/* Collective. NULL after a failure, which is STATUS_UNAVAILABLE if the engine cannot do this. */
transfer *exchange_open(halo_shape *shape, const engine *e, bool reduces);

/* Collective. Takes NULL. */
void exchange_close(transfer *t);

/* On a GPU, unless the transfer is `queued`, the caller's stream is finished first, and the data is
 * in place after the end. */
void exchange_begin(transfer *t, const void *from, void *to, combination how);
void exchange_end(transfer *t);

/* Local. The engine whose ranks reach each other's memory, if the halo's memory allows one. */
const engine *exchange_sharing_engine(const halo_shape *shape);
