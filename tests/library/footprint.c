/* The library leaves the process as it found it: handlers, threads, memory and handles. */
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/library/ring.h"

/* MPICH has about 2,000 communicators, so with these held a leak of 1,000 runs out of them. */
enum { HELD_COMMUNICATORS = 1200, BATCHES = 5 };

static int64_t count_files(const char *path) {
    DIR *folder = opendir(path);
    CHECK(folder, "cannot open %s", path);
    int64_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void fail_to_create(MPI_Comm comm, const char *engine) {
    ring r;
    ring_prepare(&r, comm, 1, engine, NULL);
    r.indices[0] = rank_in(comm) == 0 ? ring_owned_by(MAX_RANKS) : 0;
    EXPECT(ring_create(&r), FIRN_ERROR_ARGUMENT);
}

static void open_and_use(ring *r, MPI_Comm comm, const char *engine, const char *options) {
    ring_open(r, comm, 2, engine, options);
    ring_update(r);
    ring_allocate(r);
    ring_update(r);
    SUCCEED(firn_halo_reduce_begin(r->halo, r->values + r->owned, r->values, MPI_SUM));
    SUCCEED(firn_halo_reduce_end(r->halo));
}

static void refuse_error(MPI_Comm *comm, int *code, ...) {
    (void)comm;
    CHECK(false, "the program's error handler was called with code %d", *code);
}

static void check_unchanged(const MPI_Comm *comms, int count, MPI_Errhandler own, int64_t threads) {
    for (int i = 0; i < count; i++) {
        MPI_Errhandler handler;
        MPI_Comm_get_errhandler(comms[i], &handler);
        CHECK(handler == own, "communicator %d has another error handler", i);
        MPI_Errhandler_free(&handler);
    }
    CHECK(count_files("/proc/self/task") <= threads, "there is a new thread");
}

void test_manners(const request *r) {
    MPI_Comm comms[] = {MPI_COMM_NULL, MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Errhandler own;
    MPI_Comm_create_errhandler(refuse_error, &own);
    for (int i = 0; i < LENGTH(comms); i++)
        MPI_Comm_set_errhandler(comms[i], own);
    int64_t threads = count_files("/proc/self/task");
    for (int i = 0; i < r->engine_count; i++) {
        ring used;
        describe("engine %s", r->engines[i]);
        fail_to_create(comms[0], r->engines[i]);
        open_and_use(&used, comms[0], r->engines[i], r->options);
        check_unchanged(comms, LENGTH(comms), own, threads);
        ring_close(&used);
        check_unchanged(comms, LENGTH(comms), own, threads);
    }
    MPI_Errhandler_free(&own);
    MPI_Comm_free(&comms[0]);
}

enum { HEAP_BYTES, MAPPINGS, MAPPED_BYTES, DESCRIPTORS, RESOURCES };

/* In some launches MPICH 4.0 itself loses a 64-byte block with every window. malloc may hand out 16
 * bytes more, since it never splits off so little. */
#ifdef MPICH_VERSION
enum { LOST_BYTES_PER_WINDOW = 80 };
#else
enum { LOST_BYTES_PER_WINDOW = 0 };
#endif

static int64_t windows_freed;

int MPI_Win_free(MPI_Win *win) {
    windows_freed++;
    return PMPI_Win_free(win);
}

static void take_stock(int64_t used[RESOURCES]) {
    struct mallinfo2 heap = mallinfo2();
    used[HEAP_BYTES] =
        (int64_t)(heap.uordblks + heap.hblkhd) - LOST_BYTES_PER_WINDOW * windows_freed;
    used[DESCRIPTORS] = count_files("/proc/self/fd");
    used[MAPPINGS] = used[MAPPED_BYTES] = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps, "cannot read the mappings");
    char *line = NULL, *dash = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0; used[MAPPINGS]++) {
        uint64_t start = strtoull(line, &dash, 16);
        /* The heap is counted above, without the holes that make it grow. */
        if (!strstr(line, "[heap]"))
            used[MAPPED_BYTES] += (int64_t)(strtoull(dash + 1, NULL, 16) - start);
    }
    free(line);
    fclose(maps);
}

static void live(const request *r, const char *engine, int lives) {
    for (int i = 0; i < lives; i++) {
        ring used;
        describe("engine %s, creation %d of %d", engine, i, lives);
        if (i % 4 == 0)
            fail_to_create(MPI_COMM_WORLD, engine);
        open_and_use(&used, MPI_COMM_WORLD, engine, r->options);
        ring_close(&used);
    }
}

/* The MPI's own pools grow now and then, whereas a leak grows in every batch. */
static void check_growth(const request *r, const char *engine) {
    static const char *const names[] = {"heap bytes", "mappings", "mapped bytes", "descriptors"};
    int64_t used[BATCHES + 1][RESOURCES];
    int lives = r->cases / BATCHES;
    take_stock(used[0]);
    for (int batch = 1; batch <= BATCHES; batch++) {
        live(r, engine, lives);
        take_stock(used[batch]);
    }
    for (int kind = 0; kind < RESOURCES; kind++) {
        int64_t least = INT64_MAX;
        for (int batch = 1; batch <= BATCHES; batch++) {
            int64_t growth = used[batch][kind] - used[batch - 1][kind];
            least = growth < least ? growth : least;
        }
        /* The MPI's pools blur the heap by a little. A leaked block is 32 bytes or more. */
        CHECK(least <= (kind == HEAP_BYTES ? 16 * lives : 0), "%lld more %s for every %d creations",
              (long long)least, names[kind], lives);
    }
}

void test_leaks(const request *r) {
    static MPI_Comm held[HELD_COMMUNICATORS];
    for (int i = 0; i < HELD_COMMUNICATORS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &held[i]);
    for (int i = 0; i < r->engine_count; i++)
        check_growth(r, r->engines[i]);
    for (int i = 0; i < HELD_COMMUNICATORS; i++)
        MPI_Comm_free(&held[i]);
}

/* Frees one communicator after another, so that each step of creating is once the one to fail. */
void test_last_communicators(const request *r) {
    static MPI_Comm held[4 * HELD_COMMUNICATORS];
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int count = 0;
    for (int i = 0; i < r->engine_count; i++) {
        while (count < LENGTH(held) && MPI_Comm_dup(MPI_COMM_SELF, &held[count]) == MPI_SUCCESS)
            count++;
        CHECK(count < LENGTH(held), "this MPI has communicators to spare");
        ring last;
        ring_prepare(&last, MPI_COMM_WORLD, 1, r->engines[i], NULL);
        for (int spare = 0; ring_create(&last) != FIRN_SUCCESS; spare++) {
            describe("engine %s, %d communicators spare", r->engines[i], spare);
            CHECK(spare < 32, "%s", firn_error_message());
            MPI_Comm_free(&held[--count]);
        }
        ring_update(&last);
        ring_close(&last);
    }
    while (count)
        MPI_Comm_free(&held[--count]);
}
