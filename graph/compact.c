/* Dense ids are numbered through a bitmap that all ranks share, sparse ones by a sample sort. */
#include "graph/compact.h"

#include <string.h>

#include "base/radix.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/id_set.h"

enum { SAMPLES_PER_RANK = 32 };

SPECIALISED void collect_ends(id_set *ids, int lane, const edge_chunk *chunk, bool wide) {
    uint64_t *bits = ids->bits;
    const void *ends = chunk->ends;
    for (size_t i = 0, count = 2 * chunk->count; i < count; i++) {
        if (bits)
            id_bitmap_add(bits, chunk_end(ends, i, wide));
        else
            id_set_add_hashed(ids, lane, chunk_end(ends, i, wide));
    }
}

CPU_TUNED static void collect_chunk(id_set *ids, int lane, const edge_chunk *chunk) {
    if (chunk->wide)
        collect_ends(ids, lane, chunk, true);
    else
        collect_ends(ids, lane, chunk, false);
}

/* A new number is never above the old id, so it fits in the id's place. `numbers` is NULL for a
 * bitmap, where an id's position is its number. */
CPU_TUNED static void renumber_chunk(const id_set *ids, const uint64_t *numbers,
                                     edge_chunk *chunk) {
    size_t count = 2 * chunk->count;
    if (!numbers) {
        uint32_t *ends = chunk->ends;
        for (size_t i = 0; i < count; i++)
            ends[i] = id_bitmap_position(ids, ends[i]);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t id = chunk_end(chunk->ends, i, chunk->wide);
        chunk_set_end(chunk->ends, i, chunk->wide, numbers[id_hashed_position(ids, id)]);
    }
}

/* Cuts this rank's ascending ids into one run for each rank, at splitters that all ranks share. */
static int choose_runs(context *ctx, const id_set *ids, int64_t *starts) {
    size_t total = SAMPLES_PER_RANK * (size_t)ctx->ranks;
    uint64_t mine[SAMPLES_PER_RANK] = {0}, *samples = NEW(ctx, uint64_t, 2 * total);
    if (!collective_agree(ctx)) {
        for (size_t i = 0; ids->count && i < SAMPLES_PER_RANK; i++)
            mine[i] = ids->sorted[ids->count * i / SAMPLES_PER_RANK];
        collective_all_gather(ctx, mine, sizeof mine, samples);
        total = radix_sort_distinct(samples, samples + total, total);
        for (int rank = 1; rank < ctx->ranks; rank++) {
            uint64_t splitter = samples[share_start((int64_t)total, rank, ctx->ranks)];
            starts[rank] = (int64_t)radix_lower_bound(ids->sorted, ids->count, splitter);
        }
        starts[ctx->ranks] = (int64_t)ids->count;
    }
    alloc_free(samples);
    return ctx->failure.status;
}

/* Replaces each id that was asked about with its number. Returns the vertex count. */
static int64_t answer_runs(context *ctx, received *asked) {
    size_t count = (size_t)asked->starts[ctx->ranks];
    uint64_t *ids = asked->items, *distinct = NEW(ctx, uint64_t, 2 * count);
    int64_t vertices = 0;
    if (!collective_agree(ctx)) {
        memcpy(distinct, ids, count * sizeof *ids);
        size_t kept = radix_sort_distinct(distinct, distinct + count, count);
        int64_t below = (int64_t)kept;
        collective_sum_below(ctx, &below, 1);
        vertices = collective_sum(ctx, (int64_t)kept);
        PARALLEL_LANES
        for (int lane = 0; lane < ctx->resources.threads; lane++)
            for (int64_t i = share_start((int64_t)count, lane, ctx->resources.threads),
                         end = share_start((int64_t)count, lane + 1, ctx->resources.threads);
                 i < end; i++)
                ids[i] = (uint64_t)below + radix_lower_bound(distinct, kept, ids[i]);
    }
    alloc_free(distinct);
    return vertices;
}

static int64_t number_sparse(context *ctx, const id_set *ids, received *numbers) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1), vertices = 0;
    received asked = {0};
    if (!choose_runs(ctx, ids, starts) &&
        !sparse_exchange(ctx, ids->sorted, starts, sizeof(uint64_t), &asked)) {
        vertices = answer_runs(ctx, &asked);
        sparse_exchange(ctx, asked.items, asked.starts, sizeof(uint64_t), numbers);
    }
    sparse_free(&asked);
    alloc_free(starts);
    return vertices;
}

int compact_ids(context *ctx, edge_set *edges) {
    int64_t references = 2 * collective_sum(ctx, edges->count) / ctx->ranks;
    bool dense = id_set_suits_bitmap(edges->id_bits + 1, references);
    id_set ids;
    received numbers = {0};
    id_set_open(ctx, &ids, dense ? edges->id_bits + 1 : 0);
    if (collective_agree(ctx))
        goto done;

    PARALLEL_LANES
    for (int lane = 0; lane < ctx->resources.threads; lane++)
        for (int i = lane; i < edges->chunk_count; i += ctx->resources.threads)
            collect_chunk(&ids, lane, edges->chunks[i]);
    if (dense)
        collective_reduce(ctx, ids.bits, ids.words, MPI_UINT64_T, MPI_BOR);
    id_set_seal(&ids);
    edges->vertices = dense ? (int64_t)ids.count : number_sparse(ctx, &ids, &numbers);
    if (ctx->failure.status)
        goto done;

    bool already_compact =
        dense && (ids.count > edges->id_bits || id_bitmap_position(&ids, ids.count) == ids.count);
    if (!already_compact) {
        PARALLEL_LANES
        for (int lane = 0; lane < ctx->resources.threads; lane++)
            for (int i = lane; i < edges->chunk_count; i += ctx->resources.threads)
                renumber_chunk(&ids, numbers.items, edges->chunks[i]);
    }
done:
    sparse_free(&numbers);
    id_set_free(&ids);
    return ctx->failure.status;
}
