/* What an exchange asks of a GPU, in plain C and without MPI. A build links the CUDA files or
 * none.c. Work is queued on a stream, and is done only when a finish or an await says so. */
#pragma once

#include <stdbool.h>

#include "base/transfer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpu gpu;

typedef enum { GPU_DEVICE, GPU_MANAGED } gpu_memory;
/* GPU_WORK is the caller's, and the default stream until gpu_set_work_stream. The others carry the
 * exchange. */
typedef enum { GPU_MAIN, GPU_OUT, GPU_IN, GPU_WORK, GPU_STREAMS } gpu_stream;

enum { GPU_TEXT_BYTES = 256, GPU_MARKS = 32, GPU_HANDLE_BYTES = 64 };

typedef struct gpu_info {
    int device, devices;
    char name[64], bus_id[32];
    bool mps, mps_known; /* before CUDA 12.3, neither a runtime nor a driver can tell */
    int64_t cache_bytes;
} gpu_info;

/* Hears of any CUDA failure that a function here cannot hand back. */
typedef void (*gpu_failure_handler)(void *data, const char *call, const char *cause);

/* Takes the thread's current device. Gives NULL and says `why` if it cannot. */
gpu *gpu_open(gpu_failure_handler on_failure, void *data, char why[GPU_TEXT_BYTES]);
void gpu_close(gpu *g);

/* Everything else needs that device to be current. The first makes it so, and returns what the
 * second needs to undo that. */
int gpu_enter(gpu *g);
void gpu_leave(gpu *g, int earlier_device);

/* False if the stream is another device's. */
bool gpu_set_work_stream(gpu *g, void *cuda_stream);
void *gpu_stream_handle(gpu *g, gpu_stream stream); /* its cudaStream_t */

/* While merged, GPU_MAIN is another name for GPU_WORK. */
void gpu_merge_main(gpu *g, bool merged);

/* What is queued on `then` from now on comes after what is queued on `first` so far. */
void gpu_order(gpu *g, gpu_stream first, gpu_stream then);

/* Whether work is being recorded into a CUDA graph. Nothing may then wait for the stream. */
bool gpu_is_capturing(gpu *g, gpu_stream stream);

const gpu_info *gpu_describe(const gpu *g);
size_t gpu_free_bytes(gpu *g);

/* These give NULL or false on failure, and gpu_error then names the call and the cause. */
void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes);
void *gpu_pin(gpu *g, void *host, size_t bytes); /* gives the address that kernels use */
bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]);
void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]);
const char *gpu_error(const gpu *g);

void gpu_release(gpu *g, void *allocation);
bool gpu_is_pinned(gpu *g, const void *host);
bool gpu_can_reach(gpu *g, const void *address); /* from a kernel */
void gpu_unpin(gpu *g, void *host);
void gpu_unimport(gpu *g, void *imported);

void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes);
void gpu_zero(gpu *g, void *buffer, size_t bytes); /* on GPU_MAIN */
void gpu_mark(gpu *g, gpu_stream stream, int mark);
void gpu_await(gpu *g, int mark);
void gpu_finish(gpu *g, gpu_stream stream);
void gpu_finish_device(gpu *g); /* every stream of the process */
/* Whether the stream's work is done. It reports any failure of that work. */
bool gpu_poll(gpu *g, gpu_stream stream);

/* On GPU_MAIN, as replays, fills and checks are: one kernel copies every segment. */
void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes);

/* The same move, which then writes `signal` to each segment's flag. */
void gpu_move_and_signal(gpu *g, const segment *segments, int count, size_t item_bytes,
                         uint64_t signal);

/* What is reduced into each of some items of an array, in order. It lives on the device. */
typedef struct gpu_terms {
    int64_t targets;
    const uint32_t *places; /* of each target */
    const int64_t *starts;  /* of each one's terms, and of the end */
    const struct gpu_term { uint32_t segment, position; } * terms;
} gpu_terms;

/* On GPU_MAIN. Reduces the terms that come from segments `first` to `end` - 1 into `to`. Only the
 * segments' `from`, `items` and `flag` are used, and one without `from` is passed over. A `flag`
 * points to a number of bytes that the device adds to `from`. */
void gpu_combine(gpu *g, char *to, const gpu_terms *terms, const segment *segments, int first,
                 int end, combination how);

/* A move without items that is recorded once, as a CUDA graph, and ends by writing a number to the
 * segments' flags: `first_signal` on the first replay, and `step` more on each later one.
 * NULL after a failure. */
typedef struct gpu_recording gpu_recording;
gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count, uint64_t first_signal,
                               uint64_t step);
void gpu_replay(gpu *g, gpu_recording *recording);
void gpu_forget(gpu *g, gpu_recording *recording);

#ifdef __cplusplus
}
#endif
