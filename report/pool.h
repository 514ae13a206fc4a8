/* The timed rows of any number of runs, pooled over their launches and ranked. Only cases that do
 * the same job compete. Nothing here needs MPI. */
#pragma once

#include "measure/evidence.h"
#include "report/configurations.h"

enum { PART_BYTES = 64 };

typedef struct launch_sample {
    const saved_run *run;
    double median;
} launch_sample;

typedef struct pooled_case {
    const value *row; /* of its first launch */
    const saved_run *run;
    const run_identity *from;
    const char *mode, *memory;
    char work[PART_BYTES]; /* what sets its job apart within the mode, such as the kernel; or "" */
    char name[PART_BYTES]; /* the engine, the method or the like */
    int ranks, order;      /* the second is that of first appearance */
    double size_bytes;     /* or -1 */

    row_times times;
    launch_times launches;
    const launch_sample *samples; /* of those launches, in their order */
    bool competes;                /* it delivers, and has something to send */
    int place; /* from 1, and shared by those that tie; 0 if it does not compete */
    bool tied;
    bool apart; /* configurations share cases and are ranked by them, so engines compete within each
                 */
    int rivals;
    const struct pooled_case *baseline; /* of its contest, or NULL */
} pooled_case;

/* A configuration at one rank count, over all the cases that it shares with others. */
typedef struct standing_configuration {
    const run_identity *from;
    const saved_run *run;
    launch_times times;
    launch_ratio relative; /* to the baseline, which is the first to appear */
    bool is_baseline, tied;
    int place, comparisons; /* the second share one chance of a false alarm */
} standing_configuration;

typedef struct pool {
    const saved_runs *runs;
    run_identity *identities;
    pooled_case *cases; /* contest by contest, each with its fastest first and those that do not
                           compete last */
    int count;
    standing_configuration *configurations; /* by rank count, then fastest first */
    int configuration_count;
    launch_sample *samples;
    double *scratch; /* as long as `samples` */
} pool;

/* A failure is noted in the context, and leaves no cases. Free it in any case. */
pool pool_open(context *ctx, const saved_runs *runs);
void pool_free(pool *p);

bool pool_is_same_job(const pooled_case *a, const pooled_case *b);

/* The first one's time over the second's, as one of so many comparisons. */
launch_ratio pool_compare(const pool *p, const pooled_case *a, const pooled_case *b,
                          int comparisons);

/* The fastest case of the contest that `c` competes in. */
const pooled_case *pool_leader(const pool *p, const pooled_case *c);

/* Just past the last case of the contest that begins at `first`. */
const pooled_case *pool_contest_end(const pool *p, const pooled_case *first);

/* Its configuration's label and its name, and its memory unless that is the host's. */
typedef struct case_label {
    char text[2 * LABEL_BYTES];
} case_label;

case_label pool_label(const pooled_case *c, bool with_configuration);
