/* Calls that an open halo refuses, and neighbours that come too late. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "tests/library/ring.h"

#define REFUSED(call) EXPECT(call, FIRN_ERROR_ARGUMENT)

static int begin_reduce(ring *r, MPI_Op op) {
    return firn_halo_reduce_begin(r->halo, r->values + r->owned, r->values, op);
}

static int begin_update(ring *r) {
    return firn_halo_update_begin(r->halo, r->values, r->values + r->owned);
}

/* A refusal must leave the exchange that is in flight, and the next one, unharmed. */
static void call_out_of_turn(const char *engine) {
    ring r;
    void *values = NULL;
    int64_t figure = 0;
    ring_open(&r, MPI_COMM_WORLD, 2, engine, NULL);
    REFUSED(firn_halo_update_end(r.halo));
    REFUSED(firn_halo_reduce_end(r.halo));
    REFUSED(begin_reduce(&r, MPI_PROD));
    REFUSED(begin_reduce(&r, MPI_OP_NULL));
    REFUSED(firn_halo_figure(r.halo, "luck", &figure));
    check_message("luck");

    ring_begin(&r);
    REFUSED(begin_update(&r));
    REFUSED(begin_reduce(&r, MPI_SUM));
    REFUSED(firn_halo_reduce_end(r.halo));
    REFUSED(firn_halo_allocate(r.halo, &values));
    SUCCEED(firn_halo_update_end(r.halo));
    ring_check_ghosts(&r);
    REFUSED(firn_halo_update_end(r.halo));

    SUCCEED(begin_reduce(&r, MPI_MAX));
    REFUSED(begin_update(&r));
    REFUSED(firn_halo_update_end(r.halo));
    SUCCEED(firn_halo_reduce_end(r.halo));
    ring_update(&r);

    /* Freeing ends the exchange, and a second time does nothing. */
    ring_begin(&r);
    ring_close(&r);
    ring_check_ghosts(&r);
    ring_close(&r);
}

static void call_closed_direction(const char *engine) {
    ring r;
    ring_open(&r, MPI_COMM_WORLD, 1, engine, "direction=update");
    REFUSED(begin_reduce(&r, MPI_SUM));
    ring_update(&r);
    ring_close(&r);
    ring_open(&r, MPI_COMM_WORLD, 1, engine, "direction=reduce");
    REFUSED(begin_update(&r));
    ring_close(&r);
}

static void reduce_wrong_types(void) {
    const struct {
        MPI_Datatype type;
        MPI_Op op;
    } pairs[] = {{MPI_BYTE, MPI_SUM},
                 {MPI_CHAR, MPI_MAX},
                 {MPI_DOUBLE_INT, MPI_MIN},
                 {MPI_DOUBLE_INT, MPI_MAXLOC},
                 {MPI_C_FLOAT_COMPLEX, MPI_MIN},
                 {MPI_C_DOUBLE_COMPLEX, MPI_MAX},
                 {MPI_INT, MPI_BOR}};
    for (int i = 0; i < LENGTH(pairs); i++) {
        ring r;
        describe("type and operation %d", i);
        ring_prepare(&r, MPI_COMM_WORLD, 1, "isend", NULL);
        r.type = pairs[i].type;
        SUCCEED(ring_create(&r));
        REFUSED(begin_reduce(&r, pairs[i].op));
        ring_close(&r);
    }
}

void test_out_of_turn(const request *r) {
    for (int i = 0; i < r->engine_count; i++) {
        describe("engine %s", r->engines[i]);
        call_out_of_turn(r->engines[i]);
        call_closed_direction(r->engines[i]);
    }
    reduce_wrong_types();
}

/* Only rank 0 has ghosts. Their owner begins after rank 0 has given up, so no clock decides. */
static void miss_deadline(const char *engine, int late) {
    ring r;
    int rank = rank_in(MPI_COMM_WORLD);
    ring_prepare(&r, MPI_COMM_WORLD, 1, engine, "deadline=100ms");
    r.ghosts = rank == 0 ? RING_GHOSTS : 0;
    for (int ghost = 0; ghost < RING_GHOSTS; ghost++)
        r.ranks[ghost] = late;
    SUCCEED(ring_create(&r));
    if (rank == 0) {
        char awaited[32];
        snprintf(awaited, sizeof awaited, "rank %d", late);
        ring_begin(&r);
        EXPECT(firn_halo_update_end(r.halo), FIRN_ERROR_DEADLINE);
        CHECK(strstr(firn_error_message(), awaited), "'%s' does not name %s", firn_error_message(),
              awaited);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 0) {
        ring_begin(&r);
        int status = firn_halo_update_end(r.halo);
        if (status != FIRN_ERROR_DEADLINE)
            SUCCEED(status);
    }
    firn_halo_free(&r.halo);
    CHECK(!r.halo, "freeing left the handle set");
}

void test_deadline(const request *r) {
    for (int i = 0; i < r->engine_count; i++) {
        ring patient;
        describe("engine %s", r->engines[i]);
        miss_deadline(r->engines[i], size_of(MPI_COMM_WORLD) - 1);
        ring_open(&patient, MPI_COMM_WORLD, 1, r->engines[i], "deadline=50s");
        ring_update(&patient);
        ring_close(&patient);
    }
}

/* As after a begin that failed on one rank. */
void test_uneven_free(const request *r) {
    for (int i = 0; i < r->engine_count; i++) {
        static ring uneven;
        describe("engine %s", r->engines[i]);
        ring_open(&uneven, MPI_COMM_WORLD, 2, r->engines[i], NULL);
        if (rank_in(MPI_COMM_WORLD) == 0)
            ring_begin(&uneven);
        EXPECT(firn_halo_free(&uneven.halo), FIRN_ERROR_EXCHANGE);
    }
}

void test_locale(const request *r) {
    ring plain;
    CHECK(setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',', "no decimal comma");
    ring_open(&plain, MPI_COMM_WORLD, 1, r->engines[0], "deadline=50.5s max-memory=1.5G");
    ring_close(&plain);
    CHECK(*localeconv()->decimal_point == ',', "the locale has changed");
}
