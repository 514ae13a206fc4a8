/* Test data that the host and the GPU can both write and check. */
#pragma once

#include <stddef.h>

#include "base/random.h"

/* The bytes that a run of equal items should hold. Item i has the id first_id + i, or ids[i]. With
 * `places`, only those items are meant, and the others are left alone. */
typedef struct payload {
    uint64_t key, round, first_id;
    const uint64_t *ids;
    size_t items, item_bytes;
    const uint32_t *places;
} payload;

/* The low bit of every byte flips from one round to the next, so stale data never passes. */
HOST_AND_DEVICE static inline uint64_t payload_round_mask(uint64_t round) {
    const uint64_t low_bits = 0x0101010101010101ULL;
    return (random_at(0, round) & ~low_bits) | (round & 1) * low_bits;
}

HOST_AND_DEVICE static inline size_t payload_item(const payload *p, size_t index) {
    return p->places ? p->places[index] : index;
}

HOST_AND_DEVICE static inline uint64_t payload_item_seed(const payload *p, size_t item) {
    return random_at(p->key, p->ids ? p->ids[item] : p->first_id + item);
}

/* An item is these words, little end first, cut to its length. */
HOST_AND_DEVICE static inline uint64_t payload_word(uint64_t seed, uint64_t round_mask,
                                                    size_t word) {
    return (seed + word * GOLDEN_RATIO_64) ^ round_mask;
}
