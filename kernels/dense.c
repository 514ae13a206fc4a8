/* OpenBLAS is loaded only here: linked, it would start its threads in every command. */
#include "kernels/dense.h"

#include <dlfcn.h>
#include <string.h>

#include "base/threads.h"

dense_library dense_open(int threads, bool wants_openblas) {
    dense_library library = {threads};
    void *openblas = wants_openblas ? dlopen("libopenblas.so.0", RTLD_NOW) : NULL;
    void (*set_threads)(int) = NULL;
    if (openblas) {
        *(void **)&library.dgemm = dlsym(openblas, "cblas_dgemm");
        *(void **)&set_threads = dlsym(openblas, "openblas_set_num_threads");
    }
    if (set_threads)
        set_threads(threads);
    return library;
}

/* Goes through b in panels that stay in cache. */
CPU_TUNED static void multiply_rows(dense_shape shape, int64_t first, int64_t end,
                                    const double *restrict a, const double *restrict b,
                                    double *restrict c) {
    enum { PANEL_ROWS = 64, PANEL_COLUMNS = 512 };
    const int64_t inner = shape.inner, columns = shape.columns;
    memset(c + first * columns, 0, (size_t)((end - first) * columns) * sizeof *c);
    for (int64_t left = 0; left < columns; left += PANEL_COLUMNS)
        for (int64_t top = 0; top < inner; top += PANEL_ROWS)
            for (int64_t i = first; i < end; i++)
                for (int64_t k = top; k < LESSER(top + PANEL_ROWS, inner); k++)
                    for (int64_t j = left, right = LESSER(left + PANEL_COLUMNS, columns); j < right;
                         j++)
                        c[i * columns + j] += a[i * inner + k] * b[k * columns + j];
}

void dense_multiply(const dense_library *library, dense_shape shape, const double *a,
                    const double *b, double *c) {
    enum { BY_ROWS = 101, AS_STORED = 111 };
    if (library->dgemm) {
        library->dgemm(BY_ROWS, AS_STORED, AS_STORED, shape.rows, shape.columns, shape.inner, 1, a,
                       shape.inner, b, shape.columns, 0, c, shape.columns);
        return;
    }
    PARALLEL_LANES
    for (int lane = 0; lane < library->threads; lane++)
        multiply_rows(shape, share_start(shape.rows, lane, library->threads),
                      share_start(shape.rows, lane + 1, library->threads), a, b, c);
}
