/* Least-significant-digit radix sort of fixed-width records that begin with their key. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A record of 4 bytes is a 32-bit key; one of 8 or 16 begins with a 64-bit key. */
static inline uint64_t record_key(const void *record, size_t record_bytes) {
    if (record_bytes == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, record, sizeof narrow);
        return narrow;
    }
    uint64_t key;
    memcpy(&key, record, sizeof key);
    return key;
}

/* Sorts by keys below 2^key_bits. `scratch` is as large as `records`. Returns whichever of the two
 * holds the result. */
void *radix_sort(void *records, void *scratch, size_t count, size_t record_bytes, int key_bits);

/* Sorts and drops repeats, leaving the result in `ids`. Returns how many remain. */
size_t radix_sort_distinct(uint64_t *ids, uint64_t *scratch, size_t count);

/* The first position in an ascending array whose value is at least `wanted`. */
size_t radix_lower_bound(const uint64_t *sorted, size_t count, uint64_t wanted);
