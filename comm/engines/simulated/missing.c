/* The engines that a simulator cannot run, each with its reason. */
#include "comm/engine.h"

#define LACKS(what) .missing = "the simulator has no " what "; use isend, persistent or nbx"
#define NO_NEIGHBORS LACKS("neighbourhood collectives")
#define NO_WINDOWS \
    .missing = "the simulator builds leave one-sided engines out; use isend, persistent or nbx"

const engine neighbor_engine = {"neighbor", NO_NEIGHBORS};
const engine ineighbor_engine = {"ineighbor", NO_NEIGHBORS};
const engine neighbor_persistent_engine = {"neighbor-persistent", NO_NEIGHBORS};
const engine allgather_engine = {"allgather", NO_NEIGHBORS};
const engine partitioned_engine = {"partitioned", LACKS("partitioned communication")};
const engine rma_fence_engine = {"rma-fence", NO_WINDOWS};
const engine rma_pscw_engine = {"rma-pscw", NO_WINDOWS};
const engine rma_lock_engine = {"rma-lock", NO_WINDOWS};
const engine shared_engine = {"shared", LACKS("model of shared memory")};
const engine node_aware_engine = {"node-aware", LACKS("model of copying within a node")};
const engine cuda_ipc_engine = {"cuda-ipc", LACKS("GPUs")};
