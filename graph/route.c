/* One counting sort of a batch of edges both partitions its arcs among the ranks and does the
 * first pass of sorting them. */
#include "graph/route.h"

#include <string.h>

#include "base/random.h"
#include "base/threads.h"
#include "comm/collective.h"

enum {
    BATCH_EDGES = 1 << 19,
    BUCKET_ARCS = 1 << 15,
    USUAL_BUCKET_BITS = 12, /* writing to more buckets at once slows the scatter down */
    MOST_BUCKET_BITS = 14   /* allowed only if that shrinks a record from 8 bytes to 4 */
};

typedef struct batch {
    edge_chunk **chunks;
    int chunk_count;
    size_t edges;
    char *records;
    uint32_t *ends; /* for every bucket */
} batch;

static arc_layout choose_layout(int64_t vertices, int64_t arcs, bool weighted) {
    int target_bits = GREATER(1, bits_below((uint64_t)vertices));
    int bucket_bits = LESSER(bits_below((uint64_t)arcs / BUCKET_ARCS), USUAL_BUCKET_BITS);
    int for_narrow_keys = 2 * target_bits - 32;
    if (!weighted && for_narrow_keys <= MOST_BUCKET_BITS &&
        (int64_t)1 << GREATER(for_narrow_keys, 0) <= arcs / 1024)
        bucket_bits = GREATER(bucket_bits, for_narrow_keys);
    int source_bits = LESSER(GREATER(target_bits - bucket_bits, 0), 63 - target_bits);
    return (arc_layout){source_bits, target_bits,
                        weighted                          ? 16
                        : source_bits + target_bits <= 32 ? 4
                                                          : 8};
}

/* Buckets are aligned blocks of vertices, cut where an owner's range ends. */
static void cut_buckets(context *ctx, const ranges *owners, arc_buckets *buckets,
                        int64_t *rank_firsts) {
    int shift = buckets->layout.source_bits, count = 0;
    uint64_t vertices = owners->starts[owners->count];
    if (!ranges_open(ctx, &buckets->all, (int)(vertices >> shift) + 1 + ctx->ranks) || !rank_firsts)
        return;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        rank_firsts[rank] = count;
        for (uint64_t v = owners->starts[rank]; v < owners->starts[rank + 1];
             v = ((v >> shift) + 1) << shift)
            buckets->all.starts[count++] = v;
    }
    rank_firsts[ctx->ranks] = buckets->all.count = count;
    buckets->all.starts[count] = vertices;
    buckets->first = (int)rank_firsts[ctx->rank];
    buckets->count = (int)rank_firsts[ctx->rank + 1] - buckets->first;
    ranges_index(ctx, &buckets->all, shift);
}

/* If one rank has all the buckets, no block is cut, so a shift replaces the search. */
SPECIALISED size_t bucket_of(const ranges *all, uint64_t vertex, bool uncut) {
    return uncut ? vertex >> all->shift : (size_t)ranges_find(all, vertex);
}

SPECIALISED void place_arc(char *place, arc_layout layout, size_t width, uint64_t source,
                           uint64_t target, double weight) {
    uint64_t key =
        (source & (((uint64_t)1 << layout.source_bits) - 1)) << layout.target_bits | target;
    if (width == sizeof(uint32_t))
        *(uint32_t *)place = (uint32_t)key;
    else
        *(uint64_t *)place = key;
    if (width > sizeof key)
        *(double *)(place + sizeof key) = weight;
    /* The hardware prefetcher follows only a few streams, and each bucket is one. */
    __builtin_prefetch(place + CACHE_LINE_BYTES, 1);
}

/* With a `width` of 0 it only counts each bucket's arcs. */
SPECIALISED void scatter_chunk(const arc_buckets *buckets, const edge_chunk *chunk, batch *b,
                               size_t width, bool wide, bool uncut, bool one_way) {
    const ranges all = buckets->all;
    const arc_layout layout = buckets->layout;
    const edge_chunk edges = *chunk;
    uint32_t *cursors = b->ends;
    char *records = b->records;
    for (size_t i = 0; i < edges.count; i++) {
        uint64_t u = chunk_end(edges.ends, 2 * i, wide), v = chunk_end(edges.ends, 2 * i + 1, wide);
        if (UNLIKELY(u == v))
            continue;
        size_t forward = cursors[bucket_of(&all, u, uncut)]++;
        size_t backward = one_way ? 0 : cursors[bucket_of(&all, v, uncut)]++;
        if (width) {
            double weight = width > sizeof(uint64_t) && edges.weights ? edges.weights[i] : 1;
            place_arc(records + forward * width, layout, width, u, v, weight);
            if (!one_way)
                place_arc(records + backward * width, layout, width, v, u, weight);
        }
    }
}

SPECIALISED void scatter_batch(const arc_buckets *buckets, batch *b, size_t width) {
    for (int i = 0; i < b->chunk_count; i++) {
        if (b->chunks[i]->wide || buckets->one_way)
            scatter_chunk(buckets, b->chunks[i], b, width, b->chunks[i]->wide, false,
                          buckets->one_way);
        else if (buckets->count == buckets->all.count)
            scatter_chunk(buckets, b->chunks[i], b, width, false, true, false);
        else
            scatter_chunk(buckets, b->chunks[i], b, width, false, false, false);
    }
}

CPU_TUNED static void sort_batch(context *ctx, const arc_buckets *buckets, batch *b) {
    size_t width = buckets->layout.record_bytes, count = (size_t)buckets->all.count;
    if (!context_grow(ctx, &b->records, (buckets->one_way ? 1 : 2) * b->edges * width) ||
        !context_grow(ctx, &b->ends, count * sizeof *b->ends))
        return;
    memset(b->ends, 0, count * sizeof *b->ends);
    scatter_batch(buckets, b, 0);
    uint32_t start = 0;
    for (size_t bucket = 0; bucket < count; bucket++) {
        uint32_t arcs = b->ends[bucket];
        b->ends[bucket] = start;
        start += arcs;
    }
    if (width == 4)
        scatter_batch(buckets, b, 4);
    else if (width == 8)
        scatter_batch(buckets, b, 8);
    else
        scatter_batch(buckets, b, 16);
    for (int i = 0; i < b->chunk_count; i++)
        edge_chunk_free(&b->chunks[i]);
}

static bool make_room(context *ctx, arc_buckets *buckets, int segments) {
    return context_grow(ctx, &buckets->segments,
                        (size_t)(buckets->segment_count + segments) * sizeof(arc_segment)) &&
           context_grow(ctx, &buckets->blocks, (size_t)(buckets->block_count + 2) * sizeof(void *));
}

static void keep_batch(context *ctx, arc_buckets *buckets, batch *b) {
    if (!make_room(ctx, buckets, 1))
        return;
    buckets->segments[buckets->segment_count++] = (arc_segment){b->records, b->ends};
    buckets->blocks[buckets->block_count++] = b->records;
    buckets->blocks[buckets->block_count++] = b->ends;
    b->records = NULL;
    b->ends = NULL;
}

/* Prepares a batch for sending: each destination's bucket ends become relative to its own first
 * record. A rank that gets no arcs gets no ends either, so a graph with good locality sends nothing
 * to distant ranks. */
static void address_batch(context *ctx, batch *b, const int64_t *rank_firsts,
                          int64_t *record_starts, int64_t *end_starts) {
    for (int rank = 0; rank < ctx->ranks; rank++) {
        int64_t first = rank_firsts[rank], count = rank_firsts[rank + 1] - first;
        record_starts[rank + 1] = count ? b->ends[first + count - 1] : record_starts[rank];
        if (record_starts[rank + 1] == record_starts[rank])
            count = 0;
        for (int64_t i = 0; i < count; i++)
            b->ends[end_starts[rank] + i] = b->ends[first + i] - (uint32_t)record_starts[rank];
        end_starts[rank + 1] = end_starts[rank] + count;
    }
}

/* A NULL batch sends nothing, and only receives. */
static void send_batch(context *ctx, arc_buckets *buckets, batch *b, const int64_t *rank_firsts) {
    int64_t *record_starts = NEW(ctx, int64_t, ctx->ranks + 1),
            *end_starts = NEW(ctx, int64_t, ctx->ranks + 1);
    size_t width = buckets->layout.record_bytes;
    received records = {0}, ends = {0};
    if (make_room(ctx, buckets, ctx->ranks) && b && !ctx->failure.status)
        address_batch(ctx, b, rank_firsts, record_starts, end_starts);
    if (!sparse_exchange(ctx, b ? b->records : "", record_starts, width, &records) &&
        !sparse_exchange(ctx, b ? (void *)b->ends : "", end_starts, sizeof(uint32_t), &ends)) {
        for (int rank = 0; rank < ctx->ranks; rank++)
            if (ends.starts[rank + 1] > ends.starts[rank])
                buckets->segments[buckets->segment_count++] =
                    (arc_segment){(char *)records.items + (size_t)records.starts[rank] * width,
                                  (uint32_t *)ends.items + ends.starts[rank]};
        buckets->blocks[buckets->block_count++] = records.items;
        buckets->blocks[buckets->block_count++] = ends.items;
        records.items = ends.items = NULL;
    }
    sparse_free(&records);
    sparse_free(&ends);
    alloc_free(record_starts);
    alloc_free(end_starts);
}

/* Gives a batch to as many lanes as there are chunks left for. Returns how many. */
static int take_batches(context *ctx, edge_set *edges, int *next_chunk, batch *batches) {
    size_t limit = LESSER((size_t)BATCH_EDGES, (size_t)(edges->count / ctx->resources.threads + 1));
    int taken = 0;
    for (; taken < ctx->resources.threads && *next_chunk < edges->chunk_count; taken++) {
        batch *b = &batches[taken];
        b->chunks = edges->chunks + *next_chunk;
        b->chunk_count = 0;
        b->edges = 0;
        do {
            b->edges += b->chunks[b->chunk_count++]->count;
        } while (++*next_chunk < edges->chunk_count &&
                 b->edges + edges->chunks[*next_chunk]->count <= limit);
    }
    return taken;
}

int route_arcs(context *ctx, edge_set *edges, const ranges *owners, arc_buckets *buckets) {
    *buckets =
        (arc_buckets){.layout = choose_layout(
                          edges->vertices, 2 * collective_sum(ctx, edges->count), edges->weighted),
                      .one_way = edges->one_way};
    int64_t *rank_firsts = NEW(ctx, int64_t, ctx->ranks + 1);
    batch *batches = NEW(ctx, batch, ctx->resources.threads);
    cut_buckets(ctx, owners, buckets, rank_firsts);

    for (int next_chunk = 0; !collective_agree(ctx);) {
        int taken = take_batches(ctx, edges, &next_chunk, batches);
        int most_taken = (int)collective_max(ctx, taken);
        if (!most_taken)
            break;
        PARALLEL_LANES
        for (int lane = 0; lane < taken; lane++)
            sort_batch(ctx, buckets, &batches[lane]);
        for (int lane = 0; lane < most_taken; lane++) {
            if (ctx->ranks == 1)
                keep_batch(ctx, buckets, &batches[lane]);
            else
                send_batch(ctx, buckets, lane < taken ? &batches[lane] : NULL, rank_firsts);
        }
    }
    for (int lane = 0; batches && lane < ctx->resources.threads; lane++) {
        alloc_free(batches[lane].records);
        alloc_free(batches[lane].ends);
    }
    alloc_free(batches);
    alloc_free(rank_firsts);
    return ctx->failure.status;
}

void arc_buckets_free(arc_buckets *buckets) {
    for (int i = 0; i < buckets->block_count; i++)
        alloc_free(buckets->blocks[i]);
    alloc_free(buckets->blocks);
    alloc_free(buckets->segments);
    ranges_free(&buckets->all);
    *buckets = (arc_buckets){0};
}
