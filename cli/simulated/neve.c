/* A simulator build has no NEVE front end, so no command line is ever taken for NEVE's. */
#include "cli/neve/programs.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
neve_program neve_program_of(int argc, char **argv) {
    return NEVE_NONE;
}

int neve_parse(context *ctx, int argc, char **argv, neve_flags *flags) {
    return STATUS_USAGE;
}

int neve_run(context *ctx, const neve_flags *flags) {
    return STATUS_USAGE;
}

void neve_print_help(neve_program program) {}
// NOLINTEND(misc-unused-parameters)
