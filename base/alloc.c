/* Large blocks are mapped on huge pages, which makes first touches and scattered writes several
 * times cheaper, and go straight back to the system, which keeps the peak low. */
#include "base/alloc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"
#include "base/machine.h"

/* Sits in the cache line before each block. */
typedef struct block_header {
    void *base;
    size_t bytes, mapped_bytes;
} block_header;

static block_header *header_of(void *block) {
    return (block_header *)((char *)block - CACHE_LINE_BYTES);
}

double alloc_available_bytes(const resources *granted) {
    if (!granted->memory_limit_bytes)
        return machine_available_bytes();
    double left =
        (double)granted->memory_limit_bytes - machine_resident_bytes() * granted->host_processes;
    return GREATER(left, 0);
}

static block_header *map_block(size_t bytes) {
    /* If the last huge page would be more than half used, take all of it: one huge page is cheaper
     * than hundreds of small ones. */
    size_t used = bytes + CACHE_LINE_BYTES;
    if (used % HUGE_PAGE_BYTES > HUGE_PAGE_BYTES / 2)
        used += HUGE_PAGE_BYTES - used % HUGE_PAGE_BYTES;
    size_t mapped = used + HUGE_PAGE_BYTES;
    char *base = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return NULL;
    char *start = base + (-(uintptr_t)base & (HUGE_PAGE_BYTES - 1));
#ifdef MADV_HUGEPAGE
    madvise(start, used, MADV_HUGEPAGE);
#endif
    block_header *header = (block_header *)start;
    *header = (block_header){base, bytes, mapped};
    return header;
}

static block_header *heap_block(size_t bytes) {
    void *base = NULL;
    if (posix_memalign(&base, CACHE_LINE_BYTES, bytes + CACHE_LINE_BYTES))
        return NULL;
    block_header *header = memset(base, 0, bytes + CACHE_LINE_BYTES);
    *header = (block_header){base, bytes, 0};
    return header;
}

void *alloc_block(const resources *granted, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    block_header *header = NULL;
    if (!__builtin_mul_overflow(count, item_bytes, &bytes)) {
        if (bytes < HUGE_PAGE_BYTES - CACHE_LINE_BYTES)
            header = heap_block(bytes);
        else if ((double)bytes <= alloc_available_bytes(granted))
            header = map_block(bytes);
    }
    return header ? (char *)header + CACHE_LINE_BYTES : NULL;
}

size_t alloc_bytes(void *block) {
    return block ? header_of(block)->bytes : 0;
}

void alloc_free(void *block) {
    if (!block)
        return;
    block_header header = *header_of(block);
    if (header.mapped_bytes)
        munmap(header.base, header.mapped_bytes);
    else
        free(header.base);
}
