/* One self-contained page from the results of one or more runs. Nothing here needs MPI. */
#pragma once

#include <stdio.h>

#include "report/saved_run.h"

/* Running out of memory is noted in the context. */
void html_write_page(context *ctx, FILE *out, const saved_runs *runs);

/* The page's parts. */
void html_write_timings(context *ctx, FILE *out, const saved_runs *runs);
void html_write_heat_map(FILE *out, const value *traffic_matrix);
void html_write_ranks(FILE *out, const value *root);

/* A run's path, less the folders that all runs share and less ".json". */
void html_run_label(const saved_runs *runs, int index, char *label, size_t capacity);
