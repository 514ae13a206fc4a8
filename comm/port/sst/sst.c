/* What Firn needs of SST/macro besides MPI. The calls are declared here, so that this file compiles
 * without it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/port/simulated/simulated.h"

int sstmac_gethostname(char *name, size_t capacity);
int sstmac_fsleep(double seconds);

const port_traits port = SIMULATOR_TRAITS("SST/macro");

int simulator_send(const void *data, int bytes, int to, MPI_Comm comm) {
    return MPI_Send(data, bytes, MPI_BYTE, to, TAG_BYTES, comm);
}

void port_host_name(char *name, size_t capacity) {
    sstmac_gethostname(name, capacity);
}

void port_sleep(double seconds) {
    sstmac_fsleep(seconds);
}

/* SST/macro moves no bytes from or to a NULL buffer, in the same simulated time. */
void *port_hollow_buffer(size_t bytes) {
    (void)bytes;
    return NULL;
}

void port_free_hollow(void *buffer) {
    (void)buffer;
}

/* It drops what main returns. */
void port_report_status(int status) {
    fflush(NULL);
    _Exit(status);
}

void port_join(context *ctx) {
    (void)ctx;
}

void port_leave(context *ctx) {
    (void)ctx;
}

void collective_broadcast(context *ctx, void *data, size_t bytes, int root) {
    CHECKED(ctx, MPI_Bcast(data, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void collective_gather(context *ctx, const void *mine, size_t bytes, void *all, int root) {
    CHECKED(ctx,
            MPI_Gather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void collective_all_to_all(context *ctx, const void *send, size_t bytes_each, void *receive) {
    CHECKED(ctx, MPI_Alltoall(send, (int)bytes_each, MPI_BYTE, receive, (int)bytes_each, MPI_BYTE,
                              ctx->comm));
}

/* Two trees simulate 2 messages for each rank, where MPI_Allreduce has one at every level. */
void collective_reduce_on(context *ctx, MPI_Comm comm, void *values, size_t count,
                          MPI_Datatype type, MPI_Op op) {
    (void)ctx;
    size_t item_bytes = simulator_item_bytes(type);
    _Alignas(double) char copy[1 << 14];
    for (size_t done = 0, step = sizeof copy / item_bytes; done < count; done += step) {
        char *part = (char *)values + done * item_bytes;
        int items = (int)LESSER(step, count - done);
        memcpy(copy, part, (size_t)items * item_bytes);
        CHECKED(ctx, MPI_Reduce(copy, part, items, type, op, 0, comm));
        CHECKED(ctx, MPI_Bcast(part, items * (int)item_bytes, MPI_BYTE, 0, comm));
    }
}
