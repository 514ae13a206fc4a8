/* Large blocks are mapped on huge pages, which makes first touches and scattered writes several
 * times cheaper, and go straight back to the system, which keeps the peak low. */
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/collective.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/text.h"

/* Sits in the cache line before each block. */
typedef struct block_header {
    void *base;
    size_t bytes, mapped_bytes;
} block_header;

static block_header *header_of(void *block) {
    return (block_header *)((char *)block - CACHE_LINE_BYTES);
}

static double available_bytes(const context *ctx) {
    if (!ctx->memory_limit_bytes)
        return machine_available_bytes();
    double left = (double)ctx->memory_limit_bytes -
                  machine_resident_bytes() * (SIMULATED ? 1 : ctx->host_ranks);
    return GREATER(left, 0);
}

static block_header *map_block(size_t bytes) {
    /* A long tail is cheaper as one more huge page than as hundreds of small ones. */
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

void *alloc_array(context *ctx, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    block_header *header = NULL;
    if (!__builtin_mul_overflow(count, item_bytes, &bytes)) {
        if (bytes < HUGE_PAGE_BYTES - CACHE_LINE_BYTES)
            header = heap_block(bytes);
        else if ((double)bytes <= available_bytes(ctx))
            header = map_block(bytes);
    }
    if (header)
        return (char *)header + CACHE_LINE_BYTES;
    fail(ctx, STATUS_BAD_INPUT,
         "out of memory: rank %d on %s cannot have another %s; use more hosts "
         "or a smaller problem",
         ctx->rank, ctx->host, text_bytes((double)count * (double)item_bytes).text);
    return NULL;
}

bool alloc_grow(context *ctx, void *array_address, size_t bytes) {
    void *old = NULL;
    memcpy(&old, array_address, sizeof old);
    size_t had = old ? header_of(old)->bytes : 0;
    if (old && had >= bytes)
        return true;
    void *grown = alloc_array(ctx, GREATER(bytes, had + had / 2), 1);
    if (!grown)
        return false;
    if (old)
        memcpy(grown, old, had);
    alloc_free(old);
    memcpy(array_address, &grown, sizeof grown);
    return true;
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

bool alloc_would_fit(const context *ctx, double bytes, char why[MESSAGE_BYTES]) {
    all_reduce_on(ctx, ctx->host_comm, &bytes, 1, MPI_DOUBLE, MPI_SUM);
    double available = bytes < HUGE_PAGE_BYTES ? bytes : available_bytes(ctx);

    snprintf(why, MESSAGE_BYTES, "needs about %s of memory on %s, which has %s available",
             text_bytes(bytes).text, ctx->host, text_bytes(available).text);
    return !share_complaint(ctx, bytes > available, why);
}

int alloc_require(context *ctx, double bytes, const char *what) {
    char why[MESSAGE_BYTES] = "";
    if (alloc_would_fit(ctx, bytes, why))
        return STATUS_OK;
    return fail(ctx, STATUS_BAD_INPUT,
                "%s %s; use more hosts, or set --max-memory if the host has more", what, why);
}
