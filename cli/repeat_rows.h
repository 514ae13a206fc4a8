/* What `kernel`, `allreduce` and `matmul` share: their effort, and the columns of their times. */
#pragma once

#include "cli/session/conditions.h"
#include "measure/repeat.h"

#define REPEAT_COLUMNS                                                              \
    {"rounds", "rounds", UNIT_COUNT, 7}, {"cold_us", "cold", UNIT_MICROSECONDS, 7}, \
        {"median_us", "median", UNIT_MICROSECONDS, 7}, {                            \
        "ci95_us", "95% interval", UNIT_INTERVAL, 13                                \
    }

/* Local. A usage error is noted in the context. */
effort effort_from_options(context *ctx, const options *o, double default_seconds);

void put_repeated(value *row, const repeated *times);
