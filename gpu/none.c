/* Stands in for the CUDA files. No GPU ever opens, so nothing that needs one is ever reached. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

bool gpu_is_built(void) {
    return false;
}

gpu *gpu_open(int local_rank, gpu_fatal fatal, char why[GPU_TEXT_BYTES]) {
    snprintf(why, GPU_TEXT_BYTES, "built without CUDA (put nvcc on the PATH and run make again)");
    return NULL;
}

void gpu_preselect(int local_rank) {}
void gpu_close(gpu *g) {}

#define UNREACHABLE(declaration) \
    declaration {                \
        abort();                 \
    }

UNREACHABLE(const gpu_info *gpu_describe(const gpu *g))
UNREACHABLE(size_t gpu_free_bytes(gpu *g))
UNREACHABLE(bool gpu_can_access(gpu *g, int device, int peer))
UNREACHABLE(int gpu_set_peer_access(gpu *g, bool on))
UNREACHABLE(void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes))
UNREACHABLE(void *gpu_pin(gpu *g, void *host, size_t bytes))
UNREACHABLE(bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]))
UNREACHABLE(void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]))
UNREACHABLE(const char *gpu_error(const gpu *g))
UNREACHABLE(void gpu_release(gpu *g, void *allocation))
UNREACHABLE(bool gpu_is_pinned(gpu *g, const void *host))
UNREACHABLE(void gpu_unpin(gpu *g, void *host))
UNREACHABLE(void gpu_unimport(gpu *g, void *imported))
UNREACHABLE(void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes))
UNREACHABLE(void gpu_mark(gpu *g, gpu_stream stream, int mark))
UNREACHABLE(void gpu_await(gpu *g, int mark))
UNREACHABLE(void gpu_finish(gpu *g, gpu_stream stream))
UNREACHABLE(void gpu_poll(gpu *g, gpu_stream stream))
UNREACHABLE(void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes))
UNREACHABLE(gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count,
                                           uint64_t first_signal, uint64_t step))
UNREACHABLE(void gpu_replay(gpu *g, gpu_recording *recording))
UNREACHABLE(void gpu_forget(gpu *g, gpu_recording *recording))
UNREACHABLE(void gpu_fill(gpu *g, char *buffer, const payload *p))
UNREACHABLE(int64_t gpu_check(gpu *g, const char *buffer, const payload *p))
UNREACHABLE(void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows))
UNREACHABLE(score_totals gpu_update_scores(gpu *g, const score_update *update))
UNREACHABLE(bool gpu_load_blas(gpu *g))
UNREACHABLE(void gpu_multiply(gpu *g, int rows, int inner, int columns, const double *a,
                              const double *b, double *c))
UNREACHABLE(void gpu_range_begin(const char *name))
UNREACHABLE(void gpu_range_end(void))
// NOLINTEND(misc-unused-parameters)
