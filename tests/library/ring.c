#include "tests/library/ring.h"

#include <string.h>

int64_t ring_owned_by(int rank) {
    return 2 * RING_GHOSTS + rank;
}

void ring_prepare(ring *r, MPI_Comm comm, int stride, const char *engine, const char *options) {
    int rank = rank_in(comm), next = (rank + 1) % size_of(comm);
    *r = (ring){comm, ring_owned_by(rank), RING_GHOSTS, .type = MPI_DOUBLE, .width = 1};
    r->values = r->storage;
    for (int ghost = 0; ghost < RING_GHOSTS; ghost++) {
        r->ranks[ghost] = next;
        r->indices[ghost] = ghost * stride;
    }
    if (engine)
        append(r->options, "engine=%s", engine);
    if (options)
        append(r->options, "%s", options);
}

int ring_create(ring *r) {
    return firn_halo_create(r->comm, r->owned, r->ghosts, r->ranks, r->indices, r->type, r->width,
                            *r->options ? r->options : NULL, &r->halo);
}

void ring_open(ring *r, MPI_Comm comm, int stride, const char *engine, const char *options) {
    ring_prepare(r, comm, stride, engine, options);
    SUCCEED(ring_create(r));
}

void ring_allocate(ring *r) {
    SUCCEED(firn_halo_allocate(r->halo, (void **)&r->values));
}

void ring_close(ring *r) {
    SUCCEED(firn_halo_free(&r->halo));
    CHECK(!r->halo, "freeing left the handle set");
}

static double value_of(const ring *r, int rank, int64_t index) {
    return (double)((index * MAX_RANKS + rank) * 1000 + r->updates);
}

void ring_begin(ring *r) {
    int rank = rank_in(r->comm);
    r->updates++;
    for (int64_t index = 0; index < r->owned; index++)
        r->values[index] = value_of(r, rank, index);
    SUCCEED(firn_halo_update_begin(r->halo, r->values, r->values + r->owned));
}

void ring_check_ghosts(const ring *r) {
    for (int ghost = 0; ghost < r->ghosts; ghost++) {
        double seen = r->values[r->owned + ghost];
        double expected = value_of(r, r->ranks[ghost], r->indices[ghost]);
        CHECK(seen == expected, "ghost %d is %.0f, not %.0f", ghost, seen, expected);
    }
}

void ring_update(ring *r) {
    ring_begin(r);
    SUCCEED(firn_halo_update_end(r->halo));
    ring_check_ghosts(r);
}

void check_message(const char *words) {
    char copy[TEXT_BYTES] = "", *rest = copy;
    append(copy, "%s", words);
    while (rest)
        if (strcasestr(firn_error_message(), strsep(&rest, " ")))
            return;
    CHECK(false, "the message '%s' has none of: %s", firn_error_message(), words);
}
