/* Overflow-checked allocation that refuses what the host cannot hold. */
#pragma once

#include "base/context.h"

enum { HUGE_PAGE_BYTES = 2 << 20, CACHE_LINE_BYTES = 64 };

/* Zeroed and aligned to a cache line. A failure is noted in `ctx` and gives NULL; a count of 0
 * gives a valid pointer, since some MPIs refuse NULL arrays. Thread-safe. */
void *alloc_array(context *ctx, size_t count, size_t item_bytes);
#define NEW(ctx, type, count) ((type *)alloc_array(ctx, (size_t)(count), sizeof(type)))

/* Makes `*array`, which may be NULL, hold at least `bytes`, keeping its contents. On failure it
 * returns false and leaves the array as it was. */
bool alloc_grow(context *ctx, void *array_address, size_t bytes);

void alloc_free(void *block);

/* Collective. Whether each host can give its ranks `bytes` more each; if not, `why` says so. */
bool alloc_would_fit(const context *ctx, double bytes, char why[MESSAGE_BYTES]);

/* Collective. Fails, naming `what`, unless alloc_would_fit. */
int alloc_require(context *ctx, double bytes, const char *what);
