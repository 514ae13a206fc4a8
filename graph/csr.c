/* Sorts each bucket of arcs in cache, merges repeats, and writes the rows with local columns. */
#include <string.h>

#include "base/radix.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "graph/ghosts.h"
#include "graph/id_set.h"
#include "graph/partition.h"
#include "graph/room.h"
#include "graph/route.h"

/* Each lane builds the rows of consecutive buckets in arrays of its own. Their place in the graph's
 * arrays is known only once the earlier lanes have merged their repeated arcs. */
typedef struct lane_rows {
    int first_bucket, end_bucket;
    int64_t first_row, end_row;
    size_t capacity, largest_bucket, arcs, arcs_before;
    uint32_t *columns;
    double *weights;
} lane_rows;

typedef struct builder {
    context *ctx;
    graph *g;
    arc_buckets buckets;
    id_set ghosts;
    bool has_ghosts, weighted;
    lane_rows *lanes;
} builder;

SPECIALISED void mark_targets(builder *b, int lane, const arc_segment *segment, size_t width) {
    uint64_t target_mask = ((uint64_t)1 << b->buckets.layout.target_bits) - 1;
    uint64_t *bits = b->ghosts.bits, first = (uint64_t)b->g->first, owned = (uint64_t)b->g->owned;
    const char *records = segment->records;
    for (size_t i = 0, count = segment->ends[b->buckets.count - 1]; i < count; i++) {
        uint64_t target = record_key(records + i * width, width) & target_mask;
        /* Marking owned vertices too, and clearing them later, saves an unpredictable branch. */
        if (bits)
            id_bitmap_add(bits, target);
        else if (target - first >= owned)
            id_set_add_hashed(&b->ghosts, lane, target);
    }
}

CPU_TUNED static void mark_segment(builder *b, int lane, const arc_segment *segment) {
    if (b->buckets.layout.record_bytes == 4)
        mark_targets(b, lane, segment, 4);
    else
        mark_targets(b, lane, segment, b->buckets.layout.record_bytes);
}

static void find_ghosts(builder *b, int64_t arcs) {
    context *ctx = b->ctx;
    graph *g = b->g;
    uint64_t vertices = (uint64_t)g->vertices;
    if (!id_set_open(ctx, &b->ghosts, id_set_suits_bitmap(vertices, arcs) ? vertices : 0))
        return;
    PARALLEL_LANES
    for (int lane = 0; lane < ctx->resources.threads; lane++)
        for (int i = lane; i < b->buckets.segment_count; i += ctx->resources.threads)
            mark_segment(b, lane, &b->buckets.segments[i]);
    if (b->ghosts.bits)
        id_set_remove_range(&b->ghosts, (uint64_t)g->first, (uint64_t)(g->first + g->owned));
    if (!id_set_seal(&b->ghosts))
        return;
    g->ghosts = (int64_t)b->ghosts.count;
    if (g->ghosts > MAX_RANK_VERTICES)
        context_fail(ctx, STATUS_BAD_INPUT, "rank %d would have more than 2^31 - 2 ghost vertices",
                     ctx->rank);
}

SPECIALISED size_t merge_repeats(char *records, size_t count, size_t width) {
    size_t kept = 0;
    uint64_t previous = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = record_key(records + i * width, width);
        if (width > sizeof key && key == previous) {
            double *least = (double *)(records + kept * width) - 1;
            double weight = *(const double *)(records + i * width + sizeof key);
            *least = LESSER(*least, weight);
        }
        memmove(records + kept * width, records + i * width, width);
        kept += key != previous;
        previous = key;
    }
    return kept;
}

typedef enum { NO_GHOSTS, BITMAP_GHOSTS, HASHED_GHOSTS } ghost_lookup;

/* For each row that has arcs, sets its end offset relative to the lane's own arrays. join_lane
 * makes the offsets final, and fills in those of empty rows. */
SPECIALISED void write_rows(const builder *b, lane_rows *lane, int bucket, const char *records,
                            size_t count, size_t width, ghost_lookup lookup) {
    const arc_layout layout = b->buckets.layout;
    const id_set ghosts = b->ghosts;
    uint64_t first = (uint64_t)b->g->first, owned = (uint64_t)b->g->owned;
    uint64_t block = b->buckets.all.starts[b->buckets.first + bucket] >> layout.source_bits
                                                                             << layout.source_bits;
    uint64_t target_mask = ((uint64_t)1 << layout.target_bits) - 1;
    int64_t *row_ends = b->g->offsets + 1;
    size_t arc = lane->arcs;
    uint32_t *columns = lane->columns;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = record_key(records + i * width, width), target = key & target_mask;
        uint64_t column = target - first;
        if (lookup == BITMAP_GHOSTS) {
            uint64_t as_ghost = owned + id_bitmap_position(&ghosts, target);
            column ^= (column ^ as_ghost) & -(uint64_t)(column >= owned);
        } else if (lookup == HASHED_GHOSTS && column >= owned) {
            column = owned + id_hashed_position(&ghosts, target);
        }
        if (width > sizeof key)
            lane->weights[arc] = *(const double *)(records + i * width + sizeof key);
        columns[arc++] = (uint32_t)column;
        row_ends[block - first + (key >> layout.target_bits)] = (int64_t)arc;
    }
    lane->arcs = arc;
}

SPECIALISED void finish_bucket(const builder *b, lane_rows *lane, int bucket, char *records,
                               size_t count, size_t width) {
    count = merge_repeats(records, count, width);
    if (!b->has_ghosts)
        write_rows(b, lane, bucket, records, count, width, NO_GHOSTS);
    else if (b->ghosts.bits)
        write_rows(b, lane, bucket, records, count, width, BITMAP_GHOSTS);
    else
        write_rows(b, lane, bucket, records, count, width, HASHED_GHOSTS);
}

static size_t gather_bucket(const arc_buckets *buckets, int bucket, char *records) {
    enum { SEGMENTS_AHEAD = 4 };
    size_t width = buckets->layout.record_bytes, count = 0;
    for (int i = 0; i < buckets->segment_count; i++) {
        const arc_segment *segment = &buckets->segments[i];
        if (i + SEGMENTS_AHEAD < buckets->segment_count) {
            const arc_segment *later = segment + SEGMENTS_AHEAD;
            for (size_t line = 0; line < 4; line++)
                __builtin_prefetch(later->records + segment_start(later, bucket) * width +
                                   line * CACHE_LINE_BYTES);
        }
        size_t start = segment_start(segment, bucket), arcs = segment->ends[bucket] - start;
        memcpy(records + count * width, segment->records + start * width, arcs * width);
        count += arcs;
    }
    return count;
}

CPU_TUNED static void build_lane(const builder *b, lane_rows *shared) {
    lane_rows lane = *shared;
    const arc_layout layout = b->buckets.layout;
    size_t width = layout.record_bytes;
    char *space = context_allocate(b->ctx, 2 * lane.largest_bucket, width);
    for (int bucket = lane.first_bucket; space && bucket < lane.end_bucket; bucket++) {
        size_t count = gather_bucket(&b->buckets, bucket, space);
        char *sorted = radix_sort(space, space + count * width, count, width,
                                  layout.source_bits + layout.target_bits);
        if (width == 4)
            finish_bucket(b, &lane, bucket, sorted, count, 4);
        else if (width == 8)
            finish_bucket(b, &lane, bucket, sorted, count, 8);
        else
            finish_bucket(b, &lane, bucket, sorted, count, 16);
    }
    alloc_free(space);
    shared->arcs = lane.arcs;
}

/* Gives each lane about the same number of arcs. The first lane's arrays become the graph's, so
 * they have room for all; pages that are never touched cost nothing. */
static void plan_lanes(builder *b, const size_t *sizes, int64_t arcs) {
    const uint64_t *starts = b->buckets.all.starts + b->buckets.first;
    int bucket = 0, lanes = b->ctx->resources.threads;
    int64_t given = 0;
    for (int i = 0; i < lanes; i++) {
        lane_rows *lane = &b->lanes[i];
        lane->first_bucket = bucket;
        for (; bucket < b->buckets.count &&
               (given < share_start(arcs, i + 1, lanes) || i + 1 == lanes);
             bucket++) {
            given += (int64_t)sizes[bucket];
            lane->capacity += sizes[bucket];
            lane->largest_bucket = GREATER(lane->largest_bucket, sizes[bucket]);
        }
        lane->end_bucket = bucket;
        lane->first_row = (int64_t)starts[lane->first_bucket] - b->g->first;
        lane->end_row = (int64_t)starts[lane->end_bucket] - b->g->first;
        size_t capacity = i ? lane->capacity : (size_t)arcs;
        lane->columns = NEW(b->ctx, uint32_t, capacity);
        lane->weights = b->weighted ? NEW(b->ctx, double, capacity) : NULL;
    }
    b->g->columns = b->lanes[0].columns;
    b->g->weights = b->lanes[0].weights;
}

static void free_lane(const graph *g, lane_rows *lane) {
    if (lane->columns != g->columns)
        alloc_free(lane->columns);
    if (lane->weights != g->weights)
        alloc_free(lane->weights);
    lane->columns = NULL;
    lane->weights = NULL;
}

static void join_lane(graph *g, lane_rows *lane) {
    if (lane->columns != g->columns) {
        memcpy(g->columns + lane->arcs_before, lane->columns, lane->arcs * sizeof *g->columns);
        if (g->weights)
            memcpy(g->weights + lane->arcs_before, lane->weights, lane->arcs * sizeof *g->weights);
    }
    free_lane(g, lane);
    int64_t end = 0;
    for (int64_t row = lane->first_row; row < lane->end_row; row++) {
        end = GREATER(end, g->offsets[row + 1]);
        g->offsets[row + 1] = (int64_t)lane->arcs_before + end;
    }
}

static int64_t measure_buckets(const arc_buckets *buckets, size_t *sizes) {
    int64_t arcs = 0;
    for (int i = 0; sizes && i < buckets->segment_count; i++)
        for (int bucket = 0; bucket < buckets->count; bucket++)
            sizes[bucket] +=
                buckets->segments[i].ends[bucket] - segment_start(&buckets->segments[i], bucket);
    for (int bucket = 0; sizes && bucket < buckets->count; bucket++)
        arcs += (int64_t)sizes[bucket];
    return arcs;
}

static void build_rows(builder *b) {
    context *ctx = b->ctx;
    graph *g = b->g;
    size_t *sizes = NEW(ctx, size_t, b->buckets.count);
    int64_t arcs = measure_buckets(&b->buckets, sizes);
    /* The ranks of a host may each have room for their arrays and still not fit together, so they
     * check collectively. */
    room_require(ctx, 8 * (double)g->owned + (b->weighted ? 12 : 4) * (double)arcs,
                 "building the graph");
    g->offsets = NEW(ctx, int64_t, ctx->failure.status ? 0 : g->owned + 1);
    b->lanes = NEW(ctx, lane_rows, ctx->resources.threads);
    if (!ctx->failure.status && b->has_ghosts)
        find_ghosts(b, arcs);
    if (!ctx->failure.status)
        plan_lanes(b, sizes, arcs);
    alloc_free(sizes);
    if (ctx->failure.status)
        return;
    PARALLEL_LANES
    for (int lane = 0; lane < ctx->resources.threads; lane++)
        build_lane(b, &b->lanes[lane]);

    arc_buckets_free(&b->buckets);
    for (int lane = 1; lane < ctx->resources.threads; lane++)
        b->lanes[lane].arcs_before = b->lanes[lane - 1].arcs_before + b->lanes[lane - 1].arcs;
    PARALLEL_LANES
    for (int lane = 0; lane < ctx->resources.threads; lane++)
        join_lane(g, &b->lanes[lane]);

    g->ghost_ids = NEW(ctx, uint64_t, g->ghosts);
    if (g->ghost_ids && b->has_ghosts)
        id_set_list(&b->ghosts, g->ghost_ids);
}

int graph_build(context *ctx, edge_set *edges, graph *g) {
    g->vertices = edges->vertices;
    g->first = (int64_t)g->owners.starts[ctx->rank];
    g->owned = ranges_size(&g->owners, ctx->rank);
    builder b = {.ctx = ctx, .g = g, .has_ghosts = ctx->ranks > 1, .weighted = edges->weighted};
    if (!route_arcs(ctx, edges, &g->owners, &b.buckets))
        build_rows(&b);
    for (int lane = 0; b.lanes && lane < ctx->resources.threads; lane++)
        free_lane(g, &b.lanes[lane]);
    alloc_free(b.lanes);
    arc_buckets_free(&b.buckets);
    id_set_free(&b.ghosts);
    edges_free(edges);
    if (collective_agree(ctx))
        return ctx->failure.status;
    g->edges = collective_sum(ctx, graph_arcs(g)) / (g->directed ? 1 : 2);
    return ghosts_derive_pattern(ctx, g);
}

void graph_free(graph *g) {
    ranges_free(&g->owners);
    alloc_free(g->offsets);
    alloc_free(g->columns);
    alloc_free(g->weights);
    alloc_free(g->ghost_ids);
    alloc_free(g->input_ids);
    pattern_free(&g->pattern);
    *g = (graph){0};
}
