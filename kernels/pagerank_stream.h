/* PageRank's sweeps on a GPU's stream, with no wait of the host between them. Every call is
 * collective. */
#pragma once

#include "gpu/compute/compute.h"
#include "kernels/halo_rows.h"

typedef struct pagerank_stream {
    halo_rows *rows;
    score_update update;
    firn_halo *totals;    /* gives each rank every other's */
    gpu_graph *sweeps[2]; /* one sweep, with its exchanges and without */
} pagerank_stream;

/* A failure is noted in the job's context. Close it in any case. */
void pagerank_stream_open(pagerank_stream *s, halo_rows *rows, const score_update *update);
void pagerank_stream_close(pagerank_stream *s);

/* Follows the update that sets the first scores. Returns the sweeps that it took. */
int64_t pagerank_stream_run(pagerank_stream *s, int64_t most_sweeps, double *change);
