/* Finds blocking sends that cross. The recorder sees each blocking call as an exchange of its own.
 * But a short MPI_Send returns while its message is still in flight, so a halo of sends and then
 * receives is really one exchange. */
#pragma once

#include "traffic/recording/sections.h"

/* Merges a rank's shares of such an exchange into the first, and leaves the others with no count
 * and no legs. */
void crossing_join(context *ctx, sections *s);
