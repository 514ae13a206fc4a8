/* The card's limits: its device-to-device copy rate, and how soon the host can learn that a small
 * copy is done, by each way of signalling that cuda-ipc could use. Prints "name value unit". */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cuda_runtime.h>
#include <vector>

#define REQUIRED(call)                         \
    if (call) {                                \
        fprintf(stderr, "%s failed\n", #call); \
        exit(1);                               \
    }

__global__ void copy_word(uint64_t *to, const uint64_t *from, volatile uint64_t *flag,
                          uint64_t *counter) {
    *to = *from;
    if (flag) {
        __threadfence_system();
        *flag = ++*counter;
    }
}

template <typename action> static double median_seconds(int repeats, action act) {
    std::vector<double> times;
    for (int i = 0; i < repeats; i++) {
        auto start = std::chrono::steady_clock::now();
        act();
        times.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main() {
    const size_t bytes = (size_t)1 << 30;
    uint64_t *from, *to, *counter, *flag;
    cudaStream_t stream;
    REQUIRED(cudaMalloc(&from, bytes) || cudaMalloc(&to, bytes) || cudaMalloc(&counter, 8) ||
             cudaMallocHost(&flag, 8));
    REQUIRED(cudaMemset(from, 0x5a, bytes) ||
             cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) || cudaDeviceSynchronize());
    double copy = median_seconds(31, [&] {
        REQUIRED(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream) ||
                 cudaStreamSynchronize(stream));
    });
    printf("device_copy %.1f GB/s\n", bytes / copy / 1e9);

    cudaGraph_t graph;
    cudaGraphExec_t replay;
    REQUIRED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    copy_word<<<1, 1, 0, stream>>>(to, from, flag, counter);
    REQUIRED(cudaStreamEndCapture(stream, &graph) ||
             cudaGraphInstantiateWithFlags(&replay, graph, 0));

    auto signalled = [&](const char *name, auto send) {
        uint64_t round = *flag = 0;
        REQUIRED(cudaMemset(counter, 0, 8) || cudaDeviceSynchronize());
        double seconds = median_seconds(5001, [&] {
            send(++round);
            while (*(volatile uint64_t *)flag != round)
                continue;
        });
        REQUIRED(cudaStreamSynchronize(stream));
        printf("%s %.2f us\n", name, seconds * 1e6);
    };
    signalled("copy_then_synchronize", [&](uint64_t round) {
        REQUIRED(cudaMemcpyAsync(to, from, 8, cudaMemcpyDeviceToDevice, stream) ||
                 cudaStreamSynchronize(stream));
        *flag = round;
    });
    signalled("kernel_then_stream_write", [&](uint64_t round) {
        copy_word<<<1, 1, 0, stream>>>(to, from, NULL, NULL);
        REQUIRED(cuStreamWriteValue64(stream, (CUdeviceptr)flag, round, 0));
    });
    signalled("kernel_raises_flag",
              [&](uint64_t) { copy_word<<<1, 1, 0, stream>>>(to, from, flag, counter); });
    signalled("graph_of_that_kernel", [&](uint64_t) { REQUIRED(cudaGraphLaunch(replay, stream)); });
    return 0;
}
