/* Edges are kept in chunks, so that growing copies nothing and each chunk can be freed once it is
 * used. */
#include "graph/edges.h"

#include "base/text.h"
#include "comm/collective.h"
#include "graph/room.h"

enum {
    FIRST_CHUNK_EDGES = 4096,
    CHUNK_EDGES = (HUGE_PAGE_BYTES - CACHE_LINE_BYTES) / (2 * sizeof(uint32_t))
};

int edges_open(context *ctx, edge_set *set) {
    *set = (edge_set){.vertices = -1, .writers = NEW(ctx, edge_writer, ctx->resources.threads)};
    for (; set->writers && set->lanes < ctx->resources.threads; set->lanes++)
        set->writers[set->lanes].ctx = ctx;
    return collective_agree(ctx);
}

static bool close_chunk(edge_writer *writer) {
    if (!writer->open.ends)
        return true;
    edge_chunk *chunk = NEW(writer->ctx, edge_chunk, 1);
    if (!chunk)
        return false;
    *chunk = writer->open;
    chunk->next = writer->closed;
    writer->closed = chunk;
    writer->open = (edge_chunk){0};
    return true;
}

bool edges_start_chunk(edge_writer *writer, uint64_t id_bits, double weight) {
    edge_chunk *chunk = &writer->open;
    bool wide = chunk->wide || id_bits > UINT32_MAX, weighted = chunk->weights || weight != 1;
    size_t capacity = chunk->ends ? CHUNK_EDGES : FIRST_CHUNK_EDGES;
    if (writer->failed || !close_chunk(writer))
        return !(writer->failed = true);
    chunk->wide = wide;
    chunk->ends =
        context_allocate(writer->ctx, 2 * capacity, wide ? sizeof(uint64_t) : sizeof(uint32_t));
    chunk->weights = weighted ? NEW(writer->ctx, double, capacity) : NULL;
    writer->failed = !chunk->ends || (weighted && !chunk->weights);
    chunk->capacity = writer->failed ? 0 : capacity;
    return !writer->failed;
}

int64_t edges_added(const edge_set *set) {
    size_t count = 0;
    for (int lane = 0; lane < set->lanes; lane++) {
        count += set->writers[lane].open.count;
        for (const edge_chunk *chunk = set->writers[lane].closed; chunk; chunk = chunk->next)
            count += chunk->count;
    }
    return (int64_t)count;
}

int edges_seal(context *ctx, edge_set *set) {
    set->count = edges_added(set);
    size_t chunks = 0;
    for (int lane = 0; lane < set->lanes; lane++) {
        close_chunk(&set->writers[lane]);
        for (edge_chunk *chunk = set->writers[lane].closed; chunk; chunk = chunk->next)
            chunks++;
    }
    set->chunks = NEW(ctx, edge_chunk *, chunks);
    if (collective_agree(ctx))
        return ctx->failure.status;
    for (int lane = 0; lane < set->lanes; lane++) {
        edge_writer *writer = &set->writers[lane];
        set->id_bits |= writer->id_bits;
        for (; writer->closed; writer->closed = writer->closed->next) {
            set->chunks[set->chunk_count++] = writer->closed;

            set->weighted |= writer->closed->weights != NULL;
        }
    }
    collective_reduce(ctx, &set->id_bits, 1, MPI_UINT64_T, MPI_BOR);
    set->weighted = collective_any(ctx, set->weighted);
    return STATUS_OK;
}

void edge_chunk_free(edge_chunk **chunk) {
    if (!*chunk)
        return;
    alloc_free((*chunk)->ends);
    alloc_free((*chunk)->weights);
    alloc_free(*chunk);
    *chunk = NULL;
}

void edges_free(edge_set *set) {
    for (int lane = 0; lane < set->lanes; lane++) {
        edge_writer *writer = &set->writers[lane];
        alloc_free(writer->open.ends);
        alloc_free(writer->open.weights);
        while (writer->closed) {
            edge_chunk *chunk = writer->closed;
            writer->closed = chunk->next;
            edge_chunk_free(&chunk);
        }
    }
    for (int i = 0; i < set->chunk_count; i++)
        edge_chunk_free(&set->chunks[i]);
    alloc_free(set->chunks);
    alloc_free(set->writers);
    *set = (edge_set){0};
}

int edges_require_room(context *ctx, int64_t vertices, double edges, bool weighted,
                       const char *name) {
    if (vertices > MAX_VERTICES || vertices / ctx->ranks > MAX_RANK_VERTICES - 1)
        return context_fail(ctx, STATUS_BAD_INPUT,
                            "%s: %s vertices are too many for %d rank%s: the limits are "
                            "2^31 - 2 a rank and 2^40 - 1 in all",
                            name, text_count(vertices).text, ctx->ranks, plural(ctx->ranks));
    /* Each edge becomes two arcs, which exist as sort records and as CSR entries at once. */
    double edge_bytes = weighted ? 2 * (16 + 12) : 2 * ((vertices > 1 << 23 ? 8 : 4) + 4);
    char what[MESSAGE_BYTES];
    snprintf(what, sizeof what, "%s: a graph of %s vertices and %.0f edges", name,
             text_count(vertices).text, edges);
    return room_require(ctx, (8 * (double)vertices + edge_bytes * edges) / ctx->ranks, what);
}
