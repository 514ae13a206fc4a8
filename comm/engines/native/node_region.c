/* Neighbours tell each other where their regions are: an offset in a shared window, or a CUDA IPC
 * handle. */
#include "comm/engines/native/node_region.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/supports.h"

typedef struct invitation {
    size_t offset;
    char handle[GPU_HANDLE_BYTES];
} invitation;

static void list_peers(node_region *r, const bool *is_neighbor) {
    context *ctx = r->memory.ctx;
    const int *node_of = ctx->topology.node_of;
    r->peers = NEW(ctx, region_peer, ctx->ranks);
    for (int rank = 0; r->peers && is_neighbor && rank < ctx->ranks; rank++)
        if (is_neighbor[rank] && rank != ctx->rank && node_of[rank] == node_of[ctx->rank])
            r->peers[r->peer_count++].rank = rank;
}

static void make_own(node_region *r, invitation *mine) {
    const memory *m = &r->memory;
    char why[MESSAGE_BYTES];
    if (m->gpu) {
        if ((r->own = memory_allocate_zeroed(m, r->bytes)) &&
            !gpu_export(m->gpu, r->own, mine->handle))
            memory_note_gpu_failure(m, STATUS_UNAVAILABLE, "share its device buffer");
        return;
    }
    if (!m->ctx->topology.nodes_share_memory)
        context_fail(m->ctx, STATUS_UNAVAILABLE, NODES_CANNOT_SHARE);
    else if (!collective_would_fit(m->ctx, (double)r->bytes, why) ||
             !supports_windows(m->ctx, (double)r->bytes, why))
        context_fail(m->ctx, STATUS_UNAVAILABLE, "%s", why);
    if (!node_memory_open(m->ctx, r->bytes, &r->shared)) {
        r->own = r->shared.own;
        mine->offset = (size_t)(r->own - r->shared.all);
    }
}

static void trade(node_region *r, const invitation *mine, invitation *heard,
                  MPI_Request *requests) {
    context *ctx = r->memory.ctx;
    for (int i = 0; i < r->peer_count; i++) {
        CHECKED(ctx, MPI_Irecv(&heard[i], sizeof *heard, MPI_BYTE, r->peers[i].rank, TAG_SETUP,
                               ctx->comm, &requests[i]));
        CHECKED(ctx, MPI_Isend(mine, sizeof *mine, MPI_BYTE, r->peers[i].rank, TAG_SETUP, ctx->comm,
                               &requests[r->peer_count + i]));
    }
    wait_requests(ctx, 2 * r->peer_count, requests);
}

/* Frees `is_neighbor`, which has an item for each rank, or is NULL after a failure. */
static int open_among(node_region *r, bool *is_neighbor, const memory *m, size_t bytes) {
    context *ctx = m->ctx;
    invitation mine = {0};
    *r = (node_region){*m, .bytes = bytes};
    list_peers(r, is_neighbor);
    alloc_free(is_neighbor);
    invitation *heard = NEW(ctx, invitation, r->peer_count);
    MPI_Request *requests = NEW(ctx, MPI_Request, 2 * r->peer_count);
    make_own(r, &mine);
    if (!collective_agree(ctx))
        trade(r, &mine, heard, requests);
    for (int i = 0; i < r->peer_count && !ctx->failure.status; i++) {
        /* Importing enables peer access, where the two cards allow it. */
        r->peers[i].base =
            m->gpu ? gpu_import(m->gpu, heard[i].handle) : r->shared.all + heard[i].offset;
        if (!r->peers[i].base)
            memory_note_gpu_failure(m, STATUS_UNAVAILABLE, CANNOT_MAP_NEIGHBOR);
    }
    alloc_free(heard);
    alloc_free(requests);
    return collective_agree(ctx);
}

/* Both sides count, since data may go either way on any link. */
int node_region_open(node_region *r, const halo_shape *shape, const memory *m, size_t bytes) {
    const halo_side *sides[] = {&shape->map.owned, &shape->map.ghosts};
    bool *is_neighbor = NEW(m->ctx, bool, m->ctx->ranks);
    for (size_t side = 0; is_neighbor && side < COUNT_OF(sides); side++)
        for (int i = 0; i < sides[side]->count; i++)
            is_neighbor[sides[side]->links[i].rank] = true;
    return open_among(r, is_neighbor, m, bytes);
}

int node_region_open_for_plan(node_region *r, const plan *p, const memory *m, size_t bytes) {
    bool *is_neighbor = NEW(m->ctx, bool, m->ctx->ranks);
    for (int rank = 0; is_neighbor && rank < m->ctx->ranks; rank++)
        is_neighbor[rank] = plan_find(&p->out, rank) >= 0 || plan_find(&p->in, rank) >= 0;
    return open_among(r, is_neighbor, m, bytes);
}

void node_region_close(node_region *r) {
    const memory *m = &r->memory;
    if (m->gpu) {
        memory_finish(m);
        for (int i = 0; i < r->peer_count; i++)
            if (r->peers[i].base)
                gpu_unimport(m->gpu, r->peers[i].base);
        /* Every importer must let go before the owner frees. */
        collective_barrier(m->ctx);
        memory_free(m, r->own);
    }
    node_memory_close(m->ctx, &r->shared);
    alloc_free(r->peers);
    *r = (node_region){0};
}

static int compare_rank(const void *rank, const void *entry) {
    return *(const int *)rank - ((const region_peer *)entry)->rank;
}

int node_region_find(const node_region *r, int rank) {
    const region_peer *found =
        bsearch(&rank, r->peers, (size_t)r->peer_count, sizeof *r->peers, compare_rank);
    return found ? (int)(found - r->peers) : -1;
}

char *node_region_base(const node_region *r, int rank) {
    return rank == r->memory.ctx->rank ? r->own : r->peers[node_region_find(r, rank)].base;
}

int node_region_holding(const halo_shape *shape, const char *values, const halo_side *side,
                        size_t *offset) {
    for (int i = 0; i < shape->arrays->count; i++) {
        const node_region *region = shape->arrays->items[i].sharing;
        *offset = (uintptr_t)values - (uintptr_t)shape->arrays->items[i].values;
        if (region && *offset < region->bytes &&
            side->entries * shape->element.bytes <= region->bytes - *offset)
            return i;
    }
    return -1;
}
