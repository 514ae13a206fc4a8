/* The host's side of base/transfer.h. */
#pragma once

#include "base/transfer.h"

void host_move(const segment *segments, int count, size_t item_bytes);
/* A copy that bypasses the cache where the processor can, and is ordered before later stores. */
void host_stream(char *to, const char *from, size_t bytes);
