/* `isend`: MPI_Irecv and MPI_Isend for every message. `null` makes the same calls to nobody. */
#include "comm/engines/waves.h"

static int open_isend(channel *w) {
    waves_open(w->state, w, ALL_LINKS);
    return w->ctx->failure.status;
}

static void close_isend(channel *w) {
    waves_close(w->state);
}

static void rebind(channel *w) {
    waves_rebind(w->state);
}

static void start(channel *w) {
    waves_start(w->state);
}

static bool progress(channel *w) {
    return waves_progress(w->state);
}

static void finish(channel *w) {
    waves_wait(w->state);
}

#define ISEND_CALLS                                                                \
    .state_bytes = sizeof(waves), .sends_in_place = IN_PLACE_ANY_LINK,             \
    .receives_in_place = IN_PLACE_ANY_LINK, .moves_alone = true, .rebind = rebind, \
    .open = open_isend, .close = close_isend, .start = start, .progress = progress, .wait = finish

const engine isend_engine = {"isend", ISEND_CALLS};
const engine null_engine = {"null", .delivers_nothing = true, ISEND_CALLS};
