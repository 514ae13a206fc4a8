/* A thread takes one number of one target, and goes through its terms in order. That needs no
 * atomic operation, and gives the same sum as the host. */
#include "gpu/state.cuh"

/* Kernel arguments are limited to 4 KiB, and a short list launches sooner. */
enum { SHORT_LIST = 16, LONG_LIST = 160 };

template <int CAPACITY> struct source_list {
    struct {
        const char *from;
        const uint32_t *items;
        const uint64_t *shift;
    } sources[CAPACITY];
    uint32_t first, end;
};

template <class number, class summed, int CAPACITY>
__global__ void combine_terms(number *to, gpu_terms t, combination how,
                              const __grid_constant__ source_list<CAPACITY> list) {
    const size_t numbers = (size_t)t.targets * how.width, stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < numbers; i += stride) {
        const size_t target = how.width == 1 ? i : i / how.width, column = i - target * how.width;
        number *place = to + t.places[target] * how.width + column, own = *place;
        for (int64_t k = t.starts[target]; k < t.starts[target + 1]; k++) {
            const auto term = t.terms[k];
            if (term.segment < list.first || term.segment >= list.end)
                continue;
            const auto &source = list.sources[term.segment - list.first];
            if (!source.from)
                continue;
            const size_t item = source.items ? source.items[term.position] : term.position;
            const char *from = source.from + (source.shift ? __ldg(source.shift) : 0);
            const number other = ((const number *)from)[item * how.width + column];
            own = COMBINED(how.op, number, summed, own, other);
        }
        *place = own;
    }
}

#define LAUNCH_CASE(name, number, summed)                                                         \
    case NUMBER_##name:                                                                           \
        launch_on_main(g, "the launch of combine_terms", combine_terms<number, summed, CAPACITY>, \
                       blocks, (number *)to, terms, how, list);                                   \
        break;

template <int CAPACITY>
static void launch(gpu *g, char *to, const gpu_terms &terms, const segment *segments, int first,
                   int end, combination how) {
    source_list<CAPACITY> list;
    list.first = (uint32_t)first;
    list.end = (uint32_t)end;
    for (int i = first; i < end; i++)
        list.sources[i - first] = {segments[i].from, segments[i].items, segments[i].flag};
    unsigned blocks =
        grid_for(g, ((size_t)terms.targets * how.width + BLOCK_THREADS - 1) / BLOCK_THREADS);
    switch (how.kind) {
        NUMBER_KINDS_ON_ANY_DEVICE(LAUNCH_CASE)
    default:
        break;
    }
}

void gpu_combine(gpu *g, char *to, const gpu_terms *terms, const segment *segments, int first,
                 int end, combination how) {
    for (; first < end; first += LONG_LIST)
        (end - first <= SHORT_LIST ? launch<SHORT_LIST>
                                   : launch<LONG_LIST>)(g, to, *terms, segments, first,
                                                        LESSER(end, first + LONG_LIST), how);
}

#define LOAD_KIND(name, number, summed)                        \
    load_kernels(g, combine_terms<number, summed, SHORT_LIST>, \
                 combine_terms<number, summed, LONG_LIST>);

void load_combine_kernels(gpu *g) {
    NUMBER_KINDS_ON_ANY_DEVICE(LOAD_KIND)
}
