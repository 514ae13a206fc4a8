/* Everything that Firn asks of a GPU, in plain C and without MPI. A build links the CUDA files or
 * none.c. Work is queued on a stream, and is done only when a finish or an await says so. */
#pragma once

#include <stdbool.h>

#include "base/transfer.h"
#include "gpu/compute/row_work.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpu gpu;

typedef enum { GPU_DEVICE, GPU_MANAGED } gpu_memory;
typedef enum { GPU_MAIN, GPU_OUT, GPU_IN, GPU_WORK, GPU_STREAMS } gpu_stream;

enum { GPU_TEXT_BYTES = 256, GPU_MARKS = 32, GPU_HANDLE_BYTES = 64 };

typedef struct gpu_info {
    int device, devices;
    char name[64], bus_id[32];
    bool mps;
    int64_t cache_bytes;
} gpu_info;

/* Receives any CUDA failure that cannot be handed back, and does not return. */
typedef void (*gpu_fatal)(const char *call, const char *cause);

bool gpu_is_built(void);

/* Some MPIs want the device chosen before MPI_Init. Does nothing if there is none. */
void gpu_preselect(int local_rank);

/* Takes device local_rank modulo the number visible. Gives NULL and says `why` if it cannot. */
gpu *gpu_open(int local_rank, gpu_fatal fatal, char why[GPU_TEXT_BYTES]);
void gpu_close(gpu *g);
const gpu_info *gpu_describe(const gpu *g);
size_t gpu_free_bytes(gpu *g);

bool gpu_can_access(gpu *g, int device, int peer);
/* Turns access from this device to every other that allows it on or off; returns how many. */
int gpu_set_peer_access(gpu *g, bool on);

/* These give NULL or false on failure, and gpu_error then names the call and the cause. */
void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes);
void *gpu_pin(gpu *g, void *host, size_t bytes); /* gives the address that kernels use */
bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]);
void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]);
const char *gpu_error(const gpu *g);

void gpu_release(gpu *g, void *allocation);
bool gpu_is_pinned(gpu *g, const void *host);
void gpu_unpin(gpu *g, void *host);
void gpu_unimport(gpu *g, void *imported);

void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes);
void gpu_mark(gpu *g, gpu_stream stream, int mark);
void gpu_await(gpu *g, int mark);
void gpu_finish(gpu *g, gpu_stream stream);
/* Returns at once, having reported any failure of the stream's work. */
void gpu_poll(gpu *g, gpu_stream stream);

/* On GPU_MAIN, as replays, fills and checks are: one kernel copies every segment. */
void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes);

/* A move without items that is recorded once, as a CUDA graph, and ends by writing a number to the
 * segments' flags: `first_signal` on the first replay, and `step` more on each later one. Running
 * out of memory here is fatal. */
typedef struct gpu_recording gpu_recording;
gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count, uint64_t first_signal,
                               uint64_t step);
void gpu_replay(gpu *g, gpu_recording *recording);
void gpu_forget(gpu *g, gpu_recording *recording);
void gpu_fill(gpu *g, char *buffer, const payload *p);
/* Finishes GPU_MAIN. The position of the first wrong byte, or -1. */
int64_t gpu_check(gpu *g, const char *buffer, const payload *p);

/* On GPU_WORK. Every array is on the device. */
void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows);
/* Finishes GPU_WORK. */
score_totals gpu_update_scores(gpu *g, const score_update *update);

/* cuBLAS is loaded only here, so that Firn starts without it. False, with gpu_error, if it is not
 * there. */
bool gpu_load_blas(gpu *g);
/* On GPU_WORK. c = a·b, all stored by rows; `a` has `inner` columns. */
void gpu_multiply(gpu *g, int rows, int inner, int columns, const double *a, const double *b,
                  double *c);

/* NVTX ranges, for Nsight. */
void gpu_range_begin(const char *name);
void gpu_range_end(void);

#ifdef __cplusplus
}
#endif
