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
void *gpu_work_stream(const gpu *g);

bool gpu_can_access(gpu *g, int device, int peer);

/* Turns access from this device to every other that allows it on or off; returns how many. */
int gpu_set_peer_access(gpu *g, bool on);

/* On GPU_MAIN. */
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
