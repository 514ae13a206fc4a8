/* One case's outcome, as plain data. docs/method.md defines each figure. */
#pragma once

#include "comm/context.h"
#include "measure/evidence.h"

/* Seconds. */
typedef struct result_times {
    double setup, cold, median, low, high, p99, max;
    double pack, exchange, unpack; /* if has_phases */
    double communication, work;    /* each alone, if has_work */
    double timed;                  /* all timed rounds together */
} result_times;

/* What a rank has to do in a round. */
typedef enum {
    LOAD_BYTES_SENT,
    LOAD_BYTES_RECEIVED,
    LOAD_MESSAGES_SENT,
    LOAD_MESSAGES_RECEIVED,
    LOAD_WIRE_BYTES,
    LOAD_OFF_NODE_MESSAGES,
    LOAD_WORK, /* the seconds that a simulator would charge for --work */
    LOAD_KINDS
} load_kind;

/* A rank's own view of a case. All its seconds are those of one round. */
typedef struct rank_figures {
    int64_t messages, bytes;
    double load[LOAD_KINDS];
    double mean_seconds;
    double own_seconds, least_own_seconds; /* outside its wait: the median, and a lower bound */
    double absent_seconds;                 /* off its core, though it does not sleep */
    double late_seconds;                   /* how long all others had posted and it had not */
    double blame_seconds,
        node_blame_seconds; /* the same beyond the clocks' error; and for its node */
} rank_figures;

typedef struct result {
    const char *mode, *engine, *memory;
    const char *chosen; /* the engine that `auto` stood for, or NULL */
    int64_t size_bytes; /* -1 for a combination that cannot run at any size */
    char skipped[MESSAGE_BYTES];

    int64_t messages, bytes, off_node_bytes, wire_bytes, rounds, batch_rounds, checked_rounds;
    bool delivers, merged, has_phases, has_work;
    result_times seconds;
    turn_times turns; /* on rank 0 */

    double work_checksum;
    int64_t queue;      /* the rounds on the stream for each wait of the host, or 0 */
    const char *caveat; /* why its time says nothing of a link between GPUs, or NULL */

    /* On rank 0, and valid only while the result is being handed over. */
    const rank_figures *ranks;
    const float *round_seconds; /* all of them only if the experiment asked to keep them */
} result;
