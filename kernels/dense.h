/* A dense product on the host. None of it is collective. */
#pragma once

#include "comm/context.h"

/* c has `rows` by `columns`; a has `inner` columns. All are stored by rows. */
typedef struct dense_shape {
    int rows, inner, columns;
} dense_shape;

typedef struct dense_library {
    int threads;
    void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                  double, double *, int);
} dense_library;

/* Without OpenBLAS, or if it is not wanted, `dgemm` stays NULL and a plain loop serves. */
dense_library dense_open(int threads, bool wants_openblas);

void dense_multiply(const dense_library *library, dense_shape shape, const double *a,
                    const double *b, double *c);
