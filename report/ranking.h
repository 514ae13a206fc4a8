/* What a set of results amounts to: a ranking and a cost model. None of it is collective. */
#pragma once

#include "measure/result.h"

typedef struct standing {
    const result *row;
    int place; /* from 1; tied rows share one */
    bool tied;
} standing;

/* Whether one case is slower than another beyond doubt, given the near end of each one's interval.
 */
bool ranking_is_slower(double median, double low, double other_median, double other_high);

/* The same for two rows of one run, which may also have been compared turn for turn. */
bool ranking_row_is_slower(const result *a, const result *b);

/* Sorts the rows of one size and memory by their medians, and gives them places. */
void ranking_sort(standing *standings, int count);

/* Sorts them, and gives the row to use: the baseline if it shares first place, or else the fastest.
 */
const result *ranking_choose(standing *standings, int count, const result *baseline);

/* median = startup + per_byte × bytes. */
typedef struct cost_fit {
    double startup_seconds, per_byte_seconds, worst_error; /* the error is a share of the median */
} cost_fit;

/* False unless the rows have two or more different byte counts. */
bool ranking_fit(const standing *rows, int count, cost_fit *fit);
