/* The collectives that each port provides, for controlling a run. They are never timed, so when
 * ranks outnumber cores they wait by sleeping. MPICH's own waits spin, which there makes each call
 * cost tens of milliseconds. */
#pragma once

#include "comm/wait.h"

enum { TAG_REDUCED, TAG_BYTES };

/* MPI counts are ints; longer transfers go in pieces of this size. */
#define MAX_TRANSFER_BYTES ((size_t)1 << 30)

void collective_barrier(context *ctx);

void collective_broadcast(context *ctx, void *data, size_t bytes, int root);
void collective_all_gather(context *ctx, const void *mine, size_t bytes, void *all);
void collective_gather(context *ctx, const void *mine, size_t bytes, void *all, int root);
void collective_all_to_all(context *ctx, const void *send, size_t bytes_each, void *receive);

/* In place, over the context's communicator or a part of it. */
void collective_reduce_on(context *ctx, MPI_Comm comm, void *values, size_t count,
                          MPI_Datatype type, MPI_Op op);

/* Replaces each value with its sum over the lower ranks. */
void collective_sum_below(context *ctx, int64_t *values, size_t count);

/* Between two ranks only: a blocking transfer of any length. */
void collective_send(context *ctx, const void *data, size_t bytes, int to);

static inline void collective_receive(context *ctx, void *data, size_t bytes, int from) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES) {
        MPI_Request request;
        if (CHECKED(ctx,
                    MPI_Irecv((char *)data + done, (int)LESSER(bytes - done, MAX_TRANSFER_BYTES),
                              MPI_BYTE, from, TAG_BYTES, ctx->comm, &request)))
            wait_requests(ctx, 1, &request);
    }
}
