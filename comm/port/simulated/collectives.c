/* The collectives that are the same for both simulators. The rest are in simgrid/ and sst/. */
#include <string.h>

#include "comm/port/simulated/simulated.h"

typedef struct located {
    double value;
    int rank;
} located;

#define COMBINE(item_type, into, other, i, op)                                               \
    (((item_type *)(into))[i] =                                                              \
         (op) == MPI_SUM ? ((item_type *)(into))[i] + ((const item_type *)(other))[i]        \
         : (((item_type *)(into))[i] < ((const item_type *)(other))[i]) == ((op) == MPI_MAX) \
             ? ((const item_type *)(other))[i]                                               \
             : ((item_type *)(into))[i])

void simulator_combine(void *into, const void *other, size_t count, MPI_Datatype type, MPI_Op op) {
    for (size_t i = 0; i < count; i++) {
        if (type == MPI_INT)
            COMBINE(int, into, other, i, op);
        else if (type == MPI_DOUBLE)
            COMBINE(double, into, other, i, op);
        else if (type == MPI_DOUBLE_INT &&
                 ((const located *)other)[i].value > ((located *)into)[i].value)
            ((located *)into)[i] = ((const located *)other)[i];
        else if (op == MPI_BOR)
            ((uint64_t *)into)[i] |= ((const uint64_t *)other)[i];
        else if (type == MPI_UINT64_T)
            COMBINE(uint64_t, into, other, i, op);
        else if (type == MPI_INT64_T)
            COMBINE(int64_t, into, other, i, op);
    }
}

void collective_barrier(context *ctx) {
    int nothing = 0;
    collective_reduce_on(ctx, ctx->comm, &nothing, 1, MPI_INT, MPI_MAX);
}

void collective_all_gather(context *ctx, const void *mine, size_t bytes, void *all) {
    collective_gather(ctx, mine, bytes, all, 0);
    collective_broadcast(ctx, all, bytes * (size_t)ctx->ranks, 0);
}

/* A chain, which has the fewest messages; its simulated time does not matter. */
void collective_sum_below(context *ctx, int64_t *values, size_t count) {
    int64_t below[1024];
    for (size_t done = 0; done < count; done += COUNT_OF(below)) {
        size_t items = LESSER(COUNT_OF(below), count - done), bytes = items * sizeof *below;
        memset(below, 0, bytes);
        if (ctx->rank)
            collective_receive(ctx, below, bytes, ctx->rank - 1);
        for (size_t i = 0; i < items; i++)
            values[done + i] += below[i];
        if (ctx->rank + 1 < ctx->ranks)
            collective_send(ctx, values + done, bytes, ctx->rank + 1);
        memcpy(values + done, below, bytes);
    }
}

void collective_send(context *ctx, const void *data, size_t bytes, int to) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES)
        CHECKED(ctx, simulator_send((const char *)data + done,
                                    (int)LESSER(bytes - done, MAX_TRANSFER_BYTES), to, ctx->comm));
}
