/* C = A·B: rank 0 broadcasts B and scatters the rows of A, and gathers those of C. */
#pragma once

#include "comm/memory.h"
#include "kernels/dense.h"
#include "measure/repeat.h"

enum {
    MATMUL_BROADCAST,
    MATMUL_SCATTER,
    MATMUL_UPLOAD,
    MATMUL_MULTIPLY,
    MATMUL_DOWNLOAD,
    MATMUL_GATHER
};
enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRICES };

typedef struct matmul {
    /* The caller sets these four. If `host` has a GPU, the GPU multiplies, and the host memory may
     * be pinned. */
    memory host;
    dense_shape shape;
    dense_library library;
    uint64_t seed;

    int own_rows;
    int *counts, *starts;       /* each rank's rows */
    double *matrices[MATRICES]; /* whole on rank 0; elsewhere B and the rank's own rows */
    double *on_device[MATRICES];
    MPI_Datatype row_of_a, row_of_b;
    bool spoiled; /* the data was set to NaN after the first check */
} matmul;

/* Collective. The caller closes it in any case; until then rank 0 has all three matrices. */
int matmul_measure(matmul *m, effort asked, repeated *times);
void matmul_close(matmul *m);
