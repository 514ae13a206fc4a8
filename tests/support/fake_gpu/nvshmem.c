/* Stands in for libnvshmem_host.so.3 on the fake GPU, for all the job's ranks. Each block of the
 * heap is a shared window. Its numbers for the ranks run backwards, as a program's own start could
 * have it. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fake_gpu/fake.h"

enum { MOST_WINDOWS = 16, STARTED = 2, SET = 9, ADD = 10, AT_LEAST = 5 };

static struct window {
    MPI_Win win;
    char *own;
    size_t bytes;
} windows[MOST_WINDOWS];

static int users, world_rank, world_ranks;

int nvshmemx_init_status(void) {
    return !users ? 0 : getenv("FAKE_NVSHMEM_FAILS") ? STARTED - 1 : STARTED;
}

int nvshmem_my_pe(void) {
    return world_ranks - 1 - world_rank;
}

int nvshmem_n_pes(void) {
    return world_ranks;
}

int nvshmemx_get_uniqueid(const void *id) {
    return !id;
}

int nvshmemx_set_attr_uniqueid_args(int rank, int ranks, const void *id, const void *attributes) {
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_ranks);
    return rank >= ranks || ranks != world_ranks || !id || !attributes;
}

int nvshmemx_hostlib_init_attr(unsigned flags, const void *attributes) {
    users++;
    return !flags || !attributes || fake_proxy_is_confined();
}

void nvshmemx_hostlib_finalize(void) {
    users--;
}

static struct window *window_of(const char *address) {
    for (struct window *w = windows; w < windows + MOST_WINDOWS; w++)
        if (address ? (uintptr_t)address - (uintptr_t)w->own < w->bytes : !w->bytes)
            return w;
    abort(); /* not in the symmetric heap */
}

void *nvshmem_malloc(size_t bytes) {
    struct window *w = window_of(NULL);
    MPI_Win_allocate_shared((MPI_Aint)(w->bytes = bytes), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w->own,
                            &w->win);
    return memset(w->own, 0xa5, bytes);
}

void nvshmem_free(const char *symmetric) {
    struct window *w = window_of(symmetric);
    MPI_Win_free(&w->win);
    w->bytes = 0;
}

static void *on_pe(const void *symmetric, int pe) {
    const struct window *w = window_of(symmetric);
    MPI_Aint bytes = 0;
    int unit = 0;
    char *base = NULL;
    MPI_Win_shared_query(w->win, world_ranks - 1 - pe, &bytes, &unit, &base);
    return base + ((const char *)symmetric - w->own);
}

typedef struct signalling {
    uint64_t *signal, value;
    void *to;
    const void *from;
    size_t bytes;
    int op;
} signalling;

static bool put(void *data) {
    const signalling *s = data;
    if (s->bytes)
        memcpy(s->to, s->from, s->bytes);
    if (s->op == ADD)
        __atomic_fetch_add(s->signal, s->value, __ATOMIC_RELEASE);
    else
        __atomic_store_n(s->signal, s->value, __ATOMIC_RELEASE);
    return true;
}

void nvshmemx_putmem_signal_on_stream(void *to, const void *from, size_t bytes, uint64_t *signal,
                                      uint64_t value, int op, int pe, fake_stream *stream) {
    if ((op != SET && op != ADD) || !window_of(from))
        abort();
    FAKE_QUEUE(stream, put, signalling, on_pe(signal, pe), value, on_pe(to, pe), from, bytes, op);
}

void nvshmemx_signal_op_on_stream(uint64_t *signal, uint64_t value, int op, int pe,
                                  fake_stream *stream) {
    nvshmemx_putmem_signal_on_stream(signal, signal, 0, signal, value, op, pe, stream);
}

static bool has_come(void *data) {
    const signalling *s = data;
    return __atomic_load_n(s->signal, __ATOMIC_ACQUIRE) >= s->value;
}

void nvshmemx_signal_wait_until_on_stream(uint64_t *signal, int comparison, uint64_t value,
                                          fake_stream *stream) {
    if (comparison != AT_LEAST)
        abort();
    FAKE_QUEUE(stream, has_come, signalling, signal, value);
}
