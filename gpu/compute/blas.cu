/* The dense product, through cuBLAS. The library is hundreds of megabytes, so it is not linked. */
#include <dlfcn.h>
#include <stdio.h>

#include "gpu/compute/state.cuh"

/* Its calls return 0 on success, and its enumerations are ints. */
template <class... Arguments>
static int call(const gpu *g, const char *name, Arguments... arguments) {
    auto function = (int (*)(Arguments...))dlsym(g->compute->blas_library, name);
    return function ? function(arguments...) : -1;
}

bool gpu_load_blas(gpu *g) {
    char name[32];
    snprintf(name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);
    if (!g->compute->blas_library && !(g->compute->blas_library = dlopen(name, RTLD_NOW))) {
        snprintf(g->error, sizeof g->error,
                 "%s is missing: install cuBLAS, or add its folder to LD_LIBRARY_PATH", name);
        return false;
    }
    int status = g->compute->blas_handle ? 0 : call(g, "cublasCreate_v2", &g->compute->blas_handle);
    if (!status)
        status = call(g, "cublasSetStream_v2", g->compute->blas_handle, g->streams[GPU_WORK]);
    if (status)
        snprintf(g->error, sizeof g->error, "cuBLAS did not start (status %d)", status);
    return !status;
}

void close_blas(gpu *g) {
    if (g->compute->blas_handle)
        call(g, "cublasDestroy_v2", g->compute->blas_handle);
}

/* cuBLAS stores by columns, and so sees the transposes: it computes b·a. */
void gpu_multiply(gpu *g, int rows, int inner, int columns, const double *a, const double *b,
                  double *c) {
    const int as_stored = 0;
    const double one = 1, zero = 0;
    int status = call(g, "cublasDgemm_v2", g->compute->blas_handle, as_stored, as_stored, columns,
                      rows, inner, &one, b, columns, a, inner, &zero, c, columns);
    if (status) {
        snprintf(g->error, sizeof g->error, "status %d", status);
        g->on_failure(g->failure_data, "cublasDgemm", g->error);
    }
}
