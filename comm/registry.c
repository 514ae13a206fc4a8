/* Every engine, in the order that `--engine all` lists them. */
#include <string.h>

#include "comm/engine.h"

// clang-format off
#define ENGINES(X) \
    X(isend) \
    X(nbx) \
    X(neighbor) \
    X(persistent) \
    X(ineighbor) \
    X(neighbor_persistent) \
    X(allgather) \
    X(partitioned) \
    X(rma_fence) \
    X(rma_pscw) \
    X(rma_lock) \
    X(shared) \
    X(node_aware) \
    X(cuda_ipc) \
    X(nccl) \
    X(nvshmem) \
    X(null)
// clang-format on

#define DECLARE(name) extern const engine name##_engine;
#define LIST(name) &name##_engine,

ENGINES(DECLARE)

const engine *engine_at(size_t index) {
    static const engine *const engines[] = {ENGINES(LIST)};
    return index < COUNT_OF(engines) ? engines[index] : NULL;
}

const engine *engine_named(const char *name) {
    size_t index = 0;
    while (engine_at(index) && strcmp(engine_at(index)->name, name) != 0)
        index++;
    return engine_at(index);
}
