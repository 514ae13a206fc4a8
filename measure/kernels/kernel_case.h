/* One kernel on one device, with one engine if it has a halo. Every call is collective. */
#pragma once

#include "kernels/kernel.h"
#include "measure/exchange/experiment.h"
#include "measure/repeat.h"

typedef struct kernel_case {
    /* Set by the caller. The job has its context, kernel, graph, memory and settings. */
    kernel_job job;
    const engine *engine;
    const memory_kind *kind;
    const devices *devices;

    char skipped[MESSAGE_BYTES];
    double setup_seconds;
    repeated times; /* phase 0 is the computing */
    double *values; /* the result, for each owned vertex */

    void *own_values; /* the halo's array, unless that is the library's */
} kernel_case;

/* A case that cannot run is no failure, but says why in `skipped`. Close it in any case. */
int kernel_case_open(kernel_case *c);
void kernel_case_close(kernel_case *c);

/* `root` is a vertex's number in the input, or -1. */
int kernel_case_run(kernel_case *c, int64_t root, effort asked);
