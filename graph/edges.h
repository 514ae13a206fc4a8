/* Edges as a reader or a generator yields them: in any order, on any rank, repeats included. */
#pragma once

#include "comm/context.h"

#define MAX_VERTICES (((int64_t)1 << 40) - 1)
#define MAX_RANK_VERTICES (((int64_t)1 << 31) - 2)

/* A chunk has 32-bit ids and no weights. An edge that needs wider ids or a weight starts a new
 * chunk. */
typedef struct edge_chunk {
    struct edge_chunk *next;
    size_t count, capacity;
    bool wide; /* `ends` holds pairs of uint64_t, not of uint32_t */
    void *ends;
    double *weights; /* NULL when all are 1 */
} edge_chunk;

/* Each lane appends through a writer of its own. */
typedef struct edge_writer {
    _Alignas(CACHE_LINE_BYTES) edge_chunk open;
    edge_chunk *closed;
    uint64_t id_bits; /* every id so far, or-ed together */
    context *ctx;
    bool failed;
} edge_writer;

typedef struct edge_set {
    int64_t vertices; /* -1 while the ids are an edge list's own, and not 0..vertices-1 */
    /* The edge count that the header promises once repeats are merged, or 0. */
    int64_t declared_edges;
    bool one_way; /* an edge is an arc from its first end, and has no reverse */
    int lanes;
    edge_writer *writers;

    /* Filled by edges_seal. */
    edge_chunk **chunks;
    int chunk_count;
    int64_t count;
    uint64_t id_bits;
    bool weighted;
} edge_set;

/* Both are collective. */
int edges_open(context *ctx, edge_set *set);
int edges_seal(context *ctx, edge_set *set);

/* The number of edges on this rank, before the set is sealed. */
int64_t edges_added(const edge_set *set);

void edges_free(edge_set *set);
void edge_chunk_free(edge_chunk **chunk);

/* Collective. Refuses, before any work, a graph of this size that cannot be held. */
int edges_require_room(context *ctx, int64_t vertices, double edges, bool weighted,
                       const char *name);

bool edges_start_chunk(edge_writer *writer, uint64_t id_bits, double weight);

SPECIALISED uint64_t chunk_end(const void *ends, size_t index, bool wide) {
    return wide ? ((const uint64_t *)ends)[index] : ((const uint32_t *)ends)[index];
}

SPECIALISED void chunk_set_end(void *ends, size_t index, bool wide, uint64_t id) {
    if (wide)
        ((uint64_t *)ends)[index] = id;
    else
        ((uint32_t *)ends)[index] = (uint32_t)id;
}

/* Running out of memory is noted in the context, and the edge is dropped. */
SPECIALISED void edges_add(edge_writer *writer, uint64_t u, uint64_t v, double weight) {
    edge_chunk *chunk = &writer->open;
    if (UNLIKELY(chunk->count == chunk->capacity || ((u | v) > UINT32_MAX && !chunk->wide) ||
                 (weight != 1 && !chunk->weights)) &&
        !edges_start_chunk(writer, u | v, weight))
        return;
    size_t index = chunk->count++;
    writer->id_bits |= u | v;
    if (chunk->weights)
        chunk->weights[index] = weight;
    chunk_set_end(chunk->ends, 2 * index, chunk->wide, u);
    chunk_set_end(chunk->ends, 2 * index + 1, chunk->wide, v);
}
