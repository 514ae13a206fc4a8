/* The facts that a conclusion is made of. */
#pragma once

#include "report/pool.h"

/* A case of the job to speak of: measured before predicted, then on the most ranks, then one in
 * which engines compete. NULL if nothing was delivered. */
const pooled_case *verdict_job(const pool *p);

/* Whether they differ at most in their size, engine and configuration. */
bool verdict_is_alike(const pooled_case *a, const pooled_case *b);

/* How one engine did at all sizes of a job. */
typedef struct engine_record {
    const pooled_case *first, *last;          /* at the smallest size and the largest */
    const pooled_case *best_win, *worst_loss; /* against the baseline, or NULL */
    int sizes, wins;
    double least_gain, most_gain;
} engine_record;

/* The engine that most often beats the baseline, or else the baseline. Where engines compete within
 * each configuration, it is of the one labelled so. */
engine_record verdict_champion(const pool *p, const pooled_case *job, const char *label);

/* The configurations of a job, fastest first. All NULL if it has only one. */
typedef struct configuration_order {
    const standing_configuration *leader, *baseline, *last;
} configuration_order;

configuration_order verdict_configurations(const pool *p, const pooled_case *job);

/* The largest clear difference in a single case, at any rank count, between that configuration and
 * another; which is the faster unless `either_way`. Both NULL if there is none. */
typedef struct case_pair {
    const pooled_case *faster, *slower;
} case_pair;

case_pair verdict_exception(const pool *p, const char *label, bool either_way);

/* For the job and size of `like`, the fastest case of all other configurations, and as `slower`
 * that of its own, whichever is in fact the faster. Both NULL if either is missing. */
case_pair verdict_best_elsewhere(const pool *p, const pooled_case *like);

/* Whether a configuration is tied only because it has a single launch. */
bool verdict_has_untested_tie(const pool *p);

#define UNTESTED_TIE_NOTE "A single launch cannot show a difference, so it ties whatever its time."
