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

/* Merges the two sides, since data may go either way on any link. */
static void list_peers(node_region *r, const halo_map *map) {
    context *ctx = r->memory.ctx;
    const int *node_of = ctx->topology.node_of;
    const halo_side *a = &map->owned, *b = &map->ghosts;
    r->peers = NEW(ctx, region_peer, a->count + b->count);
    for (int i = 0, k = 0; r->peers && (i < a->count || k < b->count);) {
        int rank = LESSER(i < a->count ? a->links[i].rank : ctx->ranks,
                          k < b->count ? b->links[k].rank : ctx->ranks);
        i += i < a->count && a->links[i].rank == rank;
        k += k < b->count && b->links[k].rank == rank;
        if (rank != ctx->rank && node_of[rank] == node_of[ctx->rank])
            r->peers[r->peer_count++].rank = rank;
    }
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

int node_region_open(node_region *r, const halo_shape *shape, const memory *m, size_t bytes) {
    context *ctx = m->ctx;
    invitation mine = {0};
    *r = (node_region){*m, .bytes = bytes};
    list_peers(r, &shape->map);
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
