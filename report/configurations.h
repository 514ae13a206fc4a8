/* Which runs are launches of one configuration, and what to call it. */
#pragma once

#include "report/saved_run.h"

enum { LABEL_BYTES = 128 };

typedef struct run_identity {
    char label[LABEL_BYTES]; /* the same at every rank count; "" if the runs differ in nothing else
                              */
    int ranks, first_run;    /* the second is the first with this label */
    uint64_t job;            /* of its input */
    bool predicted;
} run_identity;

static inline bool identity_is_same_input(const run_identity *a, const run_identity *b) {
    return a->job == b->job && a->predicted == b->predicted;
}

/* One for each run. The caller frees them. */
run_identity *identify_runs(context *ctx, const saved_runs *runs);
