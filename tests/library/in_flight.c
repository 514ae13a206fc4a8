/* Exchanges that overlap each other, and the program's own use of MPI. */
#include <unistd.h>

#include "tests/library/trial.h"

enum { HALOS = 5, OWN_TAG = 7, LATE_MICROSECONDS = 2000 };

static void open_with_arrays(trial *t, const recipe *from, MPI_Comm comm) {
    CHECK(trial_open(t, from, comm), "unavailable: %s", firn_error_message());
    for (int i = 0; i < LIBRARY_ARRAYS; i++)
        trial_allocate(t);
}

/* Every other case has one engine throughout, whose halos would confuse their messages first. */
static void run_together(const request *r, int seed, const MPI_Comm comms[HALOS]) {
    trial trials[HALOS];
    uint64_t common = random_branch((uint64_t)seed, -1);
    uint64_t own = random_branch(common, rank_in(MPI_COMM_WORLD));
    bool ends_block = false;
    for (int i = 0; i < HALOS; i++) {
        int pick = seed % 2 ? random_below(&common, r->engine_count) : seed / 2 % r->engine_count;
        recipe made = recipe_make(r, r->engines[pick], seed);
        made.random = random_branch(made.random, i);
        made.form = i < 2 ? ALL_PAIRS : (shape)random_below(&common, HUGE_LINK);
        ends_block |= is_one_of(made.engine, "neighbor rma-fence rma-pscw rma-lock");
        open_with_arrays(&trials[i], &made, comms[i]);
    }
    for (int round = 0; round < STEPS; round++) {
        int order[HALOS];
        random_order(&own, order, HALOS);
        for (int i = 0; i < HALOS; i++)
            trial_start(&trials[order[i]]);
        random_order(ends_block ? &common : &own, order, HALOS);
        for (int i = 0; i < HALOS; i++)
            trial_end(&trials[order[i]]);
    }
    for (int i = 0; i < HALOS; i++)
        trial_free(&trials[i]);
}

void test_in_flight(const request *r) {
    int rank = rank_in(MPI_COMM_WORLD), received = -1, arrived = 0;
    MPI_Comm comms[HALOS] = {MPI_COMM_WORLD, MPI_COMM_WORLD, MPI_COMM_WORLD};
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comms[3]);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &comms[4]);
    MPI_Request wildcard;
    MPI_Status status;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
    for (int i = 0; i < r->cases; i++)
        run_together(r, r->first_seed + i, comms);
    MPI_Test(&wildcard, &arrived, &status);
    CHECK(!arrived, "the program got the library's message, with tag %d", status.MPI_TAG);
    MPI_Send(&rank, 1, MPI_INT, rank, OWN_TAG, MPI_COMM_WORLD);
    MPI_Wait(&wildcard, &status);
    CHECK(received == rank && status.MPI_TAG == OWN_TAG, "the program lost its own message");
    MPI_Comm_free(&comms[3]);
    MPI_Comm_free(&comms[4]);
}

/* Some ranks sit in a barrier between begin and end, and the others join it only after their end.
 * Those must finish with no help from the library on the sitting ranks, even if they begin late. */
static void run_around_barriers(const recipe *from) {
    trial t;
    open_with_arrays(&t, from, MPI_COMM_WORLD);
    for (int round = 0; round < STEPS; round++) {
        bool sits = (rank_in(MPI_COMM_WORLD) + round) % 2;
        if (round % 3 == (sits ? 1 : 2))
            usleep(LATE_MICROSECONDS);
        trial_start(&t);
        if (sits)
            MPI_Barrier(MPI_COMM_WORLD);
        trial_end(&t);
        if (!sits)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    trial_free(&t);
}

void test_barrier(const request *r) {
    for (int i = 0; i < r->cases; i++)
        for (int engine = 0; engine < r->engine_count; engine++) {
            recipe made = recipe_make(r, r->engines[engine], r->first_seed + i);
            run_around_barriers(&made);
        }
}
