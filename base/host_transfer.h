/* The host's side of base/transfer.h. */
#pragma once

#include "base/transfer.h"

void host_move(const segment *segments, int count, size_t item_bytes);
/* A copy that bypasses the cache where the processor can, and is ordered before later stores. */
void host_stream(const segment *s, size_t item_bytes);

/* Touch the cache lines that an application would touch in reading, or writing, the listed items of
 * an array, or its first `count` if `items` is NULL. host_read returns a sum that depends on each
 * line. host_rewrite leaves every value as it was. */
uint64_t host_read(const char *array, const uint32_t *items, size_t count, size_t item_bytes);
void host_rewrite(char *array, const uint32_t *items, size_t count, size_t item_bytes);
