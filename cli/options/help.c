/* --help and --version, from the tables of commands, options and engines. */
#include "cli/options/help.h"

#include <string.h>

#include "base/text.h"
#include "cli/options/command.h"
#include "cli/options/manual.h"
#include "gpu/compute/compute.h"

static void print_options(unsigned groups) {
    const option *spec = NULL;
    for (size_t i = 0; (spec = option_at(i)); i++) {
        if (!(spec->groups & groups))
            continue;
        char form[64] = "";
        text_append(form, sizeof form, "%s%s%s %s", spec->letter ? spec->letter : "",
                    spec->letter ? ", " : "", spec->name, option_value(spec).text);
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

static void print_help(const command *c) {
    if (c) {
        /* No option can follow "--". */
        bool options_first = strstr(c->arguments, " -- ");
        printf("Usage: %sfirn %s%s%s%s\n\n%s.\n\nExample: %s\n\n",
               c->groups & FOR_RANKS ? "[mpiexec -n P] " : "", c->name,
               options_first ? " [options]" : "", c->arguments, options_first ? "" : " [options]",
               c->summary, c->example);
        print_options(c->groups);
    } else {
        puts("Firn times the communication that a partitioned graph implies.\n\nUsage: [mpiexec -n "
             "P] firn COMMAND [INPUT] [options]\n");
        const command *listed = NULL;
        for (size_t i = 0; (listed = command_at(i)); i++)
            printf("  %-13s %s\n", listed->name, listed->summary);
        puts("\n'firn COMMAND --help' lists a command's options.");
    }
    if (!c || c->groups & FOR_GRAPH)
        puts("\n" INPUT_HELP);
    if (!c || c->groups & (FOR_EXCHANGE | FOR_KERNEL))
        print_engines();
}

static void print_version(void) {
    char mpi[sizeof(short_text)];
    port_mpi_name(mpi, sizeof mpi);
    printf("firn %s\nMPI: %s\nlauncher: %s\nfeatures:%s", FIRN_VERSION, mpi, FIRN_MPIEXEC,
           gpu_is_built() ? " cuda" : "");
#ifdef _OPENMP
    printf(" openmp");
#endif
    printf("%s\n", FIRN_LIBRARIES);
}

void print_requested_text(const options *o) {
    if (o->help)
        print_help(o->command);
    else
        (o->version ? print_version : o->man_page ? print_man_page : print_completion)();
}
