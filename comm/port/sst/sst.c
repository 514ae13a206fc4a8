/* What Firn needs of SST/macro besides MPI. The calls are declared here, so that this file compiles
 * without it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/collective.h"
#include "base/error.h"

int sstmac_gethostname(char *name, size_t capacity);
int sstmac_fsleep(double seconds);

void simulator_host_name(char *name, size_t capacity) {
    sstmac_gethostname(name, capacity);
}

void sleep_seconds(double seconds) {
    sstmac_fsleep(seconds);
}

/* SST/macro moves no bytes from or to a NULL buffer, in the same simulated time. */
void *simulator_hollow_buffer(size_t bytes) {
    (void)bytes;
    return NULL;
}

void simulator_free_hollow(void *buffer) {
    (void)buffer;
}

/* It drops what main returns. */
void simulator_report_status(int status) {
    fflush(NULL);
    _Exit(status);
}

void simulator_join(context *ctx) {
    (void)ctx;
}

void simulator_leave(context *ctx) {
    (void)ctx;
}

void broadcast(const context *ctx, void *data, size_t bytes, int root) {
    CHECKED(MPI_Bcast(data, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void gather(const context *ctx, const void *mine, size_t bytes, void *all, int root) {
    CHECKED(MPI_Gather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void all_to_all(const context *ctx, const void *send, size_t bytes_each, void *receive) {
    CHECKED(MPI_Alltoall(send, (int)bytes_each, MPI_BYTE, receive, (int)bytes_each, MPI_BYTE,
                         ctx->comm));
}

/* Two trees simulate 2 messages for each rank, where MPI_Allreduce has one at every level. */
void all_reduce_on(const context *ctx, MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                   MPI_Op op) {
    (void)ctx;
    size_t item_bytes = simulator_item_bytes(type);
    _Alignas(double) char copy[1 << 14];
    for (size_t done = 0, step = sizeof copy / item_bytes; done < count; done += step) {
        char *part = (char *)values + done * item_bytes;
        int items = (int)LESSER(step, count - done);
        memcpy(copy, part, (size_t)items * item_bytes);
        CHECKED(MPI_Reduce(copy, part, items, type, op, 0, comm));
        CHECKED(MPI_Bcast(part, items * (int)item_bytes, MPI_BYTE, 0, comm));
    }
}
