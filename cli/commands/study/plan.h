/* What a study launches: each rank count with each build and each value of each varied setting.
 * Failures are noted in the context. */
#pragma once

#include <limits.h>

#include "cli/options/options.h"
#include "report/value.h"

typedef struct study_plan {
    /* Lists of texts. A varied setting is its name and then its values. */
    value *store, *ranks, *builds, *settings, *launcher, *command;
    int configurations; /* of builds and settings */
    int rank_counts, launches;
} study_plan;

int plan_read(context *ctx, const options *o, study_plan *p);
bool plan_varies(const study_plan *p, const char *variable);

/* One rank count of one configuration. */
typedef struct study_point {
    int ranks, configuration;
    char label[128]; /* "" if there is only one configuration */
} study_point;

study_point plan_point(const study_plan *p, int index);

/* Its folder from --builds, or "". */
const char *plan_build(const study_plan *p, const study_point *at);

/* Fills two lists of texts: the words to run, and NAME=value for the environment. An empty value
 * means unset. */
void plan_spell_launch(const study_plan *p, const study_point *at, const char *result_path,
                       value *words, value *settings);
