/* Stands in for the CUDA files. No GPU ever opens, so nothing that needs one is ever reached. */
#include <stdio.h>

#include "gpu/gpu.h"
#include "gpu/triggered.h"
#include "gpu/unreachable.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

gpu *gpu_open(gpu_failure_handler on_failure, void *data, char why[GPU_TEXT_BYTES]) {
    snprintf(why, GPU_TEXT_BYTES, "built without CUDA (put nvcc on the PATH and run make again)");
    return NULL;
}

void gpu_close(gpu *g) {}

UNREACHABLE(int gpu_enter(gpu *g))
UNREACHABLE(void gpu_leave(gpu *g, int earlier_device))
UNREACHABLE(bool gpu_set_work_stream(gpu *g, void *cuda_stream))
UNREACHABLE(void *gpu_stream_handle(gpu *g, gpu_stream stream))
UNREACHABLE(void gpu_merge_main(gpu *g, bool merged))
UNREACHABLE(void gpu_order(gpu *g, gpu_stream first, gpu_stream then))
UNREACHABLE(bool gpu_is_capturing(gpu *g, gpu_stream stream))
UNREACHABLE(const gpu_info *gpu_describe(const gpu *g))
UNREACHABLE(size_t gpu_free_bytes(gpu *g))

UNREACHABLE(void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes))
UNREACHABLE(void *gpu_pin(gpu *g, void *host, size_t bytes))
UNREACHABLE(bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]))
UNREACHABLE(void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]))
UNREACHABLE(const char *gpu_error(const gpu *g))
UNREACHABLE(void gpu_release(gpu *g, void *allocation))
UNREACHABLE(bool gpu_is_pinned(gpu *g, const void *host))
UNREACHABLE(bool gpu_can_reach(gpu *g, const void *address))
UNREACHABLE(void gpu_unpin(gpu *g, void *host))
UNREACHABLE(void gpu_unimport(gpu *g, void *imported))
UNREACHABLE(void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes))
UNREACHABLE(void gpu_zero(gpu *g, void *buffer, size_t bytes))
UNREACHABLE(void gpu_mark(gpu *g, gpu_stream stream, int mark))
UNREACHABLE(void gpu_await(gpu *g, int mark))
UNREACHABLE(void gpu_finish(gpu *g, gpu_stream stream))
UNREACHABLE(void gpu_finish_device(gpu *g))
UNREACHABLE(bool gpu_poll(gpu *g, gpu_stream stream))
UNREACHABLE(void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes))
UNREACHABLE(gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count,
                                           uint64_t first_signal, uint64_t step))
UNREACHABLE(void gpu_move_and_signal(gpu *g, const segment *segments, int count, size_t item_bytes,
                                     uint64_t signal))
UNREACHABLE(void gpu_combine(gpu *g, char *to, const gpu_terms *terms, const segment *segments,
                             int first, int end, combination how))
UNREACHABLE(void gpu_replay(gpu *g, gpu_recording *recording))
UNREACHABLE(void gpu_forget(gpu *g, gpu_recording *recording))
UNREACHABLE(void gpu_trigger(gpu *g, const trigger_round *r, int steps))
UNREACHABLE(void gpu_load_kernels(gpu *g))
// NOLINTEND(misc-unused-parameters)
