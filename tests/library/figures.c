/* What a halo says about itself: its engine and its figures. */
#include <stdlib.h>
#include <string.h>

#include "tests/library/ring.h"

static int64_t figure(const ring *r, const char *name) {
    int64_t value = -1;
    SUCCEED(firn_halo_figure(r->halo, name, &value));
    return value;
}

static void check_figure(const char *name, int64_t value, int64_t expected) {
    CHECK(value == expected, "%s is %lld, not %lld", name, (long long)value, (long long)expected);
}

/* The last rank has no ghosts, so that the two directions differ. */
static void count_isend(int stride) {
    ring r;
    int rank = rank_in(MPI_COMM_WORLD);
    bool has_ghosts = rank<size_of(MPI_COMM_WORLD) - 1, is_mirrored = rank> 0;
    int64_t bytes = RING_GHOSTS * sizeof(double);
    describe("isend, stride %d", stride);
    ring_prepare(&r, MPI_COMM_WORLD, stride, "isend", NULL);
    r.ghosts *= has_ghosts;
    SUCCEED(ring_create(&r));
    ring_update(&r);
    ring_update(&r);
    const struct {
        const char *name;
        int64_t expected;
    } figures[] = {{"update_messages", is_mirrored},
                   {"update_bytes", is_mirrored * bytes},
                   {"reduce_messages", has_ghosts},
                   {"reduce_bytes", has_ghosts * bytes},
                   {"copied_bytes", stride > 1 ? is_mirrored * bytes : 0}};
    for (int i = 0; i < LENGTH(figures); i++)
        check_figure(figures[i].name, figure(&r, figures[i].name), figures[i].expected);
    ring_close(&r);
}

/* Either end of a link may do the copying, so only the total is fixed. */
static void copy_once(const char *options, int stride) {
    ring r;
    describe("shared %s, stride %d", options, stride);
    ring_open(&r, MPI_COMM_WORLD, stride, "shared", options);
    ring_allocate(&r);
    for (int round = 0; round < 4; round++) {
        ring_update(&r);
        int64_t copied = figure(&r, "copied_bytes");
        MPI_Allreduce(MPI_IN_PLACE, &copied, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
        check_figure("the sum of copied_bytes", copied,
                     size_of(MPI_COMM_WORLD) * r.ghosts * (int64_t)sizeof(double));
    }
    ring_close(&r);
}

static void check_choice(ring *r) {
    const char *engines[] = {firn_halo_engine(r->halo), firn_halo_reduce_engine(r->halo)};
    for (int i = 0; i < LENGTH(engines); i++) {
        CHECK(*engines[i] && strcmp(engines[i], "auto") != 0, "the engine is '%s'", engines[i]);
        check_same_on_all_ranks(r->comm, engines[i]);
    }
    CHECK(figure(r, "choosing_us") > 0, "choosing took no time");
    ring_update(r);
}

static void choose_by_default(void) {
    ring r;
    describe("no options");
    ring_open(&r, MPI_COMM_WORLD, 2, NULL, NULL);
    check_choice(&r);
    ring_allocate(&r);
    check_choice(&r);
    ring_close(&r);
}

/* The variable replaces the keys that it names, and leaves the others. */
static void override_options(void) {
    ring r;
    describe("FIRN_OPTIONS");
    setenv("FIRN_OPTIONS", "engine=persistent", 1);
    ring_open(&r, MPI_COMM_WORLD, 1, "isend", "direction=update");
    unsetenv("FIRN_OPTIONS");
    const char *engine = firn_halo_engine(r.halo);
    EXPECT(firn_halo_reduce_begin(r.halo, r.values + r.owned, r.values, MPI_SUM),
           FIRN_ERROR_ARGUMENT);
    ring_update(&r);
    ring_close(&r);
    CHECK(!strcmp(engine, "persistent"), "the engine is '%s'", engine);
}

void test_figures(const request *r) {
    (void)r;
    for (int stride = 1; stride <= 2; stride++) {
        count_isend(stride);
        copy_once("copy=auto", stride);
        copy_once("copy=push", stride);
        copy_once("copy=pull", stride);
    }
    choose_by_default();
    override_options();
}
