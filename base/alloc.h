/* Overflow-checked allocation that refuses what the host cannot hold. */
#pragma once

#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

/* This process's share of its host's cores and memory. */
typedef struct resources {
    int threads;
    int host_processes;
    size_t memory_limit_bytes; /* for all the host's processes together; 0 asks the system */
} resources;

double alloc_available_bytes(const resources *granted);

/* Thread-safe. Zeroed and aligned to a cache line, or NULL. A count of 0 gives a valid pointer,
 * since some MPIs refuse NULL arrays. */
void *alloc_block(const resources *granted, size_t count, size_t item_bytes);

/* Both accept NULL. */
size_t alloc_bytes(void *block);
void alloc_free(void *block);

static inline size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}
