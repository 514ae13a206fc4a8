/* One case's outcome, as plain data. docs/method.md defines each figure. */
#pragma once

#include "comm/context.h"

/* Seconds. */
typedef struct result_times {
    double setup, cold, median, low, high, p99, max;
    double pack, exchange, unpack; /* if has_phases */
    double communication, work;    /* each alone, if has_work */
    double timed;                  /* all timed rounds together */
} result_times;

/* A rank's own view of a case. */
typedef struct rank_figures {
    int64_t messages, bytes;
    double mean_seconds;                      /* of a round */
    double late_seconds;                      /* how long all others had posted and it had not */
    double blame_seconds, node_blame_seconds; /* the same beyond clock skew; and for its node */
} rank_figures;

typedef struct result {
    const char *mode, *engine, *memory;
    const char *chosen; /* the engine that `auto` stood for, or NULL */
    int64_t size_bytes; /* -1 for a combination that cannot run at any size */
    char skipped[MESSAGE_BYTES];

    int64_t messages, bytes, off_node_bytes, wire_bytes, rounds, batch_rounds, checked_rounds;
    bool delivers, merged, has_phases, has_work;
    result_times seconds;
    int slowest_rank;
    double work_checksum;

    /* On rank 0, and valid only while the result is being handed over. */
    const rank_figures *ranks;
    const float *round_seconds; /* all of them only if the experiment asked to keep them */
} result;
