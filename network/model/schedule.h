/* A whole job's messages in one round. A rank begins a stage when it has sent and received all of
 * its messages of the stage before. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_STAGES = 4 };

/* `count` messages of `bytes` each. */
typedef struct batch {
    int32_t source, target;
    int64_t count, bytes;
} batch;

typedef enum {
    STAGE_DATA,
    STAGE_NOTICES, /* an empty message for each message of the batches */
    STAGE_REPLIES, /* the same, from target to source */
    STAGE_BARRIER  /* of all ranks; it has no batches */
} stage_kind;

typedef struct stage {
    stage_kind kind;
    const batch *batches; /* each rank posts its own in this order */
    int64_t count;
    bool shares_memory; /* within a node, messages bypass MPI */
    bool one_sided;     /* they are puts, or the messages that synchronise puts */
    int per_wave;       /* messages that a pair sends between two waits; 0 for no limit */
} stage;

/* The bytes that a rank sends and receives in the chosen mode, however the engine carries them. */
typedef struct rank_payload {
    double sent_bytes, received_bytes;
} rank_payload;

typedef struct schedule {
    int ranks, stage_count;
    stage stages[MOST_STAGES];
    rank_payload *payloads;
    int64_t vertex_bytes; /* for a halo, which is packed first and read afterwards; else 0 */
    bool is_recorded;     /* recorded: the program packed the data, and reads it afterwards */

    /* A recording has one schedule for each exchange, linked by `next`. They are taken not to
     * overlap. */
    int64_t repeats;
    const struct schedule *next;
} schedule;

/* The same counts as a measured result has. */
typedef struct round_totals {
    int64_t messages, bytes, off_node_bytes, wire_bytes;
    bool merged;
} round_totals;

static inline batch stage_batch(const stage *s, int64_t index) {
    batch b = s->batches[index];
    return s->kind == STAGE_DATA      ? b
           : s->kind == STAGE_NOTICES ? (batch){b.source, b.target, b.count}
                                      : (batch){b.target, b.source, b.count};
}
