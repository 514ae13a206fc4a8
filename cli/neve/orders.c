/* Every order forms a sequence, keeps first occurrences, and appends the ranks that are missing. */
#include "cli/neve/orders.h"

#include <stdlib.h>

#include "comm/context.h"

enum { MATCHING = 11 };

typedef enum { BY_NUMBER, RISING, FALLING, BELL } rank_sequence;
typedef enum { AS_MET, BY_CUT, BY_COMMON } list_sequence;

static const struct recipe {
    rank_sequence ranks;
    list_sequence list;
} recipes[MATCHING] = {
    [1] = {BY_NUMBER, AS_MET}, {BY_NUMBER, BY_CUT}, {RISING, AS_MET}, {FALLING, AS_MET},
    {RISING, BY_CUT},          {FALLING, BY_CUT},   {BELL, BY_CUT},   {RISING, BY_COMMON},
    {FALLING, BY_COMMON},      {BELL, BY_COMMON}};

typedef struct sequence {
    const neighbor_lists *lists;
    int *order, count;
    bool *listed;
} sequence;

typedef struct keyed {
    int64_t key, position, rank;
} keyed;

const char *neve_order_file_name(int kind) {
    return kind == MATCHING                  ? "NEVE_MATCHING_MPI_RANK_ORDER"
           : recipes[kind].list == BY_COMMON ? "NEVE_COMMON_MPI_RANK_ORDER"
           : recipes[kind].list == BY_CUT    ? "NEVE_WEIGHTED_MPI_RANK_ORDER"
                                             : "NEVE_MPI_RANK_ORDER";
}

static void emit(sequence *s, int64_t rank) {
    if (!s->listed[rank])
        s->order[s->count++] = (int)rank;
    s->listed[rank] = true;
}

static int compare_keyed(const void *first, const void *second) {
    const keyed *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (int)(a->position - b->position);
}

static int compare_ranks(const void *a, const void *b) {
    return (int)(((const neighbor *)a)->rank - ((const neighbor *)b)->rank);
}

void sort_neighbors_by_rank(const neighbor_lists *lists) {
    for (int rank = 0; rank < lists->ranks; rank++)
        qsort(lists->all + lists->starts[rank],
              (size_t)(lists->starts[rank + 1] - lists->starts[rank]), sizeof(neighbor),
              compare_ranks);
}

static void arrange_ranks(const neighbor_lists *l, rank_sequence how, keyed *ranks) {
    for (int rank = 0; rank < l->ranks; rank++)
        ranks[rank] = (keyed){(l->starts[rank + 1] - l->starts[rank]) * (how == BY_NUMBER ? 0
                                                                         : how == FALLING ? -1
                                                                                          : 1),
                              rank, rank};
    qsort(ranks, (size_t)l->ranks, sizeof *ranks, compare_keyed);
    int half = how == BELL ? l->ranks / 2 : l->ranks;
    for (int i = half; i < l->ranks; i++)
        ranks[i].key = -ranks[i].key;
    qsort(ranks + half, (size_t)(l->ranks - half), sizeof *ranks, compare_keyed);
}

/* `seen_from` says, for each rank, 1 more than the last rank whose neighbour it was found to be. */
static void emit_list(sequence *s, int rank, list_sequence how, keyed *list, int *seen_from) {
    const neighbor_lists *l = s->lists;
    const neighbor *own = l->all + l->starts[rank];
    int64_t degree = l->starts[rank + 1] - l->starts[rank], count = 0;
    for (int64_t i = 0; i < degree; i++)
        seen_from[own[i].rank] = rank + 1;
    for (int64_t i = 0; i < degree; i++) {
        if (s->listed[own[i].rank])
            continue;
        list[count] = (keyed){how == BY_CUT ? own[i].cut_edges : 0, i, own[i].rank};
        for (int64_t k = l->starts[own[i].rank]; how == BY_COMMON && k < l->starts[own[i].rank + 1];
             k++)
            list[count].key += seen_from[l->all[k].rank] == rank + 1;
        count++;
    }
    qsort(list, (size_t)count, sizeof *list, compare_keyed);
    if (how != BY_COMMON)
        emit(s, rank);
    for (int64_t i = 0; i < count; i++)
        emit(s, list[i].rank);
}

/* The unmatched neighbour with the most cut edges, the highest of equals; or -1. */
static int heaviest(const sequence *s, int rank) {
    neighbor best = {-1, 0};
    for (int64_t i = s->lists->starts[rank]; i < s->lists->starts[rank + 1]; i++)
        if (!s->listed[s->lists->all[i].rank] && s->lists->all[i].cut_edges >= best.cut_edges)
            best = s->lists->all[i];
    return (int)best.rank;
}

/* Locally dominant matching: two ranks that prefer each other pair up, and those that preferred
 * either of them choose again. */
static void match(sequence *s, int *choice, int *stack) {
    const neighbor_lists *l = s->lists;
    int height = 0;
    sort_neighbors_by_rank(l);
    for (int v = 0; v < l->ranks; v++) {
        int u = choice[v] = heaviest(s, v);
        if (u >= 0 && u < v && choice[u] == v) {
            emit(s, stack[height++] = u);
            emit(s, stack[height++] = v);
        }
    }
    while (height) {
        int v = stack[--height];
        for (int64_t i = l->starts[v]; i < l->starts[v + 1]; i++) {
            int x = (int)l->all[i].rank;
            if (choice[x] != v || s->listed[x])
                continue;
            int y = choice[x] = heaviest(s, x);
            if (y >= 0 && choice[y] == x) {
                emit(s, stack[height++] = x);
                emit(s, stack[height++] = y);
            }
        }
    }
}

int *neve_order(context *ctx, const neighbor_lists *lists, int kind) {
    int ranks = lists->ranks, *numbers = NEW(ctx, int, 2 * ranks);
    keyed *keys = NEW(ctx, keyed, 2 * ranks);
    sequence s = {lists, NEW(ctx, int, ranks), 0, NEW(ctx, bool, ranks)};
    if (!ctx->failure.status && kind == MATCHING) {
        match(&s, numbers, numbers + ranks);
    } else if (!ctx->failure.status) {
        arrange_ranks(lists, recipes[kind].ranks, keys);
        for (int i = 0; i < ranks; i++)
            emit_list(&s, (int)keys[i].rank, recipes[kind].list, keys + ranks, numbers);
    }
    for (int rank = 0; !ctx->failure.status && rank < ranks; rank++)
        emit(&s, rank);
    alloc_free(numbers);
    alloc_free(keys);
    alloc_free(s.listed);
    return s.order;
}
