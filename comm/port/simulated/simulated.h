/* What the two simulators' ports share. */
#pragma once

#include "comm/port/collectives.h"

#define SIMULATOR_TRAITS(name) \
    { name, .one_process = true, .hollow = true }

/* The size of one item, for the types that a simulator build reduces. */
static inline size_t simulator_item_bytes(MPI_Datatype type) {
    return type == MPI_INT ? sizeof(int) : type == MPI_DOUBLE_INT ? 2 * sizeof(double) : 8;
}

/* Only for the types and operations that a simulator build reduces with. */
void simulator_combine(void *into, const void *other, size_t count, MPI_Datatype type, MPI_Op op);

/* A blocking send, in the form that costs this simulator least. */
int simulator_send(const void *data, int bytes, int to, MPI_Comm comm);
