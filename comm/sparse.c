/* An Alltoall of counts, then point-to-point messages: the calls that simulators also have. */
#include "comm/sparse.h"

#include <string.h>

#include "base/alloc.h"
#include "base/collective.h"
#include "base/error.h"

enum { TAG_SPARSE = 2, REQUESTS_IN_FLIGHT = 128 };

typedef struct transfer {
    const context *ctx;
    MPI_Request requests[REQUESTS_IN_FLIGHT];
    int pending;
} transfer;

static void finish(transfer *t) {
    wait_for(t->ctx, t->pending, t->requests);
    t->pending = 0;
}

/* Every rank passes through the same steps and pieces, so waiting between two cannot deadlock. */
static void exchange_piece(transfer *t, const char *send, size_t send_bytes, int to, char *receive,
                           size_t receive_bytes, int from, size_t done) {
    if (done < receive_bytes)
        CHECKED(MPI_Irecv(receive + done, (int)LESSER(receive_bytes - done, MAX_TRANSFER_BYTES),
                          MPI_BYTE, from, TAG_SPARSE, t->ctx->comm, &t->requests[t->pending++]));
    if (done < send_bytes)
        CHECKED(MPI_Isend(send + done, (int)LESSER(send_bytes - done, MAX_TRANSFER_BYTES), MPI_BYTE,
                          to, TAG_SPARSE, t->ctx->comm, &t->requests[t->pending++]));
    if (t->pending + 2 > REQUESTS_IN_FLIGHT)
        finish(t);
}

static void move_items(const context *ctx, const char *items, const int64_t *starts,
                       size_t item_bytes, const received *in) {
    transfer t = {.ctx = ctx};
    for (int step = 0; step < ctx->ranks; step++) {
        int to = (ctx->rank + step) % ctx->ranks,
            from = (ctx->rank + ctx->ranks - step) % ctx->ranks;
        const char *send = items + (size_t)starts[to] * item_bytes;
        char *receive = (char *)in->items + (size_t)in->starts[from] * item_bytes;
        size_t send_bytes = (size_t)(starts[to + 1] - starts[to]) * item_bytes;
        size_t receive_bytes = (size_t)(in->starts[from + 1] - in->starts[from]) * item_bytes;
        if (step == 0) {
            if (send_bytes)
                memcpy(receive, send, send_bytes);
            continue;
        }
        for (size_t done = 0; done < GREATER(send_bytes, receive_bytes); done += MAX_TRANSFER_BYTES)
            exchange_piece(&t, send, send_bytes, to, receive, receive_bytes, from, done);
    }
    finish(&t);
}

int sparse_exchange(context *ctx, const void *items, const int64_t *starts, size_t item_bytes,
                    received *in) {
    int64_t *counts = NEW(ctx, int64_t, ctx->ranks);
    *in = (received){NULL, NEW(ctx, int64_t, ctx->ranks + 1)};
    if (!agree(ctx)) {
        for (int rank = 0; rank < ctx->ranks; rank++)
            counts[rank] = starts[rank + 1] - starts[rank];
        all_to_all(ctx, counts, sizeof *counts, in->starts + 1);
        for (int rank = 0; rank < ctx->ranks; rank++)
            in->starts[rank + 1] += in->starts[rank];
        in->items = alloc_array(ctx, (size_t)in->starts[ctx->ranks], item_bytes);
        if (!agree(ctx))
            move_items(ctx, items, starts, item_bytes, in);
    }
    alloc_free(counts);
    return ctx->status;
}

int sparse_route(context *ctx, const void *items, const int *destinations, int64_t count,
                 size_t item_bytes, received *in, int64_t *places) {
    /* Counts go two places up, so that filling leaves each start in its own place. */
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 2);
    char *grouped = alloc_array(ctx, (size_t)count, item_bytes);
    if (!ctx->status) {
        for (int64_t i = 0; i < count; i++)
            starts[destinations[i] + 2]++;
        for (int rank = 0; rank < ctx->ranks; rank++)
            starts[rank + 2] += starts[rank + 1];
        for (int64_t i = 0; i < count; i++) {
            int64_t place = starts[destinations[i] + 1]++;
            memcpy(grouped + (size_t)place * item_bytes,
                   (const char *)items + (size_t)i * item_bytes, item_bytes);
            if (places)
                places[i] = place;
        }
    }
    sparse_exchange(ctx, grouped, starts, item_bytes, in);
    alloc_free(grouped);
    alloc_free(starts);
    return ctx->status;
}

int sparse_gather(context *ctx, const void *items, int64_t count, size_t item_bytes, received *in) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    for (int rank = 1; starts && rank <= ctx->ranks; rank++)
        starts[rank] = count;
    sparse_exchange(ctx, items, starts, item_bytes, in);
    alloc_free(starts);
    return ctx->status;
}

void received_free(received *in) {
    alloc_free(in->items);
    alloc_free(in->starts);
    *in = (received){0};
}
