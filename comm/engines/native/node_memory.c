/* An MPI shared window, in which the ranks' parts follow each other. */
#include "comm/engines/native/node_memory.h"

#include <string.h>
#include <sys/mman.h>

#include "comm/collective.h"
#include "comm/engine.h"
#include "comm/engines/native/window.h"
#include "comm/supports.h"

static void map_window(context *ctx, MPI_Comm node, size_t bytes, node_memory *m) {
    int unit = 0, ranks = 0;
    MPI_Aint size = 0;
    char *own = NULL, *last = NULL;
    m->own_bytes = round_up(bytes + 1, PAGE_BYTES);
    /* The window itself need not begin a page. */
    if (!TRIED_TOGETHER(ctx, node,
                        MPI_Win_allocate_shared((MPI_Aint)(m->own_bytes + PAGE_BYTES), 1,
                                                MPI_INFO_NULL, node, &own, &m->win))) {
        supports_advise_on_window(ctx, true);
        return;
    }
    m->all = own;
    if (!TRIED(ctx, MPI_Win_set_errhandler(m->win, MPI_ERRORS_RETURN)) ||
        !TRIED(ctx, MPI_Comm_size(node, &ranks)) ||
        !TRIED(ctx, MPI_Win_shared_query(m->win, 0, &size, &unit, &m->all)) ||
        !TRIED(ctx, MPI_Win_shared_query(m->win, ranks - 1, &size, &unit, &last)))
        return;
    m->all_bytes = (size_t)(last + size - m->all);
    m->own = own + -(uintptr_t)own % PAGE_BYTES;
    madvise(m->own, m->own_bytes, MADV_HUGEPAGE);
    /* The first touch puts the pages beside this rank's core. */
    memset(m->own, 0, m->own_bytes);
}

int node_memory_open(context *ctx, size_t bytes, node_memory *m) {
    MPI_Comm node;
    *m = (node_memory){0};
    if (!window_check_communicators(ctx) &&
        TRIED_TOGETHER(
            ctx, ctx->comm,
            MPI_Comm_split(ctx->comm, ctx->topology.node_of[ctx->rank], ctx->rank, &node))) {
        map_window(ctx, node, bytes, m);
        CHECKED(ctx, MPI_Comm_free(&node));
    }
    return collective_agree(ctx);
}

void node_memory_close(context *ctx, node_memory *m) {
    if (m->all)
        CHECKED(ctx, MPI_Win_free(&m->win));
    m->all = NULL;
}
