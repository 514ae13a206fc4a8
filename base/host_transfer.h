/* The host's side of base/transfer.h. */
#pragma once

#include "base/transfer.h"

void host_move(const segment *segments, int count, size_t item_bytes);
/* A copy that bypasses the cache where the processor can, and is ordered before later stores. */
void host_stream(const segment *s, size_t item_bytes);

/* These do to the caches what a program does that reads, or writes, the listed items of an array,
 * or with NULL its first `count`. The first gives a value that depends on each cache line, and the
 * second leaves every value as it was. */
uint64_t host_read(const char *array, const uint32_t *items, size_t count, size_t item_bytes);
void host_rewrite(char *array, const uint32_t *items, size_t count, size_t item_bytes);
