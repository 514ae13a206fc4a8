/* The steps that every method shares. */
#include "comm/halo/transfer.h"

#include "base/host_transfer.h"

static void count_bytes(transfer *t, const segment *segments, int count) {
    for (int i = 0; i < count; i++)
        t->copied_bytes += (int64_t)segments[i].bytes;
}

void transfer_move(transfer *t, const segment *segments, int count) {
    count_bytes(t, segments, count);
    memory_move(&t->shape->memory, segments, count, t->shape->element.bytes);
}

void transfer_copy_on_host(transfer *t, const segment *s, bool bypasses_cache) {
    count_bytes(t, s, 1);
    if (bypasses_cache)
        host_stream(s, t->shape->element.bytes);
    else
        host_move(s, 1, t->shape->element.bytes);
}

void transfer_deliver(transfer *t, int first, int end) {
    const halo_shape *shape = t->shape;
    if (!t->reduces) {
        transfer_move(t, t->arrivals + first, end - first);
        return;
    }
    count_bytes(t, t->arrivals + first, end - first);
    reduction_add_near(&shape->reduction, t->to, t->arrivals, first, end, t->how);
}

void transfer_deliver_far(transfer *t) {
    if (!t->reduces)
        return;
    count_bytes(t, t->far_terms, t->in->count);
    reduction_add_far(&t->shape->reduction, t->to, t->far_terms, t->how);
}

void transfer_deliver_all(transfer *t) {
    transfer_deliver(t, 0, t->in->count);
    transfer_deliver_far(t);
}

void transfer_free_array(halo_shape *shape, halo_array *array) {
    if (array->method)
        array->method->unshare(shape, array);
    else
        memory_free(&shape->memory, array->values);
}
