/* What is measured before and after the timed rounds, to tell who or what slows them. */
#pragma once

#include "measure/diagnosis/arrivals.h"
#include "measure/diagnosis/link_survey.h"
#include "measure/exchange/experiment.h"

typedef struct diagnosis {
    bool probes_links;
    common_clock clock; /* MPI_Wtime */
    clock_spread clocks;
    link_survey survey;
    int64_t traced_size_bytes;
    arrivals arrivals;
} diagnosis;

/* Both are collective. Without `probes_links` only the clocks are compared. */
int diagnosis_begin(context *ctx, diagnosis *d, const experiment *e, const traffic *t,
                    bool probes_links);

/* `size_bytes` is the size whose arrivals to trace, or -1 for none. Only rank 0's value counts. */
int diagnosis_end(context *ctx, diagnosis *d, const experiment *e, const traffic *t,
                  int64_t size_bytes);
void diagnosis_free(diagnosis *d);

/* How much shorter the traced round would be if its host's traffic took `ratio` of its time. */
double diagnosis_saving_seconds(const diagnosis *d, double ratio);
