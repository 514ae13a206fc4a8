/* A report may hold engines that this build lacks, so the notes are not in the registry. */
#include "report/engine_notes.h"

#include <string.h>

#include "base/compiler.h"

const char *engine_note(const char *name) {
    static const char *const notes[][2] = {
        {"isend", "posts MPI_Irecv and MPI_Isend for each message, as most programs do"},
        {"persistent", "makes its requests once, and calls MPI_Startall in each round"},
        {"nbx", "sends without the receivers knowing whom to expect, and ends with MPI_Ibarrier"},
        {"neighbor", "calls MPI_Neighbor_alltoallv on a distributed graph communicator"},
        {"ineighbor", "calls MPI_Ineighbor_alltoallv on a distributed graph communicator"},
        {"neighbor-persistent", "starts a persistent MPI_Neighbor_alltoallv"},
        {"allgather", "calls MPI_Neighbor_allgather, which gives all neighbours the same block"},
        {"partitioned", "makes one of MPI 4's partitioned transfers for each neighbour"},
        {"rma-fence", "calls MPI_Put between two fences"},
        {"rma-pscw", "calls MPI_Put under post, start, complete and wait"},
        {"rma-lock", "calls MPI_Put and a flush, and then raises a counter that the target polls"},
        {"shared",
         "writes straight into the receiver's memory on a node, and uses MPI_Isend between nodes"},
        {"node-aware", "joins one node's traffic for another into few messages"},
        {"cuda-ipc", "writes straight into the receiver's GPU buffer on a node"},
        {"nccl", "queues one group of ncclSend and ncclRecv on the GPU's stream"},
        {"nvshmem",
         "queues NVSHMEM's puts with signals, and the waits for them, on the GPU's stream"},
        {"auto", "times the engines, and keeps the fastest"},
        {"null", "makes isend's calls to no rank, so it delivers nothing and cannot win"}};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (!strcmp(name, notes[i][0]))
            return notes[i][1];
    return NULL;
}
