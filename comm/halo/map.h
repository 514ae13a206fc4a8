/* Which entries each pair of ranks shares. An update reads a map from the owners' side to the
 * ghosts', and a reduction the other way. */
#pragma once

#include "comm/memory.h"

#define MAX_HALO_ENTRIES ((int64_t)UINT32_MAX)

/* Some entries of an array: a run from `first` on, or else those listed. */
typedef struct entry_list {
    size_t first;
    const uint32_t *listed;   /* NULL for a run */
    const uint32_t *resident; /* the same list, in the halo's memory */
} entry_list;

/* Entry i of `near`, in this rank's array, goes with entry i of `far`, in the other rank's. They
 * are in the order of the ghosts. */
typedef struct halo_link {
    int rank; /* it may be this rank's own */
    size_t count;
    entry_list near, far;
} halo_link;

typedef struct halo_side {
    size_t entries; /* in this side's array */
    int count;
    halo_link *links;                 /* in ascending rank */
    uint32_t *words, *resident_words; /* hold the lists */
    gpu_terms terms;                  /* if a GPU reduces into this side */
} halo_side;

typedef struct halo_map {
    halo_side owned, ghosts;
} halo_map;

/* As firn_halo_create takes them. */
typedef struct ghost_list {
    int64_t owned, ghosts;
    const int *owner_ranks;
    const int64_t *owner_indices;
    /* Optional: each ghost's place in an array of `entries`, if the list has only some of those. */
    const uint32_t *places;
    size_t entries;
} ghost_list;

/* Collective, and agrees on any earlier failure. Checks the list, and tells each owner what is
 * wanted of it. Free the map in any case. */
int map_build(const memory *m, ghost_list list, halo_map *map);
void map_free_side(const memory *m, halo_side *side);
void map_free(const memory *m, halo_map *map);

static inline size_t entry_at(const entry_list *list, size_t index) {
    return list->listed ? list->listed[index] : list->first + index;
}

/* Local. The entries that any link of the side has, ascending. The caller frees them. */
uint32_t *map_used_entries(context *ctx, const halo_side *side, size_t *count);
