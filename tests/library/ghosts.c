#include "tests/library/ghosts.h"

#include <stdlib.h>

typedef enum { ONE_RUN, SEVERAL_RUNS, ASCENDING, SCATTERED, INDEX_STYLES } index_style;

/* The whole job's links, which every rank works out alike. */
typedef struct links {
    int owned[MAX_RANKS];
    int length[MAX_RANKS][MAX_RANKS]; /* by reader and owner */
} links;

static bool has_short_link(shape form, int reader, int owner, int special, uint64_t *random) {
    switch (form) {
    case NO_GHOSTS:
    case LONG_ONE_WAY:
        return false;
    case ONE_WAY:
        return owner < reader;
    case HUB:
        return owner == special;
    case SPARSE:
        return !random_below(random, 3);
    case EMPTY_RANKS:
        return reader != special;
    default:
        return owner != reader || random_below(random, 2);
    }
}

static void add_long_link(links *all, int reader, int owner, int least, uint64_t *random) {
    int length = least + 1 + random_below(random, least / 8 + 1);
    all->length[reader][owner] = length;
    all->owned[owner] += length + length / 8;
}

static links choose_links(int ranks, shape form, size_t entry_bytes, uint64_t *random) {
    static const int longest_choices[] = {2, 20, 300};
    links all = {0};
    int special = random_below(random, ranks), next = (special + 1) % ranks;
    int longest = form == ALL_PAIRS ? 100 : PICK(random, longest_choices);
    for (int owner = 0; owner < ranks; owner++) {
        bool empty = form == EMPTY_RANKS && (owner == special || !random_below(random, 3));
        all.owned[owner] = empty ? 0 : form == HUB ? 3 : longest + random_below(random, longest);
        for (int reader = 0; !empty && reader < ranks; reader++)
            if (has_short_link(form, reader, owner, special, random))
                all.length[reader][owner] = 1 + random_below(random, longest);
    }
    int long_entries = (int)((form == HUGE_LINK ? 1 << 20 : 1 << 16) / entry_bytes);
    if (form == HUGE_LINK || form == LONG_PAIRS)
        add_long_link(&all, special, next, long_entries, random);
    if (form == LONG_PAIRS)
        add_long_link(&all, next, special, long_entries, random);
    for (int reader = 1; form == LONG_ONE_WAY && reader < ranks; reader++)
        add_long_link(&all, reader, reader - 1, long_entries, random);
    return all;
}

static void choose_indices(int64_t *indices, int count, int owned, index_style style,
                           uint64_t *random) {
    int spare = owned - count;
    if (spare < 0)
        style = SCATTERED;
    int index = style == ONE_RUN ? random_below(random, spare + 1) : 0;
    for (int i = 0; i < count; i++, index++) {
        if (style == SCATTERED || (style == SEVERAL_RUNS && !random_below(random, 40)))
            index = random_below(random, owned);
        if (style == ASCENDING && index - i < spare)
            index += !random_below(random, 4);
        if (index == owned)
            index = 0;
        indices[i] = index;
    }
}

static ghost_list with_room(int owned, int count) {
    return (ghost_list){owned, count, allocate(count, sizeof(int)),
                        allocate(count, sizeof(int64_t))};
}

static void shuffle(ghost_list *list, uint64_t *random) {
    ghost_list shuffled = with_room(list->owned, list->count);
    int *order = allocate(list->count, sizeof *order);
    random_order(random, order, list->count);
    for (int i = 0; i < list->count; i++) {
        shuffled.ranks[i] = list->ranks[order[i]];
        shuffled.indices[i] = list->indices[order[i]];
    }
    free(order);
    ghosts_free(list);
    *list = shuffled;
}

ghost_list ghosts_make(MPI_Comm comm, shape form, size_t entry_bytes, uint64_t random) {
    int rank = rank_in(comm), ranks = size_of(comm), count = 0, owners[MAX_RANKS];
    links all = choose_links(ranks, form, entry_bytes, &random);
    bool all_grouped = form == RUNS || random_below(&random, 2);
    random = random_branch(random, rank);
    bool owners_ascend = random_below(&random, 2);
    random_order(&random, owners, ranks);
    for (int owner = 0; owner < ranks; owner++)
        count += all.length[rank][owner];
    ghost_list list = with_room(all.owned[rank], count);
    for (int i = 0, ghost = 0; i < ranks; i++) {
        int owner = owners_ascend ? i : owners[i], length = all.length[rank][owner];
        index_style style =
            form == RUNS ? ONE_RUN : (index_style)random_below(&random, INDEX_STYLES);
        choose_indices(list.indices + ghost, length, all.owned[owner], style, &random);
        while (length--)
            list.ranks[ghost++] = owner;
    }
    if (!all_grouped && random_below(&random, 3))
        shuffle(&list, &random);
    return list;
}

void ghosts_free(ghost_list *list) {
    free(list->ranks);
    free(list->indices);
}
