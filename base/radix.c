/* Each pass moves the records by one digit and counts the next digit on the way. */
#include "base/radix.h"

#include <stdbool.h>

#include "base/compiler.h"

enum { MAX_DIGIT_BITS = 12, INSERTION_LIMIT = 48, SMALL_COUNT = 4096, SMALL_DIGIT_BITS = 8 };

SPECIALISED void insertion_sort(char *records, size_t count, size_t width) {
    for (size_t i = 1; i < count; i++) {
        char held[16];
        memcpy(held, records + i * width, width);
        size_t j = i;
        for (; j > 0 && record_key(records + (j - 1) * width, width) > record_key(held, width); j--)
            memcpy(records + j * width, records + (j - 1) * width, width);
        memcpy(records + j * width, held, width);
    }
}

SPECIALISED void move_by_digit(const char *restrict from, char *restrict to, size_t count,
                               size_t width, int shift, int digit_bits, size_t *restrict places,
                               size_t *restrict next_counts, bool count_next) {
    uint64_t mask = ((uint64_t)1 << digit_bits) - 1;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t digits = record_key(from + i * width, width) >> shift;
        memcpy(to + places[digits & mask]++ * width, from + i * width, width);
        if (count_next)
            next_counts[digits >> digit_bits & mask]++;
    }
}

SPECIALISED void *sort_records(char *from, char *to, size_t count, size_t width, int key_bits) {
    if (count <= INSERTION_LIMIT || !key_bits) {
        insertion_sort(from, count, width);
        return from;
    }
    int widest = count < SMALL_COUNT ? SMALL_DIGIT_BITS : MAX_DIGIT_BITS;
    int passes = (key_bits + widest - 1) / widest, digit_bits = (key_bits + passes - 1) / passes;
    size_t digits = (size_t)1 << digit_bits;
    size_t counts[1 << MAX_DIGIT_BITS], places[1 << MAX_DIGIT_BITS];
    memset(counts, 0, digits * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[record_key(from + i * width, width) & (digits - 1)]++;

    for (int pass = 0; pass < passes; pass++) {
        for (size_t digit = 0, place = 0; digit < digits; digit++) {
            places[digit] = place;
            place += counts[digit];
            counts[digit] = 0;
        }
        if (pass + 1 < passes)
            move_by_digit(from, to, count, width, pass * digit_bits, digit_bits, places, counts,
                          true);
        else
            move_by_digit(from, to, count, width, pass * digit_bits, digit_bits, places, counts,
                          false);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

CPU_TUNED void *radix_sort(void *records, void *scratch, size_t count, size_t record_bytes,
                           int key_bits) {
    if (record_bytes == 4)
        return sort_records(records, scratch, count, 4, key_bits);
    if (record_bytes == 8)
        return sort_records(records, scratch, count, 8, key_bits);
    return sort_records(records, scratch, count, 16, key_bits);
}

size_t radix_sort_distinct(uint64_t *ids, uint64_t *scratch, size_t count) {
    uint64_t used_bits = 1;
    for (size_t i = 0; i < count; i++)
        used_bits |= ids[i];
    const uint64_t *sorted =
        radix_sort(ids, scratch, count, sizeof *ids, 64 - __builtin_clzll(used_bits));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || sorted[i] != ids[kept - 1])
            ids[kept++] = sorted[i];
    return kept;
}

size_t radix_lower_bound(const uint64_t *sorted, size_t count, uint64_t wanted) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
