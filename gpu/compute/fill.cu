/* Fills and checks payloads on the device, a word to a thread. */
#include "gpu/compute/state.cuh"

static __host__ __device__ size_t item_words(const payload &p) {
    return (p.item_bytes + 7) / 8;
}

/* Writes the payload, or with `first_wrong`, compares with it. Checks run in the order of their
 * numbers, so an earlier one that has failed keeps its position. */
__global__ void visit_payload(char *buffer, payload p, compute_scratch *first_wrong,
                              unsigned long long number) {
    const uint64_t mask = payload_round_mask(p.round);
    const size_t words = item_words(p), stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < p.items * words;
         i += stride) {
        size_t item = payload_item(&p, i / words), word = i % words,
               position = item * p.item_bytes + 8 * word;
        size_t bytes = LESSER((size_t)8, p.item_bytes - 8 * word);
        uint64_t value = payload_word(payload_item_seed(&p, item), mask, word);
        if (bytes == 8 && (uintptr_t)(buffer + position) % 8 == 0) {
            if (!first_wrong)
                *(uint64_t *)(buffer + position) = value;
            if (!first_wrong || *(const uint64_t *)(buffer + position) == value)
                continue;
        }
        for (size_t b = 0; b < bytes; b++) {
            char expected = (char)(value >> 8 * b);
            if (!first_wrong)
                buffer[position + b] = expected;
            else if (buffer[position + b] != expected &&
                     atomicMin(&first_wrong->wrong_check, number) >= number)
                atomicMin(&first_wrong->wrong_position, position + b);
        }
    }
}

static void visit(gpu *g, char *buffer, const payload *p, compute_scratch *first_wrong,
                  uint64_t number) {
    size_t words = p->items * item_words(*p);
    if (!words)
        return;
    visit_payload<<<grid_for(g, (words + BLOCK_THREADS - 1) / BLOCK_THREADS), BLOCK_THREADS, 0,
                    g->streams[GPU_MAIN]>>>(buffer, *p, first_wrong, number);
    require(g, cudaGetLastError(), "the launch of visit_payload");
}

void gpu_fill(gpu *g, char *buffer, const payload *p) {
    visit(g, buffer, p, NULL, 0);
}

void gpu_check(gpu *g, const char *buffer, const payload *p, uint64_t number) {
    visit(g, (char *)buffer, p, g->compute->scratch, number);
}

gpu_finding gpu_take_finding(gpu *g) {
    gpu_finding found = {-1, -1};
    void *on_device = &g->compute->scratch->wrong_check;
    gpu_copy(g, GPU_MAIN, &found, on_device, sizeof found);
    gpu_finish(g, GPU_MAIN);
    if (found.check >= 0)
        REQUIRED(g, cudaMemsetAsync(on_device, 0xff, sizeof found, g->streams[GPU_MAIN]));
    return found;
}
