/* The object "process_graph": a square of cells, each the sum over a run of sources and of targets.
 */
#include "base/groups.h"
#include "cli/session/input_facts.h"
#include "comm/collective.h"

enum { MOST_CELLS = 128 };

typedef struct heat_map {
    int ranks, cell_ranks, side;
    int *place;           /* of each rank */
    int64_t *node_starts; /* ranks + 2 */
    const int *node_of;   /* NULL for one node */
    int64_t *cells;
} heat_map;

static int64_t node_of_rank(void *data, int64_t rank) {
    const heat_map *h = data;
    return h->node_of ? h->node_of[rank] : 0;
}

static void place_rank(void *data, int64_t rank, int64_t position) {
    ((heat_map *)data)->place[rank] = (int)position;
}

static void add(const heat_map *h, int source, int target, int64_t amount) {
    h->cells[h->place[source] / h->cell_ranks * h->side + h->place[target] / h->cell_ranks] +=
        amount;
}

static void put_heat_map(value *root, const heat_map *h, bool in_bytes) {
    value *map = put_object(root, "process_graph");
    put_integer(map, "ranks", h->ranks);
    put_integer(map, "ranks_per_cell", h->cell_ranks);
    put_text(map, "unit", in_bytes ? "bytes" : "cut edges");
    /* Nodes smaller than a cell could not be drawn. */
    value *starts = put_list(map, "node_starts");
    for (int64_t node = 1, last = 0; h->node_starts[node] < h->ranks; node++)
        if (h->node_starts[node] - last >= h->cell_ranks)
            put_integer(starts, NULL, last = h->node_starts[node]);
    value *rows = put_list(map, "cells"), *row = NULL;
    for (int i = 0; i < h->side * h->side; i++) {
        row = i % h->side ? row : put_list(rows, NULL);
        put_integer(row, NULL, h->cells[i]);
    }
}

int describe_process_graph(session *s, const input *in, const int *node_of) {
    context *ctx = s->ctx;
    const traffic_matrix *p = &in->matrix;
    bool shared = !p->ranks || p->spread, takes_part = shared || ctx->rank == 0;
    heat_map h = {in->ranks, (in->ranks - 1) / MOST_CELLS + 1, .node_of = node_of};
    h.side = (h.ranks - 1) / h.cell_ranks + 1;
    if (takes_part) {
        h.place = NEW(ctx, int, h.ranks);
        h.node_starts = NEW(ctx, int64_t, h.ranks + 2);
        h.cells = NEW(ctx, int64_t, h.side * h.side);
    }
    if (!(shared ? collective_agree(ctx) : ctx->failure.status) && takes_part) {
        group_by_key(&h, h.ranks, node_of_rank, place_rank, h.ranks, h.node_starts);
        for (int64_t i = 0; i < p->count; i++)
            add(&h, p->flows[i].source, p->flows[i].target,
                p->flows[i].count * (p->kind == FROM_GRAPH ? 1 : p->flows[i].amount));
        for (int i = 0; !p->ranks && i < in->graph.pattern.out.count; i++)
            add(&h, ctx->rank, in->graph.pattern.out.peers[i].rank,
                in->graph.pattern.out.peers[i].edges);
        if (shared)
            collective_reduce(ctx, h.cells, (size_t)h.side * (size_t)h.side, MPI_INT64_T, MPI_SUM);
        if (s->output.root)
            put_heat_map(s->output.root, &h, p->kind != FROM_GRAPH);
    }
    alloc_free(h.place);
    alloc_free(h.node_starts);
    alloc_free(h.cells);
    return ctx->failure.status;
}
