/* From the words of a command line to its options. */
#pragma once

#include "cli/options/options.h"

/* Local, and needs no MPI. A usage error is noted in the context. */
int options_parse(context *ctx, int argc, char **argv, options *o);

void options_set_defaults(context *ctx, options *o);
