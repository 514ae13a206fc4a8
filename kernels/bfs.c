/* Direction-optimising breadth-first search (Beamer, Asanović and Patterson, 2012). While the
 * frontier is small, it claims its neighbours (a top-down step). While it is large, each unreached
 * vertex looks for a reached neighbour (a bottom-up step). Any such neighbour must be in the
 * frontier, so one bitmap of reached vertices serves both directions. */
#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "kernels/ghost_updates.h"
#include "kernels/validate.h"

/* Claiming a ghost costs a notice to its owner and several cache misses, so with more than one rank
 * the search turns bottom-up sooner. */
enum {
    TURN_UP_RATIO = 20,
    MANY_RANKS_TURN_UP_RATIO = 100,
    TURN_DOWN_RATIO = 18,
    BATCH = 256,
    PARALLEL_ARCS = 2048
};

/* Special values of a visit's parent. TOLD_PARENT means that another rank claimed the vertex, and
 * the parent's global id is in `told_parents`. */
#define NO_PARENT UINT32_MAX
#define TOLD_PARENT (UINT32_MAX - 1)

typedef struct visit {
    uint32_t parent, depth;
} visit;

typedef struct bfs {
    const graph *g;
    ghost_updates ghost_updates;
    int lanes;
    int64_t words;     /* in a bitmap of the owned vertices */
    uint64_t *reached; /* a bit for each column */
    uint64_t *fresh;   /* the vertices that the last bottom-up step found */
    uint64_t *linked;  /* the vertices that have neighbours */
    visit *visits;     /* for each column */
    uint64_t *told_parents;
    uint32_t *queue;
    int64_t head, tail, next; /* the frontier is head..tail; `next` hands out work to lanes */
    int64_t found, found_arcs;
    uint32_t depth;
} bfs;

static void open_bfs(kernel_job *job) {
    context *ctx = job->ctx;
    const graph *g = job->graph;
    bfs *s = job->state;
    int64_t columns = g->owned + g->ghosts, words = (g->owned + 63) / 64;
    *s = (bfs){g,
               {0},
               ctx->resources.threads,
               words,
               NEW(ctx, uint64_t, columns / 64 + 2),
               NEW(ctx, uint64_t, words),
               NEW(ctx, uint64_t, words + 1),
               NEW(ctx, visit, columns),
               NEW(ctx, uint64_t, g->ghosts ? g->owned : 0),
               NEW(ctx, uint32_t, columns)};
    ghost_updates_open(&s->ghost_updates, job);
    for (int64_t v = 0; s->linked && v < g->owned; v++)
        s->linked[v / 64] |= (uint64_t)(graph_degree(g, v) > 0) << v % 64;
}

static void close_bfs(kernel_job *job) {
    bfs *s = job->state;
    void *arrays[] = {s->reached, s->fresh, s->linked, s->visits, s->told_parents, s->queue};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        alloc_free(arrays[i]);
    ghost_updates_close(&s->ghost_updates);
}

static void enqueue(bfs *s, const uint32_t *columns, int count) {
    int64_t arcs = 0;
    for (int i = 0; i < count; i++)
        arcs += columns[i] < s->g->owned ? graph_degree(s->g, columns[i]) : 0;
    memcpy(s->queue + claim_chunk(&s->tail, count), columns, (size_t)count * sizeof *columns);
    claim_chunk(&s->found_arcs, arcs);
}

CPU_TUNED static void claim_neighbors(bfs *s, int64_t end) {
    const int64_t *offsets = s->g->offsets, chunk = chunk_for(end - s->head, s->lanes);
    const uint32_t *columns = s->g->columns;
    uint64_t *reached = s->reached;
    uint32_t batch[BATCH];
    int count = 0;
    for (int64_t first; (first = claim_chunk(&s->next, chunk)) < end;) {
        for (int64_t i = first; i < LESSER(first + chunk, end); i++) {
            uint32_t v = s->queue[i];
            __builtin_prefetch(columns + offsets[s->queue[LESSER(i + 4, end - 1)]]);
            for (int64_t arc = offsets[v], stop = offsets[v + 1]; arc < stop; arc++) {
                if (!bit_claim(reached, columns[arc]))
                    continue;
                __builtin_prefetch(offsets + LESSER(columns[arc], s->g->owned));
                s->visits[columns[arc]] = (visit){v, s->depth};
                batch[count++] = columns[arc];
                if (count == BATCH) {
                    enqueue(s, batch, count);
                    count = 0;
                }
            }
        }
    }
    enqueue(s, batch, count);
}

/* Takes claimed ghosts out of the queue and tells their owners. Adds the vertices of ours that
 * other ranks claimed. */
static void trade_ghosts(bfs *s) {
    const graph *g = s->g;
    int64_t kept = s->head;
    for (int64_t i = s->head; i < s->tail; i++) {
        uint32_t column = s->queue[i];
        if (column < g->owned)
            s->queue[kept++] = column;
        else
            ghost_updates_post(&s->ghost_updates, column)->parent =
                (uint64_t)g->first + s->visits[column].parent;
    }
    s->tail = kept;
    for (int64_t i = 0, count = ghost_updates_deliver(&s->ghost_updates); i < count; i++) {
        uint64_t v = s->ghost_updates.incoming[i].vertex;
        if (!bit_claim(s->reached, v))
            continue;
        s->visits[v] = (visit){TOLD_PARENT, s->depth};
        s->told_parents[v] = s->ghost_updates.incoming[i].parent;
        s->queue[s->tail++] = (uint32_t)v;
        s->found_arcs += graph_degree(g, (int64_t)v);
    }
}

static void step_down(bfs *s) {
    int64_t end = s->tail, arcs = s->found_arcs;
    s->next = s->head;
    s->found_arcs = 0;
    PARALLEL_LANES_IF(arcs > PARALLEL_ARCS)
    for (int lane = 0; lane < s->lanes; lane++)
        claim_neighbors(s, end);
    s->head = end;
    if (s->g->ghosts)
        trade_ghosts(s);
    s->found = s->tail - s->head;
}

CPU_TUNED static void seek_parents(bfs *s) {
    const int64_t *offsets = s->g->offsets, chunk = chunk_for(s->words, s->lanes);
    const uint32_t *columns = s->g->columns, depth = s->depth;
    const uint64_t *reached = s->reached;
    int64_t found = 0, arcs = 0;
    for (int64_t first; (first = claim_chunk(&s->next, chunk)) < s->words;) {
        for (int64_t word = first; word < LESSER(first + chunk, s->words); word++) {
            for (uint64_t ahead = s->linked[word + 1] & ~reached[word + 1]; ahead;
                 ahead &= ahead - 1)
                __builtin_prefetch(columns + offsets[64 * (word + 1) + __builtin_ctzll(ahead)]);
            uint64_t fresh = 0;
            for (uint64_t left = s->linked[word] & ~reached[word]; left; left &= left - 1) {
                int64_t v = 64 * word + __builtin_ctzll(left), arc = offsets[v],
                        stop = offsets[v + 1];
                while (arc < stop && !(reached[columns[arc] >> 6] >> (columns[arc] & 63) & 1))
                    arc++;
                if (arc == stop)
                    continue;
                s->visits[v] = (visit){columns[arc], depth};
                fresh |= left & -left;
                arcs += stop - offsets[v];
            }
            s->fresh[word] = fresh;
            found += __builtin_popcountll(fresh);
        }
    }
    claim_chunk(&s->found, found);
    claim_chunk(&s->found_arcs, arcs);
}

static void step_up(bfs *s) {
    ghost_updates_share_bits(&s->ghost_updates, s->reached);
    s->next = s->found = s->found_arcs = 0;
    PARALLEL_LANES
    for (int lane = 0; lane < s->lanes; lane++)
        seek_parents(s);
    for (int64_t word = 0; word < s->words; word++)
        s->reached[word] |= s->fresh[word];
}

static void queue_fresh(bfs *s) {
    s->head = s->tail = 0;
    for (int64_t word = 0; word < s->words; word++)
        for (uint64_t left = s->fresh[word]; left; left &= left - 1)
            s->queue[s->tail++] = (uint32_t)(64 * word + __builtin_ctzll(left));
}

static void begin(bfs *s, int64_t root) {
    const graph *g = s->g;
    PARALLEL_LANES
    for (int lane = 0; lane < s->lanes; lane++) {
        int64_t first = share_start(g->owned, lane, s->lanes);
        memset(s->visits + first, 0xff,
               (size_t)(share_start(g->owned, lane + 1, s->lanes) - first) * sizeof(visit));
    }
    memset(s->reached, 0, (size_t)((g->owned + g->ghosts) / 64 + 2) * sizeof *s->reached);
    s->head = s->tail = s->found_arcs = s->depth = 0;
    if ((s->found = root >= 0)) {
        bit_claim(s->reached, (uint64_t)root);
        s->visits[root] = (visit){(uint32_t)root, 0};
        enqueue(s, &(uint32_t){(uint32_t)root}, 1);
    }
}

static void run(kernel_job *job) {
    bfs *s = job->state;
    double unexplored = 2 * (double)s->g->edges, vertices = (double)s->g->vertices, before = 0;
    double up_ratio = job->ctx->ranks > 1 ? MANY_RANKS_TURN_UP_RATIO : TURN_UP_RATIO;
    begin(s, job->root);
    for (bool upward = false;;) {
        double frontier[] = {(double)s->found, (double)s->found_arcs};
        kernel_reduce(job, frontier, COUNT_OF(frontier), MPI_SUM);
        if (frontier[0] == 0)
            return;
        bool growing = frontier[0] > before, was_upward = upward;
        /* A bottom-up step reads a bit for every vertex, which a small frontier does not repay. */
        upward = upward ? growing || frontier[0] > vertices / TURN_DOWN_RATIO
                        : growing && frontier[1] > fmax(unexplored / up_ratio, vertices / 64);
        before = frontier[0];
        unexplored -= frontier[1];
        if (was_upward && !upward)
            queue_fresh(s);
        s->depth++;
        (upward ? step_up : step_down)(s);
    }
}

static void check(kernel_job *job, double *depths) {
    const bfs *s = job->state;
    const graph *g = s->g;
    uint64_t *parents = NEW(job->ctx, uint64_t, g->owned);
    for (int64_t v = 0; parents && v < g->owned; v++) {
        visit seen = s->visits[v];
        depths[v] = seen.parent == NO_PARENT ? INFINITY : (double)seen.depth;
        if (seen.parent != NO_PARENT)
            parents[v] =
                seen.parent == TOLD_PARENT ? s->told_parents[v] : graph_global_id(g, seen.parent);
    }
    if (!collective_agree(job->ctx)) {
        search_extent extent = validate_search(job->ctx, g, job->root, depths, parents);
        job->findings.reached = extent.vertices;
        job->findings.traversed_edges = extent.edges;
        job->findings.depth = (int64_t)extent.farthest;
    }
    alloc_free(parents);
}

const kernel bfs_kernel = {
    "bfs",      sizeof(bfs),    .has_root = true,  .needs_undirected = true, .open = open_bfs,
    .run = run, .check = check, .close = close_bfs};
