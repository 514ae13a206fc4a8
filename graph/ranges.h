/* Finds which of many consecutive ranges holds a number, in constant time. */
#pragma once

#include "comm/context.h"

typedef struct ranges {
    int count;
    uint64_t *starts; /* count + 1 entries, ascending; a range may be empty */
    int shift;
    int32_t *first; /* for each block of 2^shift numbers, the range that holds its first number */
} ranges;

/* Local. Allocates `starts` for the caller to fill; ranges_index then makes it searchable. */
bool ranges_open(context *ctx, ranges *r, int count);

/* Local. A negative `shift` asks for one that suits the number of ranges. */
bool ranges_index(context *ctx, ranges *r, int shift);

void ranges_free(ranges *r);

static inline int ranges_find(const ranges *r, uint64_t number) {
    int range = r->first[number >> r->shift];
    while (UNLIKELY(number >= r->starts[range + 1]))
        range++;
    return range;
}

static inline int64_t ranges_size(const ranges *r, int range) {
    return (int64_t)(r->starts[range + 1] - r->starts[range]);
}
