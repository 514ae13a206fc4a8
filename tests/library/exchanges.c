/* One halo at a time against the oracle. */
#include <stdio.h>

#include "tests/library/trial.h"

/* Prints "ran ENGINE" or "unavailable ENGINE: why". Allocating may change the engine, so some
 * trials do it after their first exchanges. */
static void run_trial(const recipe *from) {
    trial t;
    bool opened = trial_open(&t, from, MPI_COMM_WORLD);
    uint64_t random = from->random;
    int first_at = random_below(&random, 3) ? 0 : 3, second_at = random_below(&random, 3) ? 0 : 5;
    for (int i = 0; opened && i < STEPS; i++) {
        if (i == first_at)
            trial_allocate(&t);
        if (i == second_at)
            trial_allocate(&t);
        trial_start(&t);
        trial_end(&t);
    }
    if (opened)
        trial_free(&t);
    if (rank_in(MPI_COMM_WORLD) != 0)
        return;
    if (opened)
        printf("ran %s\n", from->engine);
    else
        printf("unavailable %s: %s\n", from->engine, firn_error_message());
}

/* `auto` takes long to choose among engines that are tested anyway, so it gets every third case. */
void test_exchanges(const request *r) {
    for (int i = 0; i < r->cases; i++)
        for (int engine = 0; engine < r->engine_count; engine++) {
            recipe made = recipe_make(r, r->engines[engine], r->first_seed + i);
            if (i % 3 == 0 || !is_one_of(made.engine, "auto"))
                run_trial(&made);
        }
}

/* Every type with every operation that it allows. The seed gives the width. */
void test_types(const request *r) {
    static const int widths[] = {1, 3, 8, 2, 4, 17};
    for (int seed = r->first_seed; seed < r->first_seed + r->cases; seed++)
        for (int engine = 0; engine < r->engine_count; engine++)
            for (int type = 0; type < value_type_count(); type++) {
                recipe made = {seed,
                               r->engines[engine],
                               .random = random_branch((uint64_t)seed, type),
                               .form = ALL_PAIRS,
                               .type = value_type_at(type),
                               .width = widths[seed % LENGTH(widths)],
                               .updates = true,
                               .reduces = true,
                               .arrays = ANY_ARRAY,
                               .slow_rank = -1};
                append(made.options, "engine=%s %s", made.engine, r->options);
                run_trial(&made);
            }
}
