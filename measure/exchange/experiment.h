/* What is to be measured. */
#pragma once

#include "base/text.h"
#include "comm/engine.h"
#include "graph/graph.h"

enum { MAX_SIZES = 256, MAX_ENGINES = 32, MAX_MEMORIES = 4, MAX_SIZE_BYTES = 1 << 30 };

/* A mode says what is sent to each peer. */
typedef struct mode {
    const char *name, *default_sizes;
    bool per_edge; /* a message for each cut edge, and not one in all */
    bool halo;     /* the message holds a value for each ghost */
    bool recorded; /* the pattern's own messages; without any, `size` bytes for each ghost */
} mode;

extern const mode latency_mode, bandwidth_mode, halo_mode, replay_mode, ring_mode;

/* Stands for the library's choice, among the engines of an experiment. It has no functions. */
extern const engine auto_engine;

typedef enum { WORK_NONE, WORK_SLEEP, WORK_ADD, WORK_MAX, WORK_SPMV } work_kind;

typedef struct experiment {
    const mode *mode;
    int engine_count, memory_count, size_count;
    const engine *engines[MAX_ENGINES];
    const memory_kind *memories[MAX_MEMORIES];
    int64_t sizes[MAX_SIZES];
    bool default_sizes, default_effort; /* what the user left to Firn, it may cut short */

    int64_t rounds, warmup_rounds, check_rounds; /* 0, -1: chosen from the time */
    int64_t
        queue; /* the rounds that go on a GPU's stream before the host waits; 0 if it drives them */
    double case_seconds;
    bool rests;       /* slices are short, and all ranks sleep before each turn */
    bool keep_rounds; /* every round's time is wanted, in order */
    size_t buffer_limit_bytes;
    int in_flight, stages, progress_calls;
    uint64_t seed;

    bool hollow; /* for a simulator: no bytes are moved, and arrivals are counted */
    bool walk_order, rewrite, read_received;
    bool reduces, library_arrays; /* for a halo */
    bool as_in_program; /* buffers are written before and read after, outside a round's time */
    double keep_percent;
    int64_t max_messages; /* 0 for no limit */
    work_kind work;
    bool work_first;      /* before the sends, as in NEVE, so that nothing overlaps */
    double sleep_seconds; /* negative: a microsecond for each local vertex */
    int delayed_rank;     /* -1 for none */
    double delay_seconds;
} experiment;

/* Whether a case goes through libfirn. A halo without bytes is only its messages. */
static inline bool experiment_uses_library(const experiment *e, int64_t size_bytes) {
    return e->mode->halo && !e->hollow && size_bytes;
}

/* Whether the work is really done. A simulator only charges its time. */
static inline bool experiment_computes(const experiment *e) {
    return e->work >= WORK_ADD && port.real_time;
}

/* Who sends what. Halo mode, work and the walk order need the graph; the rest needs none. */
typedef struct traffic {
    const pattern *pattern;
    const graph *graph;
    int64_t arcs;
    bool of_totals; /* each pair's one message stands for many, so thinning shortens it */
} traffic;

/* "8 B", or for a replay "its own sizes". */
short_text experiment_size_text(const experiment *e, int64_t size_bytes);

/* Collective. The messages of one round at this size. */
int experiment_plan(context *ctx, const experiment *e, const traffic *t, int64_t size_bytes,
                    plan *p);

/* Collective. Sets `members` to the context of `center` and its neighbours, and `among` to their
 * pattern with each other, which shares the whole pattern's items. The others get no context. */
int neighborhood_open(context *ctx, const pattern *whole, int center, context *members,
                      pattern *among);
void neighborhood_close(context *ctx, context *members, pattern *among);
