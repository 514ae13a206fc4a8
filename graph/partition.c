/* The table of partition methods, those that need only arithmetic, and the renumbering. */
#include "graph/partition.h"

#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/ghosts.h"
#include "graph/rebuild.h"

int partition_block_of(int64_t index, int64_t total, int parts) {
    int part = (int)((double)index / (double)total * parts);
    while (part + 1 < parts && share_start(total, part + 1, parts) <= index)
        part++;
    while (share_start(total, part, parts) > index)
        part--;
    return part;
}

/* Balances arcs: all the arcs are cut into equal blocks, and a vertex goes to the block that holds
 * its middle arc. */
static int assign_edges(context *ctx, const graph *g, const partition_request *request,
                        int *parts) {
    int64_t below = graph_arcs(g), arcs = graph_total_arcs(g);
    collective_sum_below(ctx, &below, 1);
    for (int64_t v = 0; v < g->owned; v++) {
        int64_t middle = below + (g->offsets[v] + g->offsets[v + 1]) / 2;
        parts[v] = arcs ? partition_block_of(LESSER(middle, arcs - 1), arcs, request->parts)
                        : partition_block_of(g->first + v, g->vertices, request->parts);
    }
    return STATUS_OK;
}

static int assign_random(context *ctx, const graph *g, const partition_request *request,
                         int *parts) {
    permutation shuffle = permutation_of((uint64_t)g->vertices, random_mix(~request->seed));
    for (int64_t v = 0; v < g->owned; v++)
        parts[v] =
            partition_block_of((int64_t)permutation_apply(&shuffle, (uint64_t)(g->first + v)),
                               g->vertices, request->parts);
    return ctx->failure.status;
}

/* NEVE's -b. A part takes vertices until it has at least its share of the arcs. Where one part ends
 * depends on where the last did, so the ranks take turns, each passing its state to the next. */
static int assign_as_neve(context *ctx, const graph *g, const partition_request *request,
                          int *parts) {
    struct {
        int64_t part, load;
    } at = {0};
    if (ctx->rank)
        collective_receive(ctx, &at, sizeof at, ctx->rank - 1);
    for (int64_t v = 0; v < g->owned; v++) {
        if (at.load >= graph_total_arcs(g) / request->parts && at.part + 1 < request->parts) {
            at.part++;
            at.load = 0;
        }
        parts[v] = (int)at.part;
        at.load += graph_degree(g, v);
    }
    if (ctx->rank + 1 < ctx->ranks)
        collective_send(ctx, &at, sizeof at, ctx->rank + 1);
    return STATUS_OK;
}

static const partition_method methods[] = {
    {"block", NULL},           {"edges", assign_edges},  {"metis", assign_metis},
    {"random", assign_random}, {"neve", assign_as_neve}, {"file:", assign_from_file},
};

const partition_method *partition_find(context *ctx, const char *text, const char **argument) {
    name_hint hint = {.typed = text};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const char *name = methods[i].name;
        size_t length = strlen(name);
        bool takes_argument = name[length - 1] == ':';
        if (!strncmp(text, name, length) && takes_argument == (text[length] != '\0')) {
            *argument = text + length;
            return &methods[i];
        }
        name_hint_offer(&hint, takes_argument ? "file:PATH" : name);
    }
    context_fail(ctx, STATUS_USAGE, "unknown partition '%s'; %s", text, name_hint_text(&hint));
    return NULL;
}

int partition_blocks(context *ctx, int64_t vertices, ranges *owners) {
    if (ranges_open(ctx, owners, ctx->ranks)) {
        for (int rank = 0; rank <= ctx->ranks; rank++)
            owners->starts[rank] = (uint64_t)share_start(vertices, rank, ctx->ranks);
        ranges_index(ctx, owners, -1);
    }
    return collective_agree(ctx);
}

/* New numbers go part by part, and keep the old order within a part. */
static int renumber(context *ctx, const graph *g, const int *parts, ranges *owners,
                    uint64_t *numbers) {
    size_t ranks = (size_t)ctx->ranks;
    int64_t *sizes = NEW(ctx, int64_t, ranks), *next = NEW(ctx, int64_t, ranks);
    ranges_open(ctx, owners, ctx->ranks);
    if (!collective_agree(ctx)) {
        for (int64_t v = 0; v < g->owned; v++)
            next[parts[v]] = ++sizes[parts[v]];
        collective_reduce(ctx, sizes, ranks, MPI_INT64_T, MPI_SUM);
        collective_sum_below(ctx, next, ranks);
        for (size_t part = 0; part < ranks; part++) {
            owners->starts[part + 1] = owners->starts[part] + (uint64_t)sizes[part];
            if (sizes[part] > MAX_RANK_VERTICES)
                context_fail(ctx, STATUS_BAD_INPUT,
                             "part %zu has more than the 2^31 - 2 vertices that a rank can own",
                             part);
        }
        for (int64_t v = 0; v < g->owned; v++)
            numbers[v] = owners->starts[parts[v]] + (uint64_t)next[parts[v]]++;
        ranges_index(ctx, owners, -1);
    }
    alloc_free(sizes);
    alloc_free(next);
    return ghosts_fetch(ctx, g, numbers);
}

/* The ids arrive in order of sending rank, which is also the order of the new numbers. */
static int move_input_ids(context *ctx, const graph *g, const int *parts, graph *moved) {
    uint64_t *ids = NEW(ctx, uint64_t, g->owned);
    for (int64_t v = 0; ids && v < g->owned; v++)
        ids[v] = (uint64_t)(g->first + v);
    received in;
    sparse_route(ctx, ids, parts, g->owned, sizeof *ids, &in, NULL);
    moved->input_ids = in.items;
    in.items = NULL;
    sparse_free(&in);
    alloc_free(ids);
    return ctx->failure.status;
}

int partition_apply(context *ctx, graph *g, const int *parts) {
    graph moved = {.directed = g->directed};
    edge_set edges = {0};
    uint64_t *numbers = NEW(ctx, uint64_t, g->owned + g->ghosts);
    bool listed = !renumber(ctx, g, parts, &moved.owners, numbers) &&
                  !move_input_ids(ctx, g, parts, &moved) &&
                  !graph_list_arcs(ctx, g, numbers, ARCS_KEPT, &edges);
    alloc_free(numbers);
    graph_free(g);
    if (listed)
        graph_build(ctx, &edges, &moved);
    edges_free(&edges);
    *g = moved;
    return ctx->failure.status;
}
