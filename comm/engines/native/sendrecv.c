/* MPI_Sendrecv, for a plan with one message each way: the `ring` command's engine. */
#include "comm/context.h"
#include "comm/engine.h"

static int open_sendrecv(channel *w) {
    return w->ctx->failure.status;
}

static void nothing(channel *w) {
    (void)w;
}

static void exchange(channel *w) {
    const link_plan *to = w->plan->out.links, *from = w->plan->in.links;
    if (w->plan->out.count)
        CHECKED(w->ctx, MPI_Sendrecv(w->send_at[0], (int)to->bytes, MPI_BYTE, to->rank, TAG_DATA,
                                     w->receive_at[0], (int)from->bytes, MPI_BYTE, from->rank,
                                     TAG_DATA, w->ctx->comm, MPI_STATUS_IGNORE));
}

const engine sendrecv_engine = {"sendrecv", .open = open_sendrecv, .close = nothing,
                                .start = nothing, .wait = exchange};
