/* Takes a sweep's results on the rank that has the output: shows each, keeps it for the closing
 * summary, and writes the per-rank and sample files. Nothing here is collective. */
#pragma once

#include "cli/session/conditions.h"
#include "io/safe_file.h"
#include "measure/result.h"

typedef struct result_rows {
    session *session;
    context *ctx;
    const experiment *experiment;
    const struct input *input; /* NULL unless all of its ranks take part */
    safe_file per_rank, samples;

    result *rows; /* those that were measured */
    int row_count;
    /* Each rank's share of the blame, then each node's, summed over the rows. */
    double *blame;
    rank_figures *last_ranks; /* of the last row that delivered */
    int last_row;
} result_rows;

/* The caller has set the first four fields. A failure is noted in the context. */
void result_rows_open(result_rows *r);
void result_rows_take(void *data, const result *row);
void result_rows_close(result_rows *r);

/* Adds the ranking, the cost fits and any slow rank. */
void result_rows_summarise(result_rows *r);
