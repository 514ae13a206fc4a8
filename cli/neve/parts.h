/* The parts of the front end for NEVE's users. All are collective, and print on rank 0. */
#pragma once

#include <stdio.h>

#include "cli/neve/flags.h"
#include "graph/load.h"

#include "cli/neve/say.h"

void neve_show_rank_statistics(context *ctx, const graph *g);
int neve_show_degree_statistics(context *ctx, const graph *g);

/* -i and -o. */
int neve_write_files(context *ctx, const neve_flags *flags, const graph *g);

/* -w and -t. */
int neve_run_exchanges(context *ctx, const neve_flags *flags, const graph *g);

/* -a and -j; and neve_threads's table. */
int neve_run_search(context *ctx, const graph *g, bool weighted);
int neve_run_row_kernels(context *ctx, const graph *g);
