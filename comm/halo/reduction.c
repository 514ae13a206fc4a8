/* The host takes the terms link by link. A GPU takes them entry by entry, from a table. */
#include "comm/halo/reduction.h"

#include <math.h>
#include <string.h>

#include "base/groups.h"
#include "base/host_combine.h"
#include "base/radix.h"

enum { OPERATIONS = COMBINE_MAX + 1 };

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

static void list_terms(const memory *m, halo_side *side) {
    context *ctx = m->ctx;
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
        side->terms =
            (gpu_terms){(int64_t)targets, memory_upload(m, places, targets * sizeof *places),
                        memory_upload(m, starts, (targets + 1) * sizeof *starts),
                        memory_upload(m, s.by_entry, count * sizeof *s.by_entry)};
    }
    alloc_free(s.by_link);
    alloc_free(s.by_entry);
    alloc_free(starts);
    alloc_free(places);
}

/* Minus zero is the one number that leaves every sum as it is, a sum of minus zeros too. */
static double real_identity(combine_op op) {
    return op == COMBINE_SUM ? -0.0 : op == COMBINE_MIN ? INFINITY : -INFINITY;
}

#define WRITE_REAL_IDENTITY(type)           \
    for (size_t i = 0; i < e->numbers; i++) \
    ((type *)entry)[i] = (type)real_identity(op)

static void write_identity(const element *e, combine_op op, char *entry) {
    if (e->kind == NUMBER_FLOAT) {
        WRITE_REAL_IDENTITY(float);
    } else if (e->kind == NUMBER_DOUBLE) {
        WRITE_REAL_IDENTITY(double);
    } else if (e->kind == NUMBER_LONG_DOUBLE) {
        WRITE_REAL_IDENTITY(long double);
    } else if (op != COMBINE_SUM) {
        size_t bytes = e->bytes / e->numbers,
               top = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bytes - 1 : 0;
        memset(entry, op == COMBINE_MIN ? 0xff : 0, e->bytes);
        for (size_t i = 0; e->class == TYPE_SIGNED && i < e->numbers; i++)
            ((unsigned char *)entry)[i * bytes + top] ^= 0x80;
    }
}

static void prepare_clearing(halo_reduction *r) {
    const element *e = r->element;
    char *identities = NEW(r->memory.ctx, char, OPERATIONS * e->bytes);
    for (size_t op = 0; identities && op < OPERATIONS; op++)
        write_identity(e, (combine_op)op, identities + op * e->bytes);
    if (identities)
        r->identities = memory_upload(&r->memory, identities, OPERATIONS * e->bytes);
    r->zeros = memory_allocate_zeroed(&r->memory, r->most_cleared * sizeof *r->zeros);
    alloc_free(identities);
}

static bool is_far(const context *ctx, const halo_link *link) {
    return ctx->topology.node_of[link->rank] != ctx->topology.node_of[ctx->rank];
}

static uint64_t key_of(const context *ctx, const halo_link *link, size_t index) {
    return (uint64_t)ctx->topology.node_of[link->rank] << 32 | entry_at(&link->near, index);
}

static void make_resident(const memory *m, halo_side *side, size_t words) {
    side->resident_words =
        m->gpu ? memory_upload(m, side->words, words * sizeof *side->words) : side->words;
    for (halo_link *link = side->links; side->resident_words && link < side->links + side->count;
         link++)
        link->near.resident = side->resident_words + (link->near.listed - side->words);
    if (m->gpu && !m->ctx->failure.status)
        list_terms(m, side);
}

/* `keys` has a node and an entry for each partial sum, ascending. */
static void list_partial_sums(halo_reduction *r, const uint64_t *keys, size_t sums, size_t terms) {
    context *ctx = r->memory.ctx;
    const halo_side *owned = r->owned;
    r->into_partial = (halo_side){sums, owned->count, NEW(ctx, halo_link, owned->count),
                                  NEW(ctx, uint32_t, terms)};
    r->by_node =
        (halo_side){owned->entries, 0, NEW(ctx, halo_link, owned->count), NEW(ctx, uint32_t, sums)};
    r->runs = NEW(ctx, segment, owned->count);
    r->partial = memory_allocate(&r->memory, sums * r->element->bytes);
    if (ctx->failure.status)
        return;
    uint32_t *next = r->into_partial.words;
    for (int i = 0; i < owned->count; i++) {
        const halo_link *link = &owned->links[i];
        r->into_partial.links[i] =
            (halo_link){link->rank, is_far(ctx, link) ? link->count : 0, {0, next}};
        for (size_t k = 0; k < r->into_partial.links[i].count; k++)
            *next++ = (uint32_t)radix_lower_bound(keys, sums, key_of(ctx, link, k));
    }
    for (size_t sum = 0; sum < sums; sum++) {
        if (!sum || keys[sum] >> 32 != keys[sum - 1] >> 32)
            r->by_node.links[r->by_node.count++] = (halo_link){.near = {0, r->by_node.words + sum}};
        r->by_node.links[r->by_node.count - 1].count++;
        r->by_node.words[sum] = (uint32_t)keys[sum];
    }
    make_resident(&r->memory, &r->into_partial, terms);
    make_resident(&r->memory, &r->by_node, sums);
}

void reduction_open(halo_reduction *r, const memory *m, const element *e, halo_side *owned,
                    size_t most_cleared) {
    context *ctx = m->ctx;
    const halo_link *end = owned->links + owned->count;
    size_t terms = 0, sums = 0;
    *r = (halo_reduction){*m, e, owned};
    if (m->gpu)
        list_terms(m, owned);
    for (const halo_link *link = owned->links; link < end; link++)
        terms += is_far(ctx, link) ? link->count : 0;
    uint64_t *keys = terms ? NEW(ctx, uint64_t, 2 * terms) : NULL, *next = keys;
    for (const halo_link *link = owned->links; keys && link < end; link++)
        for (size_t i = 0; is_far(ctx, link) && i < link->count; i++)
            *next++ = key_of(ctx, link, i);
    if (keys && (sums = radix_sort_distinct(keys, keys + terms, terms)) > MAX_HALO_ENTRIES)
        context_fail(ctx, STATUS_USAGE,
                     "other nodes mirror more than 2^32 - 1 of rank %d's entries", ctx->rank);
    else if (keys)
        list_partial_sums(r, keys, sums, terms);
    alloc_free(keys);
    if ((r->most_cleared = GREATER(most_cleared, sums)))
        prepare_clearing(r);
}

void reduction_close(halo_reduction *r) {
    memory_free(&r->memory, r->identities);
    memory_free(&r->memory, r->zeros);
    memory_free(&r->memory, r->partial);
    map_free_side(&r->memory, &r->into_partial);
    map_free_side(&r->memory, &r->by_node);
    alloc_free(r->runs);
}

static void add_terms(const memory *m, char *to, const halo_side *side, const segment *terms,
                      int first, int end, combination how) {
    if (m->gpu)
        gpu_combine(m->gpu, to, &side->terms, terms, first, end, how);
    for (int i = first; !m->gpu && i < end; i++)
        if (terms[i].from)
            host_combine(&terms[i], how);
}

void reduction_add_near(const halo_reduction *r, char *owned, const segment *terms, int first,
                        int end, combination how) {
    add_terms(&r->memory, owned, r->owned, terms, first, end, how);
}

void reduction_clear(const halo_reduction *r, char *array, size_t entries, combine_op op) {
    size_t bytes = r->element->bytes;
    if (entries)
        memory_move(&r->memory,
                    &(segment){array, r->identities + op * bytes, r->zeros, entries * bytes}, 1,
                    bytes);
}

void reduction_add_far(const halo_reduction *r, char *owned, segment *terms, combination how) {
    const char *run = r->partial;
    if (!r->by_node.count)
        return;
    reduction_clear(r, r->partial, r->into_partial.entries, how.op);
    for (int i = 0; i < r->into_partial.count; i++) {
        terms[i].to = r->partial;
        terms[i].places = r->into_partial.links[i].near.resident;
    }
    add_terms(&r->memory, r->partial, &r->into_partial, terms, 0, r->into_partial.count, how);
    for (int node = 0; node < r->by_node.count; run += r->runs[node++].bytes) {
        const halo_link *link = &r->by_node.links[node];
        r->runs[node] =
            (segment){owned, run, NULL, link->count * r->element->bytes, NULL, link->near.resident};
    }
    add_terms(&r->memory, owned, &r->by_node, r->runs, 0, r->by_node.count, how);
}
