/* A bitmap with running counts, or open-addressing tables that are merged by a sort. */
#include "graph/id_set.h"

#include <string.h>

#include "base/radix.h"
#include "comm/context.h"

bool id_set_open(context *ctx, id_set *set, uint64_t bitmap_bound) {
    *set = (id_set){.ctx = ctx};
    if (bitmap_bound) {
        set->words = bitmap_bound / 64 + 1;
        set->bits = NEW(ctx, uint64_t, set->words);
        set->before = NEW(ctx, uint32_t, set->words);
        return set->bits && set->before;
    }
    set->tables = NEW(ctx, id_table, ctx->resources.threads);
    set->lanes = set->tables ? ctx->resources.threads : 0;
    return set->tables != NULL;
}

static void table_insert(id_table *table, uint64_t entry) {
    size_t slot = random_mix(entry) & table->mask;
    while (table->slots[slot] && table->slots[slot] != entry)
        slot = (slot + 1) & table->mask;
    table->count += !table->slots[slot];
    table->slots[slot] = entry;
}

static bool table_grow(context *ctx, id_table *table) {
    size_t slots = table->slots ? 2 * (table->mask + 1) : 1024;
    id_table grown = {ctx->failure.status ? NULL : NEW(ctx, uint64_t, slots), slots - 1, 0};
    if (!grown.slots)
        return false;
    for (size_t slot = 0; table->slots && slot <= table->mask; slot++)
        if (table->slots[slot])
            table_insert(&grown, table->slots[slot]);
    alloc_free(table->slots);
    *table = grown;
    return true;
}

void id_set_add_hashed(id_set *set, int lane, uint64_t id) {
    id_table *table = &set->tables[lane];
    if (3 * table->count < 2 * table->mask || table_grow(set->ctx, table))
        table_insert(table, id + 1);
}

void id_set_remove_range(id_set *set, uint64_t first, uint64_t end) {
    for (uint64_t id = first; id < end;) {
        bool whole_word = id % 64 == 0 && end - id >= 64;
        set->bits[id / 64] &= whole_word ? 0 : ~((uint64_t)1 << id % 64);
        id += whole_word ? 64 : 1;
    }
}

CPU_TUNED static void count_bitmap(id_set *set) {
    for (size_t word = 0; word < set->words; word++) {
        set->before[word] = (uint32_t)set->count;
        set->count += (size_t)__builtin_popcountll(set->bits[word]);
    }
}

static bool merge_tables(id_set *set) {
    size_t total = 0;
    for (int lane = 0; lane < set->lanes; lane++)
        total += set->tables[lane].count;
    set->sorted = NEW(set->ctx, uint64_t, total);
    for (int lane = 0; set->sorted && lane < set->lanes; lane++) {
        id_table *table = &set->tables[lane];
        for (size_t slot = 0; table->slots && slot <= table->mask; slot++)
            if (table->slots[slot])
                set->sorted[set->count++] = table->slots[slot] - 1;
        alloc_free(table->slots);
        table->slots = NULL;
    }
    uint64_t *scratch = NEW(set->ctx, uint64_t, total);
    if (!set->ctx->failure.status)
        set->count = radix_sort_distinct(set->sorted, scratch, total);
    alloc_free(scratch);
    return !set->ctx->failure.status;
}

bool id_set_seal(id_set *set) {
    if (set->bits) {
        count_bitmap(set);
        return true;
    }
    if (!merge_tables(set))
        return false;
    if (set->count >= UINT32_MAX)
        return !context_fail(set->ctx, STATUS_BAD_INPUT,
                             "rank %d meets 2^32 or more vertices; use more ranks", set->ctx->rank);
    set->position_mask = ((size_t)2 << bits_below(set->count)) - 1;
    set->positions = NEW(set->ctx, uint32_t, set->position_mask + 1);
    for (size_t i = 0; set->positions && i < set->count; i++) {
        size_t slot = random_mix(set->sorted[i]) & set->position_mask;
        while (set->positions[slot])
            slot = (slot + 1) & set->position_mask;
        set->positions[slot] = (uint32_t)i + 1;
    }
    return set->positions != NULL;
}

void id_set_list(const id_set *set, uint64_t *ids) {
    if (!set->bits)
        memcpy(ids, set->sorted, set->count * sizeof *ids);
    for (size_t word = 0; set->bits && word < set->words; word++)
        for (uint64_t bits = set->bits[word]; bits; bits &= bits - 1)
            *ids++ = 64 * word + (uint64_t)__builtin_ctzll(bits);
}

void id_set_free(id_set *set) {
    for (int lane = 0; lane < set->lanes; lane++)
        alloc_free(set->tables[lane].slots);
    alloc_free(set->tables);
    alloc_free(set->bits);
    alloc_free(set->before);
    alloc_free(set->sorted);
    alloc_free(set->positions);
    *set = (id_set){0};
}
