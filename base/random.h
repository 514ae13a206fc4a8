/* Counter-based random numbers: a value depends only on a key and an index, so every rank and
 * thread gets the same one. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ULL

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
HOST_AND_DEVICE static inline uint64_t random_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return x ^ x >> 31;
}

/* The value at `index` of the stream `key`. It also serves as the key of a further stream. */
HOST_AND_DEVICE static inline uint64_t random_at(uint64_t key, uint64_t index) {
    return random_mix(key + (index + 1) * GOLDEN_RATIO_64);
}

/* A hash that changes sign when the arc is reversed, so a set of arcs sums to 0 if each has its
 * reverse in the set. */
static inline uint64_t random_of_arc(uint64_t u, uint64_t v) {
    return random_at(random_mix(u), v) - random_at(random_mix(v), u);
}

/* In (0, 1]. */
static inline double random_unit(uint64_t bits) {
    return (double)(int64_t)((bits >> 11) + 1) * 0x1p-53;
}

/* The number of bits that can hold every value below `bound`. */
static inline int bits_below(uint64_t bound) {
    return bound <= 1 ? 0 : 64 - __builtin_clzll(bound - 1);
}

/* A keyed one-to-one map of 0..size-1 onto itself, which needs no table. */
typedef struct permutation {
    uint64_t size, mask, keys[4];
    int fold;
} permutation;

static inline permutation permutation_of(uint64_t size, uint64_t key) {
    int bits = bits_below(size);
    permutation p = {size, bits ? ~0ULL >> (64 - bits) : 0, {0}, bits / 2 + 1};
    for (uint64_t i = 0; i < COUNT_OF(p.keys); i++)
        p.keys[i] = random_at(key, i);
    return p;
}

/* Each step is a bijection on 0..mask. A result outside 0..size-1 is mapped again until it falls
 * inside (cycle walking). */
static inline uint64_t permutation_apply(const permutation *p, uint64_t x) {
    do {
        for (unsigned i = 0; i < COUNT_OF(p->keys); i++) {
            x = (x * (p->keys[i] | 1) + (p->keys[i] >> 32)) & p->mask;
            x ^= x >> p->fold;
        }
    } while (x >= p->size);
    return x;
}

static inline uint64_t random_hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = random_mix(hash + (unsigned char)*text);
    return hash;
}
