/* Stands in for the CUDA files of this folder. */
#include "gpu/compute/compute.h"
#include "gpu/unreachable.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
bool gpu_is_built(void) {
    return false;
}

void gpu_choose_device(int local_rank) {}

UNREACHABLE(void gpu_compute_open(gpu *g))
UNREACHABLE(void gpu_compute_close(gpu *g))
UNREACHABLE(void gpu_fill(gpu *g, char *buffer, const payload *p))
UNREACHABLE(void gpu_check(gpu *g, const char *buffer, const payload *p, uint64_t number))
UNREACHABLE(gpu_finding gpu_take_finding(gpu *g))
UNREACHABLE(void gpu_pause(gpu *g, double seconds))
UNREACHABLE(void gpu_graph_begin(gpu *g))
UNREACHABLE(gpu_graph *gpu_graph_end(gpu *g))
UNREACHABLE(void gpu_graph_launch(gpu *g, gpu_graph *graph))
UNREACHABLE(void gpu_graph_free(gpu *g, gpu_graph *graph))
UNREACHABLE(void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows))
UNREACHABLE(void gpu_update_scores(gpu *g, const score_update *update))
UNREACHABLE(score_state gpu_score_state(gpu *g, const score_update *update))
UNREACHABLE(bool gpu_load_blas(gpu *g))
UNREACHABLE(void gpu_multiply(gpu *g, int rows, int inner, int columns, const double *a,
                              const double *b, double *c))
UNREACHABLE(void gpu_range_begin(const char *name))
UNREACHABLE(void gpu_range_end(void))
UNREACHABLE(bool gpu_can_access(gpu *g, int device, int peer))
UNREACHABLE(int gpu_set_peer_access(gpu *g, bool on))
// NOLINTEND(misc-unused-parameters)
