/* Exchanges that are only queued, and graphs of them. Each rank mirrors some entries of the next
 * one twice, so a step of an update and a sum triples those entries. One stale or lost value in any
 * step spoils the final power of three. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/compute/compute.h"
#include "tests/library/memory.h"
#include "tests/library/ring.h"

enum { OWNED_ENTRIES = 30000, GRAPH_STEPS = 3 };

typedef struct tripler {
    firn_halo *halo;
    int64_t mirrored; /* every second entry, up to so many */
    char *values;
    bool is_callers;
    int64_t steps;
} tripler;

static uint64_t first_value(int64_t entry) {
    return (uint64_t)(2 * (entry * MAX_RANKS + rank_in(MPI_COMM_WORLD)) + 1);
}

/* The seed chooses short or long links, and whose arrays. */
static void tripler_open(tripler *t, const char *engine, const char *more, int seed) {
    static const int64_t counts[] = {3, 700, OWNED_ENTRIES / 2};
    *t = (tripler){.mirrored = counts[seed % LENGTH(counts)], .is_callers = seed % 2};
    int *ranks = allocate(2 * t->mirrored, sizeof *ranks);
    int64_t *indices = allocate(2 * t->mirrored, sizeof *indices);
    uint64_t *values = allocate(OWNED_ENTRIES, sizeof *values);
    char options[TEXT_BYTES] = "";
    append(options, "engine=%s %s", engine, more);
    describe("seed %d, \"%s\"", seed, options);
    for (int64_t ghost = 0; ghost < 2 * t->mirrored; ghost++) {
        ranks[ghost] = (rank_in(MPI_COMM_WORLD) + 1) % size_of(MPI_COMM_WORLD);
        indices[ghost] = 2 * (ghost % t->mirrored);
    }
    for (int64_t entry = 0; entry < OWNED_ENTRIES; entry++)
        values[entry] = first_value(entry);
    SUCCEED(firn_halo_create(MPI_COMM_WORLD, OWNED_ENTRIES, 2 * t->mirrored, ranks, indices,
                             MPI_UINT64_T, 1, options, &t->halo));
    if (t->is_callers)
        t->values = memory_take((size_t)(OWNED_ENTRIES + 2 * t->mirrored) * sizeof *values);
    else
        SUCCEED(firn_halo_allocate(t->halo, (void **)&t->values));
    memory_copy(t->values, values, OWNED_ENTRIES * sizeof *values);
    SUCCEED(firn_halo_set_stream(t->halo, memory_stream()));
    free(ranks);
    free(indices);
    free(values);
}

static int tripler_close(tripler *t) {
    int code = firn_halo_free(&t->halo);
    if (t->is_callers)
        memory_release(t->values);
    return code;
}

static char *ghosts_of(const tripler *t) {
    return t->values + OWNED_ENTRIES * sizeof(uint64_t);
}

static void update(const tripler *t) {
    SUCCEED(firn_halo_update_begin(t->halo, t->values, ghosts_of(t)));
    SUCCEED(firn_halo_update_end(t->halo));
}

static void queue_steps(tripler *t, int steps) {
    for (int i = 0; i < steps; i++, t->steps++) {
        update(t);
        SUCCEED(firn_halo_reduce_begin(t->halo, ghosts_of(t), t->values, MPI_SUM));
        SUCCEED(firn_halo_reduce_end(t->halo));
    }
}

static void check_values(const tripler *t) {
    uint64_t factor = 1, *seen = allocate(OWNED_ENTRIES, sizeof *seen);
    for (int64_t step = 0; step < t->steps; step++)
        factor *= 3;
    memory_copy(seen, t->values, OWNED_ENTRIES * sizeof *seen);
    for (int64_t entry = 0; entry < OWNED_ENTRIES; entry++)
        CHECK(seen[entry] ==
                  first_value(entry) * (entry % 2 || entry >= 2 * t->mirrored ? 1 : factor),
              "entry %lld is wrong after %lld steps", (long long)entry, (long long)t->steps);
    SUCCEED(firn_halo_progress(t->halo));
    free(seen);
}

/* The others begin only after rank 0 has ended, so a host that waited would never get here. */
static void run_ahead(tripler *t) {
    bool is_first = rank_in(MPI_COMM_WORLD) == 0;
    if (is_first)
        queue_steps(t, 2);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!is_first)
        queue_steps(t, 2);
}

/* An odd number of steps makes each replay start on the other slot. */
static void replay(tripler *t, int64_t replays) {
    gpu *g = memory_gpu();
    gpu_graph_begin(g);
    queue_steps(t, GRAPH_STEPS);
    gpu_graph *graph = gpu_graph_end(g);
    t->steps += (replays - 1) * GRAPH_STEPS;
    for (int64_t i = 0; i < replays; i++) {
        gpu_graph_launch(g, graph);
        if (i % 1000 == 1)
            queue_steps(t, 1);
    }
    check_values(t);
    gpu_graph_free(g, graph);
}

static void refuse_capture(tripler *t) {
    gpu *g = memory_gpu();
    gpu_graph_begin(g);
    EXPECT(firn_halo_update_begin(t->halo, t->values, ghosts_of(t)), FIRN_ERROR_UNAVAILABLE);
    check_message("captured");
    gpu_graph_free(g, gpu_graph_end(g));
}

/* Where the GPU reaches all the host's memory, there is nothing to refuse. */
static void refuse_host_array(const tripler *t) {
    char *on_host = allocate(OWNED_ENTRIES, sizeof(uint64_t));
    CHECK(gpu_can_reach(memory_gpu(), ghosts_of(t)), "the ghosts are out of reach");
    if (!gpu_can_reach(memory_gpu(), on_host)) {
        EXPECT(firn_halo_update_begin(t->halo, on_host, ghosts_of(t)), FIRN_ERROR_ARGUMENT);
        EXPECT(firn_halo_update_begin(t->halo, t->values, on_host), FIRN_ERROR_ARGUMENT);
        check_message("cannot reach");
    }
    free(on_host);
}

/* Prints each engine, and who waited. STREAM_REPLAYS asks for more replays. */
void test_stream(const request *r) {
    const char *asked = getenv("STREAM_REPLAYS");
    for (int seed = r->first_seed; seed < r->first_seed + r->cases; seed++) {
        for (int i = 0; i < r->engine_count; i++) {
            tripler t;
            int64_t on_stream = 0;
            tripler_open(&t, r->engines[i], r->options, seed);
            SUCCEED(firn_halo_figure(t.halo, "update_on_stream", &on_stream));
            refuse_host_array(&t);
            if (on_stream) {
                run_ahead(&t);
                replay(&t, asked ? strtoll(asked, NULL, 10) : 3);
            } else {
                refuse_capture(&t);
            }
            /* This fails, and the program's own pending CUDA error is not the halo's. */
            gpu_unpin(memory_gpu(), &on_stream);
            queue_steps(&t, 3);
            check_values(&t);
            if (rank_in(MPI_COMM_WORLD) == 0)
                printf("%s %s\n", r->engines[i], on_stream ? "device" : "host");
            SUCCEED(tripler_close(&t));
        }
    }
}

static void check_named(int rank) {
    char name[32];
    snprintf(name, sizeof name, "rank %d on", rank);
    const char *lacking = strstr(firn_error_message() + 1, "rank");
    CHECK(lacking && !strncmp(lacking, name, strlen(name)), "'%s' does not lack %s alone",
          firn_error_message(), name);
}

/* On three ranks, rank 1 never begins. Rank 0 lacks its data, and rank 2 its notice. */
static void miss_deadline(const request *r, int seed, bool asks) {
    tripler t;
    char options[TEXT_BYTES] = "deadline=200ms";
    int rank = rank_in(MPI_COMM_WORLD);
    append(options, "%s", r->options);
    tripler_open(&t, r->engines[0], options, seed);
    if (rank != 1)
        update(&t);
    gpu_finish(memory_gpu(), GPU_WORK);
    if (rank != 1 && asks) {
        EXPECT(firn_halo_progress(t.halo), FIRN_ERROR_DEADLINE);
        check_named(1);
        EXPECT(firn_halo_update_begin(t.halo, t.values, ghosts_of(&t)), FIRN_ERROR_DEADLINE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(tripler_close(&t), asks ? FIRN_SUCCESS : FIRN_ERROR_DEADLINE);
}

void test_stream_deadline(const request *r) {
    for (int seed = r->first_seed; seed < r->first_seed + r->cases; seed++)
        miss_deadline(r, seed, seed % 2);
}

/* No deadline is given, so only the neighbours' freeing can end rank 0's wait. */
void test_stream_uneven_free(const request *r) {
    static tripler t;
    tripler_open(&t, r->engines[0], r->options, r->first_seed);
    queue_steps(&t, rank_in(MPI_COMM_WORLD) == 0 ? 3 : 2);
    EXPECT(tripler_close(&t), FIRN_ERROR_EXCHANGE);
}
