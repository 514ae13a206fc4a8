/* --help and --version, from the tables of commands, options and engines. */
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/conditions.h"

static void print_options(unsigned groups) {
    const option *spec = NULL;
    for (size_t i = 0; (spec = option_at(i)); i++) {
        if (!(spec->groups & groups))
            continue;
        char form[64] = "";
        text_append(form, sizeof form, "%s%s%s %s", spec->letter ? spec->letter : "",
                    spec->letter ? ", " : "", spec->name, spec->value ? spec->value : "");
        printf("  %-31s %s", form, spec->help);
        if (spec->otherwise)
            printf(" (default %s)", spec->otherwise);
        putchar('\n');
    }
}

static void print_engines(void) {
    const engine *e = NULL;
    printf("Engines:");
    for (size_t i = 0; (e = engine_at(i)); i++)
        printf("%s%s", i == 8 ? ",\n  " : i ? ", " : " ", e->name);
    putchar('\n');
}

void print_help(const command *c) {
    if (c) {
        printf("Usage: [mpiexec -n P] firn %s%s [options]\n\n%s.\n\nExample: %s\n\n", c->name,
               c->arguments, c->summary, c->example);
        print_options(c->groups);
    } else {
        puts("Firn times the communication that a partitioned graph implies.\n\nUsage: [mpiexec -n "
             "P] firn COMMAND [INPUT] [options]\n");
        const command *listed = NULL;
        for (size_t i = 0; (listed = command_at(i)); i++)
            printf("  %-10s %s\n", listed->name, listed->summary);
        puts("\n'firn COMMAND --help' lists a command's options.");
    }
    if (!c || c->groups & FOR_GRAPH)
        puts("\nINPUT is a graph file (Matrix Market, METIS, DIMACS, an edge list or Vite binary; "
             "also .gz or .zst)\n"
             "or a generator: rgg:n=1M, rmat:scale=20, gnm:n=1M,m=16M, grid:64x64x64.");
    if (!c || c->groups & FOR_EXCHANGE)
        print_engines();
}

void print_version(void) {
    printf("firn %s\nMPI: %s\nfeatures:%s", FIRN_VERSION, mpi_name().text,
           gpu_is_built() ? " cuda" : "");
#ifdef _OPENMP
    printf(" openmp");
#endif
    printf("%s\n", FIRN_LIBRARIES);
}
