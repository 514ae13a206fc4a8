/* A stable counting sort, for grouping items by a small key. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

/* Puts items 0 to count - 1 into groups 0 to keys - 1, keeping their order within each. `key_of`
 * is asked twice for each item, and `place` is told once where it goes. Afterwards group k has the
 * positions from starts[k] up to starts[k + 1].
 *
 * `starts` has room for keys + 2 zeros. Group k is counted in starts[k + 2], so that summing leaves
 * its start in starts[k + 1]. Placing its items moves that on to the start of the next group, which
 * is where it belongs, so no second array is needed. */
SPECIALISED void group_by_key(void *data, int64_t count,
                              int64_t (*key_of)(void *data, int64_t item),
                              void (*place)(void *data, int64_t item, int64_t position),
                              int64_t keys, int64_t *starts) {
    for (int64_t item = 0; item < count; item++)
        starts[key_of(data, item) + 2]++;
    for (int64_t key = 0; key < keys; key++)
        starts[key + 2] += starts[key + 1];
    for (int64_t item = 0; item < count; item++)
        place(data, item, starts[key_of(data, item) + 1]++);
}

/* The same for keys in an array. `members` gets the items, group after group. */
void group_members(const int *key_of, int64_t count, int64_t keys, int64_t *starts,
                   uint32_t *members);
