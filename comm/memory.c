/* Sends each operation to the host or to the GPU. */
#include "comm/memory.h"

#include <string.h>

#include "base/host_transfer.h"
#include "base/text.h"
#include "comm/context.h"

static const memory_kind kinds[] = {
    {"host", SPACE_HOST, false},
    {"cuda", SPACE_DEVICE, false},
    {"cuda-staged", SPACE_DEVICE, true},
    {"cuda-managed", SPACE_MANAGED, false},
};

const memory_kind *memory_kind_at(size_t index) {
    return index < COUNT_OF(kinds) ? &kinds[index] : NULL;
}

const memory_kind *memory_kind_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(kinds[i].name, name))
            return &kinds[i];
    return NULL;
}

void memory_note_gpu_failure(const memory *m, int status, const char *doing) {
    context *ctx = m->ctx;
    context_fail(m->ctx, status, "rank %d on %s cannot %s: %s",
                 ctx->topology.launch_rank[ctx->rank], ctx->topology.host, doing,
                 gpu_error(m->gpu));
}

static bool pin(const memory *m, void *host, size_t bytes, const char *doing) {
    bool pinned = gpu_pin(m->gpu, host, bytes);
    if (!pinned)
        memory_note_gpu_failure(m, STATUS_UNAVAILABLE, doing);
    return pinned;
}

/* Not cudaMallocHost: an MPI copies between processes much faster from huge pages. A whole one also
 * keeps two buffers from sharing a page, which could not be pinned twice. */
static void *allocate_pinned(const memory *m, size_t bytes) {
    bytes = GREATER(bytes, (size_t)HUGE_PAGE_BYTES - CACHE_LINE_BYTES);
    void *buffer = context_allocate(m->ctx, bytes, 1);
    if (!buffer || pin(m, buffer, bytes, "pin a staging buffer"))
        return buffer;
    alloc_free(buffer);
    return NULL;
}

void *memory_allocate(const memory *m, size_t bytes) {
    if (m->space == SPACE_HOLLOW)
        return port_hollow_buffer(bytes);
    if (!space_is_device(m->space))
        return m->space == SPACE_HOST ? context_allocate(m->ctx, bytes, 1)
                                      : allocate_pinned(m, bytes);
    /* CUDA packs smaller allocations into one block, and IPC maps whole blocks: two users of one,
     * such as Open MPI's sends and its windows, would collide. */
    void *buffer = m->space == SPACE_MANAGED
                       ? gpu_allocate(m->gpu, GPU_MANAGED, bytes)
                       : gpu_allocate(m->gpu, GPU_DEVICE, GREATER(bytes, (size_t)HUGE_PAGE_BYTES));
    if (!buffer) {
        char doing[128];
        snprintf(doing, sizeof doing, "have %s of device memory", text_bytes((double)bytes).text);
        memory_note_gpu_failure(m, STATUS_NO_MEMORY, doing);
    }
    return buffer;
}

void *memory_allocate_zeroed(const memory *m, size_t bytes) {
    void *buffer = memory_allocate(m, bytes);
    if (buffer && space_is_device(m->space)) {
        gpu_zero(m->gpu, buffer, bytes);
        memory_finish(m);
    }
    return buffer;
}

bool memory_adopt(const memory *m, void *host, size_t bytes) {
    return m->space == SPACE_PINNED && bytes && !gpu_is_pinned(m->gpu, host) &&
           pin(m, host, bytes, "pin an MPI window");
}

void *memory_upload(const memory *m, const void *host, size_t bytes) {
    void *copy = memory_allocate(m, bytes);
    if (copy && bytes && space_is_device(m->space))
        gpu_copy(m->gpu, GPU_MAIN, copy, host, bytes);
    else if (copy && bytes)
        memcpy(copy, host, bytes);
    memory_finish(m);
    return copy;
}

void memory_download(const memory *m, void *host, const void *buffer, size_t bytes) {
    if (space_is_device(m->space)) {
        gpu_copy(m->gpu, GPU_WORK, host, buffer, bytes);
        gpu_finish(m->gpu, GPU_WORK);
    } else {
        memcpy(host, buffer, bytes);
    }
}

void memory_free(const memory *m, void *buffer) {
    if (buffer && m->space == SPACE_PINNED)
        gpu_unpin(m->gpu, buffer);
    if (m->space == SPACE_HOLLOW)
        port_free_hollow(buffer);
    else if (!space_is_device(m->space))
        alloc_free(buffer);
    else if (buffer)
        gpu_release(m->gpu, buffer);
}

void memory_move(const memory *m, const segment *segments, int count, size_t item_bytes) {
    if (space_is_device(m->space))
        gpu_move(m->gpu, segments, count, item_bytes);
    else
        host_move(segments, count, item_bytes);
}
