/* `auto`: times engines as a program would use them. All of it is collective, and every decision
 * follows from reduced times, so all ranks make the same one. */
#pragma once

#include "comm/halo/transfer.h"

/* The fastest engine for the caller's own arrays, opened. NULL after a failure. */
transfer *choice_for_any_arrays(halo_shape *shape, bool reduces);

/* Settles what the settings left open for one of the library's arrays, which is zeroed and stays
 * so. It may replace the transfer. */
int choice_for_shared_array(transfer **chosen, char *values);

/* The engine whose arrays neighbours could reach, under these settings; or NULL. */
const engine *choice_sharing_engine(const halo_shape *shape);
