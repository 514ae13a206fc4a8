/* A rank sends each of its owners one request, and both keep it as their record of the link:
 *
 *     count, first ghost, `count` owned entries, and `count` ghosts unless those are a run */
#include "comm/halo/map.h"

#include "base/groups.h"
#include "comm/collective.h"
#include "comm/sparse.h"

enum { COUNT_WORD, FIRST_GHOST_WORD, HEADER_WORDS };
#define GHOSTS_LISTED UINT32_MAX

static void check_counts(context *ctx, int64_t owned, int64_t ghosts, bool has_lists) {
    if (owned < 0 || owned > MAX_HALO_ENTRIES || ghosts < 0 || ghosts > MAX_HALO_ENTRIES)
        context_fail(
            ctx, STATUS_USAGE,
            "rank %d gave %lld owned entries and %lld ghosts; each must be from 0 to 2^32 - 1",
            ctx->rank, (long long)owned, (long long)ghosts);
    if (ghosts && !has_lists)
        context_fail(ctx, STATUS_USAGE,
                     "rank %d has ghosts, but owner_ranks or owner_indices is NULL", ctx->rank);
}

static int check_lists(context *ctx, int64_t owned, int64_t ghosts, const int *ranks,
                       const int64_t *indices) {
    check_counts(ctx, owned, ghosts, ranks && indices);
    int64_t *owned_by = NEW(ctx, int64_t, ctx->ranks);
    if (!collective_agree(ctx))
        collective_all_gather(ctx, &owned, sizeof owned, owned_by);
    for (int64_t g = 0; g < ghosts && ranks && indices && !ctx->failure.status; g++) {
        if (ranks[g] < 0 || ranks[g] >= ctx->ranks)
            context_fail(
                ctx, STATUS_USAGE,
                "ghost %lld of rank %d names rank %d as its owner, and the ranks go from 0 to %d",
                (long long)g, ctx->rank, ranks[g], ctx->ranks - 1);
        else if (indices[g] < 0 || indices[g] >= owned_by[ranks[g]])
            context_fail(ctx, STATUS_USAGE,
                         "ghost %lld of rank %d has the index %lld, and its owner, rank %d, has "
                         "%lld entries, counted from 0",
                         (long long)g, ctx->rank, (long long)indices[g], ranks[g],
                         (long long)owned_by[ranks[g]]);
    }
    alloc_free(owned_by);
    return collective_agree(ctx);
}

static bool is_run(const uint32_t *entries, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (entries[i] != entries[0] + i)
            return false;
    return true;
}

/* Gives the requests, and where each owner's begins. */
static uint32_t *write_requests(context *ctx, ghost_list list, int64_t *word_starts) {
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 2);
    uint32_t *by_owner = NEW(ctx, uint32_t, list.ghosts), *words = NULL;
    uint32_t *places = list.places ? NEW(ctx, uint32_t, list.ghosts) : by_owner;
    if (!ctx->failure.status) {
        group_members(list.owner_ranks, list.ghosts, ctx->ranks, starts, by_owner);
        for (int64_t i = 0; list.places && i < list.ghosts; i++)
            places[i] = list.places[by_owner[i]];
        for (int rank = 0; rank < ctx->ranks; rank++) {
            int64_t count = starts[rank + 1] - starts[rank],
                    lists = is_run(places + starts[rank], (size_t)count) ? 1 : 2;
            word_starts[rank + 1] = word_starts[rank] + (count ? HEADER_WORDS + lists * count : 0);
        }
        words = NEW(ctx, uint32_t, word_starts[ctx->ranks]);
    }
    for (int rank = 0; words && rank < ctx->ranks; rank++) {
        const uint32_t *own = places + starts[rank];
        uint32_t *request = words + word_starts[rank];
        int64_t count = starts[rank + 1] - starts[rank];
        bool listed = word_starts[rank + 1] - word_starts[rank] > HEADER_WORDS + count;
        if (!count)
            continue;
        request[COUNT_WORD] = (uint32_t)count;
        request[FIRST_GHOST_WORD] = listed ? GHOSTS_LISTED : own[0];
        for (int64_t i = 0; i < count; i++) {
            request[HEADER_WORDS + i] = (uint32_t)list.owner_indices[by_owner[starts[rank] + i]];
            if (listed)
                request[HEADER_WORDS + count + i] = own[i];
        }
    }
    alloc_free(starts);
    alloc_free(list.places ? places : NULL);
    alloc_free(by_owner);
    return words;
}

static entry_list list_at(const halo_side *side, const uint32_t *words, size_t count) {
    return is_run(words, count)
               ? (entry_list){words[0]}
               : (entry_list){0, words, side->resident_words + (words - side->words)};
}

static void read_requests(const memory *m, const int64_t *starts, bool owns, halo_side *side) {
    context *ctx = m->ctx;
    int links = 0;
    for (int rank = 0; rank < ctx->ranks; rank++)
        links += starts[rank + 1] > starts[rank];
    side->links = NEW(ctx, halo_link, links);
    side->resident_words =
        m->gpu ? memory_upload(m, side->words, (size_t)starts[ctx->ranks] * sizeof *side->words)
               : side->words;
    for (int rank = 0; !ctx->failure.status && rank < ctx->ranks; rank++) {
        if (starts[rank + 1] == starts[rank])
            continue;
        const uint32_t *request = side->words + starts[rank];
        size_t count = request[COUNT_WORD];
        entry_list owned = list_at(side, request + HEADER_WORDS, count),
                   ghosts = request[FIRST_GHOST_WORD] == GHOSTS_LISTED
                                ? list_at(side, request + HEADER_WORDS + count, count)
                                : (entry_list){request[FIRST_GHOST_WORD]};
        side->links[side->count++] =
            (halo_link){rank, count, owns ? owned : ghosts, owns ? ghosts : owned};
    }
}

int map_build(const memory *m, ghost_list list, halo_map *map) {
    context *ctx = m->ctx;
    if (check_lists(ctx, list.owned, list.ghosts, list.owner_ranks, list.owner_indices))
        return ctx->failure.status;
    int64_t *starts = NEW(ctx, int64_t, ctx->ranks + 1);
    *map = (halo_map){{(size_t)list.owned}, {list.places ? list.entries : (size_t)list.ghosts}};
    map->ghosts.words = write_requests(ctx, list, starts);
    received asked;
    if (!sparse_exchange(ctx, map->ghosts.words, starts, sizeof(uint32_t), &asked)) {
        map->owned.words = asked.items;
        asked.items = NULL;
        read_requests(m, starts, false, &map->ghosts);
        read_requests(m, asked.starts, true, &map->owned);
    }
    sparse_free(&asked);
    alloc_free(starts);
    return collective_agree(ctx);
}

void map_free_side(const memory *m, halo_side *side) {
    memory_free(m, (void *)side->terms.places);
    memory_free(m, (void *)side->terms.starts);
    memory_free(m, (void *)side->terms.terms);
    if (side->resident_words != side->words)
        memory_free(m, side->resident_words);
    alloc_free(side->words);
    alloc_free(side->links);
}

void map_free(const memory *m, halo_map *map) {
    map_free_side(m, &map->owned);
    map_free_side(m, &map->ghosts);
}

uint32_t *map_used_entries(context *ctx, const halo_side *side, size_t *count) {
    size_t words = side->entries / 64 + 1;
    uint64_t *bits = NEW(ctx, uint64_t, words);
    *count = 0;
    for (const halo_link *link = side->links; bits && link < side->links + side->count; link++) {
        for (size_t i = 0; i < link->count; i++) {
            size_t entry = entry_at(&link->near, i);
            *count += !(bits[entry / 64] >> entry % 64 & 1);
            bits[entry / 64] |= (uint64_t)1 << entry % 64;
        }
    }
    uint32_t *used = bits ? NEW(ctx, uint32_t, *count) : NULL, *next = used;
    for (size_t word = 0; used && word < words; word++)
        for (uint64_t left = bits[word]; left; left &= left - 1)
            *next++ = (uint32_t)(64 * word + (size_t)__builtin_ctzll(left));
    alloc_free(bits);
    return used;
}
