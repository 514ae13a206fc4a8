/* A table gives the range in which each aligned block of numbers starts, and a short scan goes on
 * from there. */
#include "graph/ranges.h"

#include "base/random.h"
#include "comm/context.h"

bool ranges_open(context *ctx, ranges *r, int count) {
    *r = (ranges){.count = count, .starts = NEW(ctx, uint64_t, count + 1)};
    return r->starts != NULL;
}

bool ranges_index(context *ctx, ranges *r, int shift) {
    uint64_t end = r->starts[r->count];
    if (shift < 0)
        shift = bits_below(end / (1024 + 8 * (uint64_t)r->count));
    r->shift = shift;
    r->first = NEW(ctx, int32_t, (end >> shift) + 1);
    int range = 0;
    for (uint64_t block = 0; r->first && block << shift < end; block++) {
        while (block << shift >= r->starts[range + 1])
            range++;
        r->first[block] = range;
    }
    return r->first != NULL;
}

void ranges_free(ranges *r) {
    alloc_free(r->starts);
    alloc_free(r->first);
    *r = (ranges){0};
}
