/* An Alltoall of counts, then point-to-point messages. The simulators support both. */
#include "comm/sparse.h"

#include <string.h>

#include "base/groups.h"
#include "comm/collective.h"

enum { TAG_SPARSE = 2, REQUESTS_IN_FLIGHT = 128 };

typedef struct transfer {
    context *ctx;
    MPI_Request requests[REQUESTS_IN_FLIGHT];
    int pending;
} transfer;

static void finish(transfer *t) {
    wait_requests(t->ctx, t->pending, t->requests);
    t->pending = 0;
}

/* Every rank goes through the steps and pieces in the same order, so waiting between two of them
 * cannot deadlock. */
static void exchange_piece(transfer *t, const char *send, size_t send_bytes, int to, char *receive,
                           size_t receive_bytes, int from, size_t done) {
    if (done < receive_bytes)
        CHECKED(t->ctx,
                MPI_Irecv(receive + done, (int)LESSER(receive_bytes - done, MAX_TRANSFER_BYTES),
                          MPI_BYTE, from, TAG_SPARSE, t->ctx->comm, &t->requests[t->pending++]));
    if (done < send_bytes)
        CHECKED(t->ctx,
                MPI_Isend(send + done, (int)LESSER(send_bytes - done, MAX_TRANSFER_BYTES), MPI_BYTE,
                          to, TAG_SPARSE, t->ctx->comm, &t->requests[t->pending++]));
    if (t->pending + 2 > REQUESTS_IN_FLIGHT)
        finish(t);
}

static void move_items(context *ctx, const char *items, const int64_t *starts, size_t item_bytes,
                       const received *in) {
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
    if (!collective_agree(ctx)) {
        for (int rank = 0; rank < ctx->ranks; rank++)
            counts[rank] = starts[rank + 1] - starts[rank];
        collective_all_to_all(ctx, counts, sizeof *counts, in->starts + 1);
        for (int rank = 0; rank < ctx->ranks; rank++)
            in->starts[rank + 1] += in->starts[rank];
        in->items = context_allocate(ctx, (size_t)in->starts[ctx->ranks], item_bytes);
        if (!collective_agree(ctx))
            move_items(ctx, items, starts, item_bytes, in);
    }
    alloc_free(counts);
    return ctx->failure.status;
}

typedef struct routing {
    const char *items;
    const int *destinations;
    size_t item_bytes;
    char *grouped;
    int64_t *places;
} routing;

static int64_t destination_of(void *data, int64_t item) {
    return ((routing *)data)->destinations[item];
}

static void place_item(void *data, int64_t item, int64_t position) {
    const routing *r = data;
    memcpy(r->grouped + (size_t)position * r->item_bytes, r->items + (size_t)item * r->item_bytes,
           r->item_bytes);
    if (r->places)
        r->places[item] = position;
}

int sparse_route(context *ctx, const void *items, const int *destinations, int64_t count,
                 size_t item_bytes, received *in, int64_t *places) {

    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 2);
    char *grouped = context_allocate(ctx, (size_t)count, item_bytes);
    if (!ctx->failure.status)
        group_by_key(&(routing){items, destinations, item_bytes, grouped, places}, count,
                     destination_of, place_item, ctx->ranks, starts);
    sparse_exchange(ctx, grouped, starts, item_bytes, in);
    alloc_free(grouped);
    alloc_free(starts);
    return ctx->failure.status;
}

int sparse_gather(context *ctx, const void *items, int64_t count, size_t item_bytes, received *in) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    for (int rank = 1; starts && rank <= ctx->ranks; rank++)
        starts[rank] = count;
    sparse_exchange(ctx, items, starts, item_bytes, in);
    alloc_free(starts);
    return ctx->failure.status;
}

void sparse_free(received *in) {
    alloc_free(in->items);
    alloc_free(in->starts);
    *in = (received){0};
}
