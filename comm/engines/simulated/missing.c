/* The engines that a simulator cannot run, each with its reason. */
#include "comm/engine.h"

#define LACKS(what) .missing = "the simulator has no " what "; use isend, persistent or nbx"
#define NO_WINDOWS \
    .missing = "the simulator builds leave one-sided engines out; use isend, persistent or nbx"

const engine partitioned_engine = {"partitioned", LACKS("partitioned communication")};
const engine rma_fence_engine = {"rma-fence", NO_WINDOWS};
const engine rma_pscw_engine = {"rma-pscw", NO_WINDOWS};
const engine rma_lock_engine = {"rma-lock", NO_WINDOWS};
const engine shared_engine = {"shared", LACKS("model of shared memory")};
const engine cuda_ipc_engine = {"cuda-ipc", LACKS("GPUs")};
const engine nccl_engine = {"nccl", LACKS("GPUs")};
const engine nvshmem_engine = {"nvshmem", LACKS("GPUs")};
