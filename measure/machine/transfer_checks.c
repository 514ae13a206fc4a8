/* Every rank's block has its own payload, and every byte that arrives is checked. */
#include "measure/machine/transfer_checks.h"

#include "comm/collective.h"
#include "comm/engine.h"
#include "measure/payload.h"
#include "measure/watchdog.h"

static const transfer_check checks[] = {
    {"host send and receive", false, false, false},
    {"host Allgather", false, false, true},
    {"device-to-host send", true, false, false},
    {"device Allgather", true, true, true},
};

const transfer_check *transfer_check_at(size_t index) {
    return index < COUNT_OF(checks) ? &checks[index] : NULL;
}

static payload block_of(int rank, uint64_t round, size_t bytes) {
    return (payload){random_mix((uint64_t)rank), round, 0, NULL, 1, bytes};
}

int transfer_check_run(context *ctx, const transfer_check *check, gpu *g, size_t bytes) {
    memory from = {ctx, g, check->from_device ? SPACE_DEVICE : SPACE_HOST},
           to = {ctx, g, check->to_device ? SPACE_DEVICE : SPACE_HOST};
    int blocks = check->allgather ? ctx->ranks : 1,
        previous = (ctx->rank + ctx->ranks - 1) % ctx->ranks;
    char *send = memory_allocate(&from, bytes),
         *receive = memory_allocate(&to, (size_t)blocks * bytes);
    if (!collective_agree(ctx)) {
        payload own = block_of(ctx->rank, 1, bytes),
                stale = block_of(ctx->rank, 0, (size_t)blocks * bytes);
        payload_fill(&from, send, &own);
        payload_fill(&to, receive, &stale);
        memory_finish(&from);
        watchdog_arm(ctx, check->name, "the other ranks");
        if (check->allgather)
            CHECKED(ctx, MPI_Allgather(send, (int)bytes, MPI_BYTE, receive, (int)bytes, MPI_BYTE,
                                       ctx->comm));
        else
            CHECKED(ctx, MPI_Sendrecv(send, (int)bytes, MPI_BYTE, (ctx->rank + 1) % ctx->ranks,
                                      TAG_DATA, receive, (int)bytes, MPI_BYTE, previous, TAG_DATA,
                                      ctx->comm, MPI_STATUS_IGNORE));
        watchdog_disarm();
        for (int block = 0; block < blocks; block++) {
            int sender = check->allgather ? block : previous;
            payload expected = block_of(sender, 1, bytes);
            int64_t wrong = payload_check(&to, receive + (size_t)block * bytes, &expected);
            if (wrong >= 0)
                context_fail(ctx, STATUS_WRONG_DATA,
                             "wrong data from rank %d to rank %d (on %s): byte %lld of the %s",
                             sender, ctx->rank, ctx->topology.host, (long long)wrong, check->name);
        }
    }
    memory_free(&from, send);
    memory_free(&to, receive);
    return collective_agree(ctx);
}
