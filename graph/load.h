/* From a file name or a generator's description to a partitioned graph. */
#pragma once

#include "graph/formats/format.h"
#include "graph/graph.h"

typedef struct load_request {
    read_request file; /* its path may describe a generator */
    const char *partition;
    uint64_t seed;
    bool directed;
    int ranks; /* scales a generator's per-rank size; 0 for the ranks that are running */
} load_request;

/* Seconds on the slowest rank. */
typedef struct load_report {
    const char *format;
    double read_seconds, build_seconds, partition_seconds, total_seconds;
    file_choices found;
    int64_t peak_bytes; /* each rank's peak resident memory, summed */
} load_report;

/* Collective. Even after a failure, the caller frees `g`, and closes request->file.opened if it is
 * still set. */
int graph_load(context *ctx, load_request *request, graph *g, load_report *report);
