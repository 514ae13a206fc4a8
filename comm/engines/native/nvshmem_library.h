/* NVSHMEM's host library: loading it, and starting it on a context's ranks. */
#pragma once

#include "comm/engine.h"

/* From the ABI of libnvshmem_host.so.3, so that building needs no header. */
enum { NVSHMEM_SIGNAL_SET = 9, NVSHMEM_SIGNAL_ADD = 10, NVSHMEM_CMP_GE = 5 };

typedef struct nvshmem_library {
    void *(*allocate)(size_t bytes); /* collective, with one size on all ranks */
    void (*release)(void *symmetric);
    void (*put_with_signal)(void *to, const void *from, size_t bytes, uint64_t *signal,
                            uint64_t value, int op, int pe, void *stream);
    void (*signal)(uint64_t *signal, uint64_t value, int op, int pe, void *stream);
    void (*wait_until)(uint64_t *signal, int comparison, uint64_t value, void *stream);

    int (*status)(void), (*own_pe)(void), (*pes)(void);
    int (*get_id)(void *id);
    int (*set_id)(int rank, int ranks, const void *id, void *attributes);
    int (*start)(unsigned flags, void *attributes);
    void (*stop)(void);

    bool started;
    int *pe_of; /* each rank's number in NVSHMEM, which differs if the program started it */
} nvshmem_library;

/* Collective. Fills in a refusal if it is missing, or cannot work on this card. */
void nvshmem_library_needs(context *ctx, const devices *d, engine_needs *need);

/* Both are collective. Close it in any case. */
int nvshmem_library_open(context *ctx, nvshmem_library *n);
void nvshmem_library_close(nvshmem_library *n);
