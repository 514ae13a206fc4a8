/* What Firn needs of SST/macro besides MPI. The calls are declared here, so that this file compiles
 * without it. */
#include <stdio.h>
#include <stdlib.h>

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

/* SST/macro ignores what main returns. */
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

/* Reduces up a binomial tree and broadcasts down it, which takes 2 messages for each rank.
 * SST/macro's own reductions take one for each rank at every level. A simulator has one host, so
 * `comm` is always the context's own. */
void collective_reduce_on(context *ctx, MPI_Comm comm, void *values, size_t count,
                          MPI_Datatype type, MPI_Op op) {
    size_t item_bytes = simulator_item_bytes(type);
    _Alignas(double) char heard[1 << 14];
    const int rank = ctx->rank, span = rank ? rank & -rank : ctx->ranks;
    for (size_t done = 0, step = sizeof heard / item_bytes; done < count; done += step) {
        char *part = (char *)values + done * item_bytes;
        size_t items = LESSER(step, count - done);
        int bytes = (int)(items * item_bytes), child = 1;
        for (; child < span && rank + child < ctx->ranks; child *= 2) {
            CHECKED(ctx, MPI_Recv(heard, bytes, MPI_BYTE, rank + child, TAG_REDUCED, comm,
                                  MPI_STATUS_IGNORE));
            simulator_combine(part, heard, items, type, op);
        }
        if (rank) {
            CHECKED(ctx, MPI_Send(part, bytes, MPI_BYTE, rank - span, TAG_REDUCED, comm));
            CHECKED(ctx, MPI_Recv(part, bytes, MPI_BYTE, rank - span, TAG_REDUCED, comm,
                                  MPI_STATUS_IGNORE));
        }
        while (child /= 2)
            CHECKED(ctx, MPI_Send(part, bytes, MPI_BYTE, rank + child, TAG_REDUCED, comm));
    }
}
