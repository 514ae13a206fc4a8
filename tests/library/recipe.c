/* Turns a seed into the choices that make a trial. */
#include "tests/library/trial.h"

static void choose_options(recipe *made, const request *r) {
    static const char *const copies[] = {"auto", "push", "pull"};
    static const char *const waits[] = {"auto", "auto", "sleep", "block", "poll"};
    static const int stages[] = {1, 2, 5};
    uint64_t *random = &made->random;
    append(made->options, "engine=%s", made->engine);
    if (made->updates != made->reduces)
        append(made->options, "direction=%s", made->updates ? "update" : "reduce");
    if (is_one_of(made->engine, "shared cuda-ipc"))
        append(made->options, "copy=%s", PICK(random, copies));
    /* Polling is very slow with more ranks than cores. */
    int wait_choices = LENGTH(waits) - (size_of(MPI_COMM_WORLD) > 2);
    append(made->options, "wait=%s", waits[random_below(random, wait_choices)]);
    if (is_one_of("memory=cuda-staged", r->options) && random_below(random, 2))
        append(made->options, "stages=%d", PICK(random, stages));
    if (*r->options)
        append(made->options, "%s", r->options);
}

recipe recipe_make(const request *r, const char *engine, int seed) {
    static const int widths[] = {1, 1, 1, 2, 3, 4, 8, 13};
    recipe made = {.seed = seed, .engine = engine, .random = (uint64_t)seed};
    for (const char *letter = engine; *letter; letter++)
        made.random = random_branch(made.random, *letter);
    uint64_t *random = &made.random;
    made.form = (shape)(seed % SHAPES);
    /* Half are floating, since only their sums show the order of a reduction. */
    made.type =
        value_type_at(random_below(random, random_below(random, 2) ? 2 : value_type_count()));
    made.width = PICK(random, widths);
    /* A million tiny entries would take most of the tests' time. */
    while (made.form == HUGE_LINK && made.type.bytes * (size_t)made.width < 8)
        made.width *= 2;
    int direction = random_below(random, 5);
    made.reduces = direction != 0 && value_type_allows(&made.type, SUM);
    made.updates = direction != 1 || !made.reduces;
    int arrays = random_below(random, 5);
    made.arrays = arrays == 0 ? ONLY_CALLER : arrays <= 2 ? ONLY_LIBRARY : ANY_ARRAY;
    made.slow_rank = random_below(random, 3) ? random_below(random, size_of(MPI_COMM_WORLD)) : -1;
    choose_options(&made, r);
    return made;
}
