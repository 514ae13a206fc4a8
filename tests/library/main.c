/* Tests libfirn through firn.h alone. Usage: library JOB FIRST_SEED CASES ENGINE,... [OPTION]...
 *
 * The options go to every trial's halo, but "node=0,1,0" gives each rank its own item. A case
 * depends only on its seed, engine, options and ranks, so a failure can be run again alone. */
#include <stdlib.h>
#include <string.h>

#include "tests/library/memory.h"
#include "tests/library/support.h"

static const struct {
    const char *name;
    void (*run)(const request *r);
} jobs[] = {
    {"exchanges", test_exchanges},
    {"types", test_types},
    {"in-flight", test_in_flight},
    {"barrier", test_barrier},
    {"bad-arguments", test_bad_arguments},
    {"out-of-turn", test_out_of_turn},
    {"deadline", test_deadline},
    {"manners", test_manners},
    {"figures", test_figures},
    {"leaks", test_leaks},
    {"last-communicators", test_last_communicators},
    {"uneven-free", test_uneven_free},
    {"locale", test_locale},
    {"stream", test_stream},
    {"stream-deadline", test_stream_deadline},
    {"stream-uneven-free", test_stream_uneven_free},
};

static int split_at_commas(char *text, const char *items[MAX_ENGINES]) {
    int count = 0;
    while (text && count < MAX_ENGINES)
        items[count++] = strsep(&text, ",");
    return count;
}

static void add_option(request *r, char *word) {
    if (strncmp(word, "node=", strlen("node=")) != 0) {
        append(r->options, "%s", word);
        return;
    }
    const char *nodes[MAX_ENGINES];
    int rank = rank_in(MPI_COMM_WORLD);
    CHECK(rank < split_at_commas(word + strlen("node="), nodes), "no node for this rank");
    append(r->options, "node=%s", nodes[rank]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    CHECK(argc >= 5, "usage: library JOB FIRST_SEED CASES ENGINE,... [OPTION]...");
    CHECK(size_of(MPI_COMM_WORLD) <= MAX_RANKS, "at most %d ranks", MAX_RANKS);
    request r = {(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10)};
    CHECK(r.first_seed >= 0 && r.cases > 0, "a seed is 0 or more, and there must be a case");
    r.engine_count = split_at_commas(argv[4], r.engines);
    for (int i = 5; i < argc; i++)
        add_option(&r, argv[i]);
    int job = 0;
    while (job < LENGTH(jobs) && strcmp(jobs[job].name, argv[1]) != 0)
        job++;
    CHECK(job < LENGTH(jobs), "no job '%s'", argv[1]);
    memory_open(strstr(r.options, "memory=cuda"));
    jobs[job].run(&r);
    memory_close();
    MPI_Finalize();
    return 0;
}
