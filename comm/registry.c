/* Every engine, in the order that `--engine all` lists them. */
#include "comm/engine.h"

#define ENGINES(X)         \
    X(isend)               \
    X(nbx)                 \
    X(neighbor)            \
    X(persistent)          \
    X(ineighbor)           \
    X(neighbor_persistent) \
    X(allgather)           \
    X(partitioned) X(rma_fence) X(rma_pscw) X(rma_lock) X(shared) X(node_aware) X(cuda_ipc) X(null)

#define DECLARE(name) extern const engine name##_engine;
#define LIST(name) &name##_engine,

ENGINES(DECLARE)

const engine *engine_at(size_t index) {
    static const engine *const engines[] = {ENGINES(LIST)};
    return index < COUNT_OF(engines) ? engines[index] : NULL;
}
