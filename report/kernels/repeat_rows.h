/* What `kernel`, `allreduce` and `matmul` share: the columns of their times. */
#pragma once

#include "measure/repeat.h"
#include "report/writers.h"

#define REPEAT_COLUMNS                                                              \
    {"rounds", "rounds", UNIT_COUNT, 7}, {"cold_us", "cold", UNIT_MICROSECONDS, 7}, \
        {"median_us", "median", UNIT_MICROSECONDS, 7}, {                            \
        "ci95_us", "95% interval", UNIT_INTERVAL, 13                                \
    }

void put_repeated(value *row, const repeated *times);
