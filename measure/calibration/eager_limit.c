/* An eager send completes although no receive is posted. Nothing is timed. Instead, a few short
 * round trips follow the message, which lets both ends make progress; if it is still incomplete
 * after those, it is not eager. */
#include "measure/calibration/eager_limit.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/engine.h"

enum { ROUND_TRIPS = 8 };

static bool send_unasked(context *ctx, int peer, const char *buffer, int bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0, echo = 0;
    CHECKED(ctx, MPI_Isend(buffer, bytes, MPI_BYTE, peer, TAG_DATA, ctx->comm, &request));
    for (int trip = 0; trip < ROUND_TRIPS && !done; trip++) {
        CHECKED(ctx, MPI_Test(&request, &done, MPI_STATUS_IGNORE));
        collective_send(ctx, &done, sizeof done, peer);
        collective_receive(ctx, &echo, sizeof echo, peer);
    }
    wait_requests(ctx, 1, &request);
    return done;
}

static bool receive_late(context *ctx, char *buffer, int bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0;
    for (int trip = 0; trip < ROUND_TRIPS && !done; trip++) {
        collective_receive(ctx, &done, sizeof done, 0);
        collective_send(ctx, &done, sizeof done, 0);
    }
    CHECKED(ctx, MPI_Irecv(buffer, bytes, MPI_BYTE, 0, TAG_DATA, ctx->comm, &request));
    wait_requests(ctx, 1, &request);
    return done;
}

/* Doubles the size until a send waits, and then bisects. */
static int search(context *ctx, int peer, char *buffer, int most_bytes) {
    int eager = 0, waits = most_bytes + 1;
    while (eager + 1 < waits) {
        int bytes = waits > most_bytes ? LESSER(2 * eager + 1024, most_bytes) : (eager + waits) / 2;
        bool done =
            ctx->rank ? receive_late(ctx, buffer, bytes) : send_unasked(ctx, peer, buffer, bytes);
        *(done ? &eager : &waits) = bytes;
    }
    return eager;
}

double eager_limit_find(context *ctx, int peer, int most_bytes) {
    bool takes_part = ctx->rank == 0 || ctx->rank == peer;
    char *buffer = NEW(ctx, char, takes_part ? most_bytes : 0);
    int64_t limit = 0;
    if (!collective_agree(ctx))
        limit = collective_max(ctx, takes_part ? search(ctx, peer, buffer, most_bytes) : 0);
    alloc_free(buffer);
    return limit < most_bytes ? (double)limit : INFINITY;
}
