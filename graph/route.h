/* Sends the arcs of every edge to their sources' owners, grouped into cache-sized buckets. */
#pragma once

#include "comm/sparse.h"
#include "graph/edges.h"
#include "graph/ranges.h"

/* An arc is packed into a sort key: the low bits of its source, then its target. The bucket implies
 * the source's high bits. A record is that key in 4 or 8 bytes or, if weighted, in 8 bytes followed
 * by a double. */
typedef struct arc_layout {
    int source_bits, target_bits;
    size_t record_bytes;
} arc_layout;

/* What one sender gave this rank in one step. */
typedef struct arc_segment {
    const char *records;
    const uint32_t *ends; /* where each of this rank's buckets ends, in records */
} arc_segment;

typedef struct arc_buckets {
    arc_layout layout;
    bool one_way;
    ranges all;       /* the vertex range of each bucket, on all ranks */
    int first, count; /* this rank's buckets within `all` */
    arc_segment *segments;
    int segment_count;
    void **blocks; /* the memory that the segments point into */
    int block_count;
} arc_buckets;

/* Collective. Drops self-loops, and frees each chunk of edges as soon as its arcs are in
 * buckets. */
int route_arcs(context *ctx, edge_set *edges, const ranges *owners, arc_buckets *buckets);

void arc_buckets_free(arc_buckets *buckets);

static inline size_t segment_start(const arc_segment *segment, int bucket) {
    return bucket ? segment->ends[bucket - 1] : 0;
}
