/* The steps that every method shares. */
#include "comm/halo/transfer.h"

#include "base/groups.h"
#include "base/host_combine.h"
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
    if (shape->memory.gpu)
        gpu_combine(shape->memory.gpu, t->to, &shape->terms, t->arrivals, first, end, t->how);
    for (int i = first; !shape->memory.gpu && i < end; i++)
        host_combine(&t->arrivals[i], t->how);
}

typedef struct term_sorting {
    const halo_side *side;
    struct gpu_term *by_link, *by_entry;
} term_sorting;

static int64_t entry_of_term(void *data, int64_t index) {
    const term_sorting *s = data;
    struct gpu_term term = s->by_link[index];
    return (int64_t)entry_at(&s->side->links[term.segment].near, term.position);
}

static void place_term(void *data, int64_t index, int64_t position) {
    const term_sorting *s = data;
    s->by_entry[position] = s->by_link[index];
}

void transfer_list_terms(halo_shape *shape) {
    context *ctx = shape->ctx;
    const memory *m = &shape->memory;
    const halo_side *side = &shape->map.owned;
    size_t count = 0, targets = 0;
    for (int link = 0; link < side->count; link++)
        count += side->links[link].count;
    term_sorting s = {side, NEW(ctx, struct gpu_term, count), NEW(ctx, struct gpu_term, count)};
    int64_t *starts = NEW(ctx, int64_t, side->entries + 2);
    uint32_t *places = map_used_entries(ctx, side, &targets);
    if (!ctx->failure.status) {
        struct gpu_term *next = s.by_link;
        for (int link = 0; link < side->count; link++)
            for (size_t i = 0; i < side->links[link].count; i++)
                *next++ = (struct gpu_term){(uint32_t)link, (uint32_t)i};
        group_by_key(&s, (int64_t)count, entry_of_term, place_term, (int64_t)side->entries, starts);
        /* Entries without ghosts have no terms, so dropping them leaves no gaps. */
        for (size_t target = 0; target < targets; target++)
            starts[target] = starts[places[target]];
        starts[targets] = (int64_t)count;
        shape->terms =
            (gpu_terms){(int64_t)targets, memory_upload(m, places, targets * sizeof *places),
                        memory_upload(m, starts, (targets + 1) * sizeof *starts),
                        memory_upload(m, s.by_entry, count * sizeof *s.by_entry)};
    }
    alloc_free(s.by_link);
    alloc_free(s.by_entry);
    alloc_free(starts);
    alloc_free(places);
}

void transfer_free_terms(halo_shape *shape) {
    memory_free(&shape->memory, (void *)shape->terms.places);
    memory_free(&shape->memory, (void *)shape->terms.starts);
    memory_free(&shape->memory, (void *)shape->terms.terms);
}
