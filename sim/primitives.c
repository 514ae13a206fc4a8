/* The steering collectives from the few calls that both simulators get right. Every message costs
 * the simulator time, so they go through trees: about 2 for each rank, and not one at each level.
 * SimGrid's own reduce and gather start all ranks' messages to the root at once, and sharing a link
 * among them takes it quadratic time. */
#include <string.h>

#include "base/collective.h"
#include "base/error.h"

enum { MOST_COPIED_BYTES = 1 << 14 };

void barrier(const context *ctx) {
    any_rank(ctx, false);
}

void broadcast(const context *ctx, void *data, size_t bytes, int root) {
    CHECKED(MPI_Bcast(data, (int)bytes, MPI_BYTE, root, ctx->comm));
}

void gather(const context *ctx, const void *mine, size_t bytes, void *all, int root) {
    if (ctx->rank != root)
        send_bytes(ctx, mine, bytes, root);
    else
        memcpy((char *)all + (size_t)root * bytes, mine, bytes);
    for (int rank = 0; ctx->rank == root && rank < ctx->ranks; rank++)
        if (rank != root)
            receive_bytes(ctx, (char *)all + (size_t)rank * bytes, bytes, rank);
}

void all_gather(const context *ctx, const void *mine, size_t bytes, void *all) {
    gather(ctx, mine, bytes, all, 0);
    broadcast(ctx, all, bytes * (size_t)ctx->ranks, 0);
}

void all_to_all(const context *ctx, const void *send, size_t bytes_each, void *receive) {
    CHECKED(MPI_Alltoall(send, (int)bytes_each, MPI_BYTE, receive, (int)bytes_each, MPI_BYTE,
                         ctx->comm));
}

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

/* Only the types and operations that a simulator build reduces with. */
static void combine(void *into, const void *other, size_t count, MPI_Datatype type, MPI_Op op) {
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

/* A simulator has one host, so `comm` is always the context's own. */
void all_reduce_on(const context *ctx, MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                   MPI_Op op) {
    (void)comm;
    size_t item_bytes = type == MPI_INT          ? sizeof(int)
                        : type == MPI_DOUBLE_INT ? sizeof(located)
                                                 : 8;
    _Alignas(located) char other[MOST_COPIED_BYTES];
    for (size_t done = 0, step = sizeof other / item_bytes; done < count; done += step) {
        char *part = (char *)values + done * item_bytes;
        size_t items = LESSER(step, count - done);
        for (int distance = 1; !(ctx->rank & distance) && ctx->rank + distance < ctx->ranks;
             distance *= 2) {
            receive_bytes(ctx, other, items * item_bytes, ctx->rank + distance);
            combine(part, other, items, type, op);
        }
        if (ctx->rank)
            send_bytes(ctx, part, items * item_bytes, ctx->rank & (ctx->rank - 1));
        broadcast(ctx, part, items * item_bytes, 0);
    }
}

/* A chain, which has the fewest messages; its simulated time does not matter. */
void sum_below_rank(const context *ctx, int64_t *values, size_t count) {
    int64_t below[MOST_COPIED_BYTES / sizeof(int64_t)];
    for (size_t done = 0; done < count; done += COUNT_OF(below)) {
        size_t items = LESSER(COUNT_OF(below), count - done), bytes = items * sizeof *below;
        memset(below, 0, bytes);
        if (ctx->rank)
            receive_bytes(ctx, below, bytes, ctx->rank - 1);
        for (size_t i = 0; i < items; i++)
            values[done + i] += below[i];
        if (ctx->rank + 1 < ctx->ranks)
            send_bytes(ctx, values + done, bytes, ctx->rank + 1);
        memcpy(values + done, below, bytes);
    }
}

/* A rank that deals to all others must not have all those messages under way at once. */
#ifdef FIRN_SIMGRID
#define SEND MPI_Ssend
#else
#define SEND MPI_Send
#endif

void send_bytes(const context *ctx, const void *data, size_t bytes, int to) {
    for (size_t done = 0; done < bytes; done += MAX_TRANSFER_BYTES)
        CHECKED(SEND((const char *)data + done, (int)LESSER(bytes - done, MAX_TRANSFER_BYTES),
                     MPI_BYTE, to, TAG_BYTES, ctx->comm));
}

/* All ranks read one clock, so they can agree on an instant. The second reduction takes about as
 * long as the first, which it has measured. */
double start_together(const context *ctx) {
    double last_arrival = max_real_over_ranks(ctx, MPI_Wtime());
    double start = last_arrival + 4 * max_real_over_ranks(ctx, MPI_Wtime() - last_arrival),
           now = MPI_Wtime();
    if (now < start)
        sleep_seconds(start - now);
    return GREATER(now - start, 0);
}
