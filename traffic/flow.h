/* What one rank sends to another. */
#pragma once

#include <stdint.h>

/* From a graph: `count` cut edges, which carry `amount` distinct vertices; a pair has one flow.
 * Otherwise: `count` messages of `amount` bytes each; a pair may have several. */
typedef struct flow {
    int32_t source, target;
    int64_t count, amount;
} flow;

/* The most bytes or messages that a pattern may have in all, so that no sum overflows. */
#define MAX_PATTERN_TOTAL 0x1p61
