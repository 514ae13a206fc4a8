/* A set of ids that, once sealed, tells each member's position in ascending order. It is a bitmap
 * where the ids are dense enough, and hash tables where they are not. None of it is collective. */
#pragma once

#include "base/random.h"
#include "comm/context.h"

typedef struct id_table {
    _Alignas(CACHE_LINE_BYTES) uint64_t *slots; /* an id plus 1, or 0 if empty */
    size_t mask, count;
} id_table;

typedef struct id_set {
    context *ctx;
    size_t count; /* once sealed */

    uint64_t *bits;
    uint32_t *before; /* for each word of `bits`, the members in all earlier words */
    size_t words;

    int lanes;
    id_table *tables;    /* one for each lane */
    uint64_t *sorted;    /* once sealed */
    uint32_t *positions; /* a hash table of positions in `sorted`, plus 1 */
    size_t position_mask;
} id_set;

/* Whether a bitmap of ids below `bound` is small enough, given that ids will be added `references`
 * times, repeats included. */
static inline bool id_set_suits_bitmap(uint64_t bound, int64_t references) {
    return bound <= (uint64_t)1 << 32 && bound <= 16 * (uint64_t)references + (1 << 20);
}

/* These note a failure in the context. A `bitmap_bound` of 0 chooses hash tables. */
bool id_set_open(context *ctx, id_set *set, uint64_t bitmap_bound);
bool id_set_seal(id_set *set);
void id_set_add_hashed(id_set *set, int lane, uint64_t id);

/* Takes first..end-1 out of a bitmap, before it is sealed. */
void id_set_remove_range(id_set *set, uint64_t first, uint64_t end);

/* Writes the members in ascending order. */
void id_set_list(const id_set *set, uint64_t *ids);
void id_set_free(id_set *set);

/* Lanes share the bitmap. Most ids are already there, so the atomic write is rare. */
static inline void id_bitmap_add(uint64_t *bits, uint64_t id) {
    uint64_t bit = (uint64_t)1 << (id & 63);
    if (!(__atomic_load_n(&bits[id >> 6], __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(&bits[id >> 6], bit, __ATOMIC_RELAXED);
}

/* For any id below the bound: the number of members below it. */
SPECIALISED uint32_t id_bitmap_position(const id_set *set, uint64_t id) {
    uint64_t below = set->bits[id >> 6] & (((uint64_t)1 << (id & 63)) - 1);
    return set->before[id >> 6] + (uint32_t)__builtin_popcountll(below);
}

/* For members only. */
static inline uint32_t id_hashed_position(const id_set *set, uint64_t id) {
    size_t slot = random_mix(id) & set->position_mask;
    while (set->sorted[set->positions[slot] - 1] != id)
        slot = (slot + 1) & set->position_mask;
    return set->positions[slot] - 1;
}
