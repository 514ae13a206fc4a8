/* Where buffers live. The space is always declared, and never guessed from a pointer. */
#pragma once

#include "comm/context.h"
#include "gpu/gpu.h"

/* A hollow buffer is a simulator's: it takes no memory, and must not be read or written. */
typedef enum { SPACE_HOST, SPACE_HOLLOW, SPACE_PINNED, SPACE_DEVICE, SPACE_MANAGED } space;

/* A choice of --memory. */
typedef struct memory_kind {
    const char *name;
    space space;
    bool staged; /* the engine sees pinned copies */
} memory_kind;

/* NULL past the last. */
const memory_kind *memory_kind_at(size_t index);

const memory_kind *memory_kind_named(const char *name);

typedef struct memory {
    context *ctx;
    gpu *gpu; /* NULL for SPACE_HOST */
    space space;
} memory;

static inline bool space_is_device(space s) {
    return s == SPACE_DEVICE || s == SPACE_MANAGED;
}

/* None of this is collective. A failure is noted in the context, and gives NULL. */
void *memory_allocate(const memory *m, size_t bytes);
void *memory_allocate_zeroed(const memory *m, size_t bytes);
void *memory_upload(const memory *m, const void *host, size_t bytes);
/* From a device, this first finishes GPU_WORK. */
void memory_download(const memory *m, void *host, const void *buffer, size_t bytes);
void memory_free(const memory *m, void *buffer);
void memory_note_gpu_failure(const memory *m, int status, const char *doing);

/* Pins memory that the MPI allocated, if the space calls for it. Returns whether the caller must
 * unpin it: an MPI may have pinned it already, and then owns that. */
bool memory_adopt(const memory *m, void *host, size_t bytes);

/* On a device this is only queued, until memory_finish. */
void memory_move(const memory *m, const segment *segments, int count, size_t item_bytes);

static inline void memory_finish(const memory *m) {
    if (space_is_device(m->space))
        gpu_finish(m->gpu, GPU_MAIN);
}
