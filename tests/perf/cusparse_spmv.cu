/* cuSPARSE's CSR algorithms on a 64-bit Vite file, timed as Firn times: one product, then a wait.
 * Prints the best median in microseconds, and the sum of the product. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include <cuda_runtime.h>
#include <cusparse.h>

#define MUST(call) ((call) ? (fprintf(stderr, "%s failed\n", #call), exit(1)) : (void)0)

template <class T> static T *upload(const std::vector<T> &host) {
    T *device = nullptr;
    MUST(cudaMalloc(&device, host.size() * sizeof(T)));
    MUST(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T> static std::vector<T> read(FILE *file, size_t count) {
    std::vector<T> items(count);
    MUST(fread(items.data(), sizeof(T), count, file) != count);
    return items;
}

/* With 32-bit indices, which are its fastest. */
static cusparseSpMatDescr_t load(FILE *file, int64_t rows, int64_t arcs) {
    struct record {
        int64_t target;
        double weight;
    };
    std::vector<int64_t> offsets = read<int64_t>(file, rows + 1);
    std::vector<int> columns;
    std::vector<double> weights;
    for (record arc : read<record>(file, arcs)) {
        columns.push_back((int)arc.target);
        weights.push_back(arc.weight);
    }
    cusparseSpMatDescr_t matrix;
    MUST(cusparseCreateCsr(&matrix, rows, rows, arcs,
                           upload(std::vector<int>(offsets.begin(), offsets.end())),
                           upload(columns), upload(weights), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return matrix;
}

static double median_us(cusparseSpMVAlg_t algorithm, cusparseSpMatDescr_t matrix,
                        cusparseDnVecDescr_t x, cusparseDnVecDescr_t y) {
    const double one = 1, zero = 0;
    cusparseHandle_t handle;
    size_t bytes = 0;
    MUST(cusparseCreate(&handle));
#define PRODUCT \
    handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_64F, algorithm
    MUST(cusparseSpMV_bufferSize(PRODUCT, &bytes));
    char *buffer = upload(std::vector<char>(bytes + 1));
#if CUSPARSE_VERSION >= 12300
    MUST(cusparseSpMV_preprocess(PRODUCT, buffer));
#endif
    std::vector<double> times(101);
    for (double &time : times) {
        auto start = std::chrono::steady_clock::now();
        MUST(cusparseSpMV(PRODUCT, buffer));
        MUST(cudaDeviceSynchronize());
        time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                   .count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : nullptr;
    MUST(!file);
    std::vector<int64_t> sizes = read<int64_t>(file, 2);
    std::vector<double> entries(sizes[0]);
    for (size_t i = 0; i < entries.size(); i++)
        entries[i] = (double)(1 + i % 8);
    double *product = upload(entries), best = 1e300;
    cusparseDnVecDescr_t x, y;
    MUST(cusparseCreateDnVec(&x, sizes[0], upload(entries), CUDA_R_64F));
    MUST(cusparseCreateDnVec(&y, sizes[0], product, CUDA_R_64F));
    for (cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        MUST(fseek(file, 2 * sizeof(int64_t), SEEK_SET));
        best = std::min(best, median_us(algorithm, load(file, sizes[0], sizes[1]), x, y));
    }
    MUST(cudaMemcpy(entries.data(), product, entries.size() * sizeof(double),
                    cudaMemcpyDeviceToHost));
    printf("%.2f %.17g\n", best, std::accumulate(entries.begin(), entries.end(), 0.0));
}
