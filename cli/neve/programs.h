/* neve_mpi and neve_threads. */
#pragma once

#include "cli/neve/flags.h"

/* Collective. */
int neve_run(context *ctx, const neve_flags *flags);
