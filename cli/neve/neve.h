/* The parts of the front end for NEVE's users. All are collective, and print on rank 0. */
#pragma once

#include <stdio.h>

#include "cli/neve/flags.h"
#include "graph/load.h"

#define NEVE_RULE "-------------------------------------------------------\n"

int neve_run(context *ctx, const neve_flags *flags);

/* Prints on rank 0 at once, so that a long run shows its rows as they come. */
void neve_say(const context *ctx, const char *format, ...) PRINTF_LIKE(2);

void neve_show_rank_statistics(const context *ctx, const graph *g);
int neve_show_degree_statistics(context *ctx, const graph *g);

/* -i and -o. */
int neve_write_files(context *ctx, const neve_flags *flags, const graph *g);

/* -w and -t. */
int neve_run_exchanges(context *ctx, const neve_flags *flags, const graph *g);

/* -a and -j; and neve_threads's table. */
int neve_run_search(context *ctx, const graph *g, bool weighted);
int neve_run_row_kernels(context *ctx, const graph *g);
