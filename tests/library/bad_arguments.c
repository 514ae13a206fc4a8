/* A mistake on one rank fails firn_halo_create on all, and the program goes on. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/library/ring.h"

typedef enum {
    OWNER,
    INDEX,
    OWNED_COUNT,
    GHOST_COUNT,
    WIDTH,
    NULL_TYPE,
    DERIVED_TYPE,
    OTHER_TYPE,
    OPTION,
    ENVIRONMENT
} target;

typedef struct mistake {
    target where;
    int64_t number;
    const char *named; /* the message must hold one of these words */
    const char *options;
} mistake;

static void spoil(ring *r, const mistake *m, MPI_Datatype derived) {
    switch (m->where) {
    case OWNER:
        r->ranks[RING_GHOSTS - 1] = (int)m->number;
        break;
    case INDEX:
        r->indices[RING_GHOSTS - 1] = m->number;
        break;
    case OWNED_COUNT:
        r->owned = m->number;
        break;
    case GHOST_COUNT:
        r->ghosts = m->number;
        break;
    case WIDTH:
        r->width = (int)m->number;
        break;
    case NULL_TYPE:
        r->type = MPI_DATATYPE_NULL;
        break;
    case DERIVED_TYPE:
        r->type = derived;
        break;
    case OTHER_TYPE:
        r->type = MPI_FLOAT;
        break;
    case OPTION:
        ring_prepare(r, r->comm, 1, NULL, m->options);
        break;
    case ENVIRONMENT:
        setenv("FIRN_OPTIONS", m->options, 1);
        break;
    }
}

static void check_refusal(ring *r, int status, const char *named) {
    r->halo = (firn_halo *)r;
    EXPECT(ring_create(r), status);
    unsetenv("FIRN_OPTIONS");
    CHECK(!r->halo, "a failure left the handle set");
    check_message(named);
    ring_open(r, MPI_COMM_WORLD, 2, "isend", NULL);
    ring_update(r);
    ring_close(r);
}

static void make_mistakes(const char *engine, int culprit, MPI_Datatype derived) {
    int ranks = size_of(MPI_COMM_WORLD);
    int64_t past_the_end = ring_owned_by((culprit + 1) % ranks);
    char index_text[32];
    snprintf(index_text, sizeof index_text, "%lld", (long long)past_the_end);
    const mistake mistakes[] = {
        {OWNER, ranks, "owner"},
        {OWNER, -77, "-77"},
        {INDEX, past_the_end, index_text},
        {OWNED_COUNT, -1, "owned"},
        {INDEX, -55, "-55"},
        {GHOST_COUNT, -1, "ghosts"},
        {INDEX, (1LL << 32) + 1, "4294967297"},
        {OWNED_COUNT, 1LL << 32, "owned"},
        {WIDTH, 0, "width"},
        {GHOST_COUNT, 1LL << 32, "ghosts"},
        {NULL_TYPE, 0, "type"},
        {WIDTH, -1, "width"},
        {DERIVED_TYPE, 0, "type"},
        {OPTION, 0, "colour", "colour=blue"},
        {OPTION, 0, "pigeon", "engine=pigeon"},
        {OPTION, 0, "paper", "memory=paper"},
        {OPTION, 0, "hurry", "hurry"},
        {OPTION, 0, "soon deadline", "deadline=soon"},
        {OPTION, 0, "ranks-per-node", "ranks-per-node=-2"},
        {ENVIRONMENT, 0, "owl", "engine=owl"},
        /* Each of these would be right if all ranks gave it. */
        {WIDTH, 2, "width"},
        {OPTION, 0, "option engine", "engine=ineighbor"},
        {OTHER_TYPE, 0, "type"},
        {ENVIRONMENT, 0, "option direction", "direction=update"},
    };
    for (int i = 0; i < LENGTH(mistakes); i++) {
        ring r;
        describe("engine %s, mistake %d on rank %d", engine, i, culprit);
        ring_prepare(&r, MPI_COMM_WORLD, 1, engine, NULL);
        if (rank_in(MPI_COMM_WORLD) == culprit)
            spoil(&r, &mistakes[i], derived);
        check_refusal(&r, FIRN_ERROR_ARGUMENT, mistakes[i].named);
    }
}

/* The seed gives the rank at fault. */
void test_bad_arguments(const request *r) {
    static const char *const unavailable[] = {"allgather", "cuda-ipc"};
    describe("before any call");
    CHECK(!*firn_error_message(), "the message is '%s'", firn_error_message());
    MPI_Datatype derived;
    MPI_Type_contiguous(1, MPI_DOUBLE, &derived);
    MPI_Type_commit(&derived);
    for (int seed = r->first_seed; seed < r->first_seed + r->cases; seed++)
        make_mistakes(r->engines[seed % r->engine_count], seed % size_of(MPI_COMM_WORLD), derived);
    MPI_Type_free(&derived);
    for (int i = 0; i < LENGTH(unavailable); i++) {
        ring refused;
        describe("engine %s on the host", unavailable[i]);
        ring_prepare(&refused, MPI_COMM_WORLD, 1, unavailable[i], NULL);
        check_refusal(&refused, FIRN_ERROR_UNAVAILABLE, unavailable[i]);
    }
}
