/* Whenever the library has no right to an array, the array holds a scribble. A neighbour that reads
 * it then gets wrong values, and one that writes it spoils the scribble. */
#include "tests/library/trial.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/library/memory.h"

enum { GUARD_BYTES = 256, SCRIBBLE = 0x5a, SLOW_MICROSECONDS = 1000 };

static const char *const side_names[] = {"owned entry", "ghost"};
static const char *const action_names[] = {"update", "sum", "min", "max"};

static void announce(const trial *t) {
    const recipe *r = &t->recipe;
    describe("seed %d, \"%s\", %d x %s, shape %d, rank %d of %d in the halo, after %d exchanges",
             r->seed, r->options, r->width, r->type.name, r->form, rank_in(t->comm),
             size_of(t->comm), t->done);
}

static void compare(const trial *t, side s, const char *expected, const char *when) {
    int64_t at = values_differ(&t->recipe.type, t->seen[s], expected, t->bytes[s]);
    CHECK(at < 0, "%s: byte %zu of %s %zu is 0x%02x, not 0x%02x (arrays %d and %d)", when,
          (size_t)at % t->entry_bytes, side_names[s], (size_t)at / t->entry_bytes,
          (unsigned char)t->seen[s][at], (unsigned char)expected[at], t->chosen[OWNED],
          t->chosen[GHOSTS]);
}

static void check_untouched(trial *t, int array, side s, const char *when) {
    memory_copy(t->seen[s], t->arrays[array][s], t->bytes[s]);
    compare(t, s, t->scribble, when);
}

/* One rank can lap another only in a row of exchanges that go the same way, so half of the scripts
 * keep their updates together. */
static void choose_actions(trial *t, uint64_t *random) {
    static const action deck[STEPS] = {UPDATE, UPDATE, UPDATE, UPDATE, UPDATE,
                                       SUM,    MIN,    SUM,    MAX,    SUM};
    const recipe *r = &t->recipe;
    int order[STEPS], mixed = random_below(random, 2), cut = random_below(random, STEPS);
    random_order(random, order, STEPS);
    for (int i = 0; i < STEPS; i++) {
        action what = deck[mixed ? order[i] : (i + cut) % STEPS];
        if (what == UPDATE ? !r->updates : !value_type_allows(&r->type, what))
            what = SUM;
        t->steps[i].what = r->reduces && value_type_allows(&r->type, what) ? what : UPDATE;
    }
}

static void ask_oracle(trial *t, const ghost_list *list) {
    const recipe *r = &t->recipe;
    oracle o = oracle_open(t->comm, list, r->options);
    for (step *next = t->steps; next < t->steps + STEPS; next++) {
        for (side s = OWNED; s < SIDES; s++) {
            int64_t count = (int64_t)(t->bytes[s] / r->type.bytes);
            next->before[s] = allocate(count, r->type.bytes);
            values_fill(&r->type, next->before[s], count, &t->random);
            next->after[s] = memcpy(allocate(count, r->type.bytes), next->before[s], t->bytes[s]);
        }
        oracle_exchange(&o, &r->type, r->width, next->what, next->after);
    }
    oracle_close(&o);
}

static size_t block_bytes(const trial *t, side s) {
    return t->bytes[s] + (size_t)2 * GUARD_BYTES;
}

/* The second arrays are aligned only to a value, and NULL if they are empty. */
static void make_caller_arrays(trial *t) {
    size_t longest = block_bytes(t, t->bytes[OWNED] > t->bytes[GHOSTS] ? OWNED : GHOSTS);
    t->scribble = memset(allocate(1, longest), SCRIBBLE, longest);
    for (side s = OWNED; s < SIDES; s++) {
        t->seen[s] = allocate(1, block_bytes(t, s));
        for (int array = 0; array < CALLER_ARRAYS; array++) {
            char *block = t->blocks[array][s] = memory_take(block_bytes(t, s));
            memory_copy(block, t->scribble, block_bytes(t, s));
            if (array == 0 || t->bytes[s])
                t->arrays[array][s] = block + GUARD_BYTES + (size_t)array * t->recipe.type.bytes;
        }
    }
    t->array_count = CALLER_ARRAYS;
}

static void check_engine(const trial *t, const char *engine) {
    const char *asked = t->recipe.engine;
    bool automatic = !strcmp(asked, "auto");
    CHECK(*engine && automatic != !strcmp(engine, asked), "the engine is '%s'", engine);
    /* Giving a stream can change the engine. */
    if (automatic && !memory_is_on_device())
        check_same_on_all_ranks(t->comm, engine);
}

bool trial_open(trial *t, const recipe *from, MPI_Comm comm) {
    *t = (trial){*from, comm, .random = random_branch(from->random, 2 + rank_in(comm)),
                 .entry_bytes = from->type.bytes * (size_t)from->width};
    announce(t);
    uint64_t for_ghosts = random_branch(from->random, 0), script = random_branch(from->random, 1);
    ghost_list list = ghosts_make(comm, from->form, t->entry_bytes, for_ghosts);
    int status = firn_halo_create(comm, list.owned, list.count, list.count ? list.ranks : NULL,
                                  list.count ? list.indices : NULL, from->type.mpi, from->width,
                                  from->options, &t->halo);
    check_same_on_all_ranks(comm, status ? "refused" : "created");
    if (status != FIRN_ERROR_UNAVAILABLE) {
        SUCCEED(status);
        t->bytes[OWNED] = (size_t)list.owned * t->entry_bytes;
        t->bytes[GHOSTS] = (size_t)list.count * t->entry_bytes;
        choose_actions(t, &script);
        ask_oracle(t, &list);
        make_caller_arrays(t);
        t->stream_at = !memory_is_on_device() || from->seed % 3 == 0 ? STEPS
                       : from->seed % 3 == 1                         ? 0
                                             : random_below(&t->random, 3 * STEPS / 2);
    }
    ghosts_free(&list);
    return !status;
}

void trial_allocate(trial *t) {
    if (t->recipe.arrays == ONLY_CALLER)
        return;
    announce(t);
    void *values = NULL;
    SUCCEED(firn_halo_allocate(t->halo, &values));
    char **array = t->arrays[t->array_count++];
    array[OWNED] = values;
    array[GHOSTS] = values ? array[OWNED] + t->bytes[OWNED] : NULL;
    for (side s = OWNED; s < SIDES; s++) {
        char *zeros = allocate(1, t->bytes[s]);
        memory_copy(t->seen[s], array[s], t->bytes[s]);
        compare(t, s, zeros, "in a new array");
        memory_copy(array[s], t->scribble, t->bytes[s]);
        free(zeros);
    }
}

static void dawdle(trial *t) {
    if (rank_in(t->comm) == t->recipe.slow_rank && random_below(&t->random, 2))
        usleep(SLOW_MICROSECONDS);
}

static void load(trial *t, side s) {
    check_untouched(t, t->chosen[s], s, "before its turn");
    memory_copy(t->arrays[t->chosen[s]][s], t->steps[t->done].before[s], t->bytes[s]);
}

void trial_start(trial *t) {
    announce(t);
    if (t->done == t->stream_at)
        SUCCEED(firn_halo_set_stream(t->halo, memory_stream()));
    int first =
        t->recipe.arrays == ONLY_LIBRARY && t->array_count > CALLER_ARRAYS ? CALLER_ARRAYS : 0;
    for (side s = OWNED; s < SIDES; s++)
        t->chosen[s] = first + random_below(&t->random, t->array_count - first);
    char *owned = t->arrays[t->chosen[OWNED]][OWNED],
         *ghosts = t->arrays[t->chosen[GHOSTS]][GHOSTS];
    action what = t->steps[t->done].what;
    dawdle(t);
    load(t, GHOSTS);
    if (what == UPDATE) {
        load(t, OWNED);
        SUCCEED(firn_halo_update_begin(t->halo, owned, ghosts));
    } else {
        MPI_Op op = what == SUM ? MPI_SUM : what == MIN ? MPI_MIN : MPI_MAX;
        SUCCEED(firn_halo_reduce_begin(t->halo, ghosts, owned, op));
    }
}

void trial_end(trial *t) {
    announce(t);
    const step *current = &t->steps[t->done];
    dawdle(t);
    for (int calls = random_below(&t->random, 6) - 2; calls > 0; calls--)
        SUCCEED(firn_halo_progress(t->halo));
    if (current->what == UPDATE) {
        SUCCEED(firn_halo_update_end(t->halo));
    } else {
        /* Only now, since a reduction may touch the owned entries only within its end. */
        load(t, OWNED);
        SUCCEED(firn_halo_reduce_end(t->halo));
    }
    for (side s = OWNED; s < SIDES; s++) {
        char *array = t->arrays[t->chosen[s]][s];
        memory_copy(t->seen[s], array, t->bytes[s]);
        memory_copy(array, t->scribble, t->bytes[s]);
    }
    for (side s = OWNED; s < SIDES; s++)
        compare(t, s, current->after[s], action_names[current->what]);
    t->done++;
}

static void release_side(trial *t, side s) {
    for (int array = 0; array < CALLER_ARRAYS; array++) {
        memory_copy(t->seen[s], t->blocks[array][s], block_bytes(t, s));
        CHECK(!memcmp(t->seen[s], t->scribble, block_bytes(t, s)),
              "a byte was written around the %s array %d", side_names[s], array);
        memory_release(t->blocks[array][s]);
    }
    for (int i = 0; i < STEPS; i++) {
        free(t->steps[i].before[s]);
        free(t->steps[i].after[s]);
    }
    free(t->seen[s]);
}

void trial_free(trial *t) {
    announce(t);
    if (t->recipe.updates)
        check_engine(t, firn_halo_engine(t->halo));
    if (t->recipe.reduces)
        check_engine(t, firn_halo_reduce_engine(t->halo));
    MPI_Barrier(t->comm);
    for (int array = 0; array < t->array_count; array++)
        for (side s = OWNED; s < SIDES; s++)
            check_untouched(t, array, s, "after the last exchange");
    SUCCEED(firn_halo_free(&t->halo));
    CHECK(!t->halo, "freeing left the handle set");
    release_side(t, OWNED);
    release_side(t, GHOSTS);
    free(t->scribble);
}
