/* Finds the rank or node that slows a case down, from its ranks' figures. docs/diagnosis.md gives
 * the rules. None of it is collective. */
#pragma once

#include "measure/result.h"

/* Loads within this ratio are alike. */
#define LIKE_LOAD_RATIO 1.25

/* A rank, or the whole node that it is on. */
typedef struct suspect {
    int rank;
    bool whole_node;
} suspect;

typedef enum {
    CAUSE_NONE,
    CAUSE_SLOW,   /* its own work takes longer than its load explains */
    CAUSE_ABSENT, /* something else has its core */
    CAUSE_LOAD,   /* it only has more to do */
    CAUSES
} cause;

typedef struct verdict {
    cause cause;
    suspect who;
    /* The evidence: the suspect's figure, and the usual one of the other ranks. They are seconds
     * per round or, for CAUSE_LOAD, amounts of `load`. */
    double figure, usual;
    load_kind load;
    double cost_seconds, share; /* of a round */
} verdict;

/* `link_rate` is a healthy host's bytes a second, or 0 if that is not known. */
verdict culprit_find(context *ctx, const result *row, double link_rate);

bool suspect_includes(const topology *t, suspect who, int rank);
