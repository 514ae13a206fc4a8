/* What the program asks of a GPU beyond an exchange. None of it is in the library. */
#pragma once

#include "gpu/compute/payload.h"
#include "gpu/compute/scores.h"
#include "gpu/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

bool gpu_is_built(void);

/* Makes device `local_rank`, modulo the number visible, the current one, if there is any. */
void gpu_choose_device(int local_rank);

/* Gives `g` a GPU_WORK stream of its own, and the memory that the functions below need. The second
 * comes before gpu_close. */
void gpu_compute_open(gpu *g);
void gpu_compute_close(gpu *g);

bool gpu_can_access(gpu *g, int device, int peer);

/* Turns access from this device to every other that allows it on or off; returns how many. */
int gpu_set_peer_access(gpu *g, bool on);

/* On GPU_MAIN. */
void gpu_fill(gpu *g, char *buffer, const payload *p);
/* On GPU_MAIN. Checks are numbered by the caller, in the order in which they are queued. */
void gpu_check(gpu *g, const char *buffer, const payload *p, uint64_t number);

/* The first check that has failed since the last call, and its first wrong byte; or -1 in both. */
typedef struct gpu_finding {
    int64_t check, position;
} gpu_finding;

/* Finishes GPU_MAIN. */
gpu_finding gpu_take_finding(gpu *g);

/* On GPU_WORK. Keeps the stream busy for that long. */
void gpu_pause(gpu *g, double seconds);

/* What is queued on GPU_WORK between these two is recorded as a CUDA graph, and not run. */
typedef struct gpu_graph gpu_graph;
void gpu_graph_begin(gpu *g);
gpu_graph *gpu_graph_end(gpu *g);
void gpu_graph_launch(gpu *g, gpu_graph *graph); /* on GPU_WORK */
void gpu_graph_free(gpu *g, gpu_graph *graph);

/* On GPU_WORK. Every array is on the device. */
void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows);
/* On GPU_WORK. The second finishes it, and gives this rank's state after the last update. */
void gpu_update_scores(gpu *g, const score_update *update);
score_state gpu_score_state(gpu *g, const score_update *update);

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
