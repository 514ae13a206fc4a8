/* What the memory itself can do: STREAM's triad on the host, or a copy on the device. */
#pragma once

#include "comm/memory.h"
#include "measure/repeat.h"

typedef struct memory_limit {
    memory memory;
    int64_t length; /* of each array on this rank */
    double *arrays[3];
    double cache_bytes; /* this rank's share of the largest cache */
} memory_limit;

/* Local; a failure is noted in the context. `sharers` ranks use this host or card. */
void memory_limit_open(memory_limit *limit, const memory *m, int sharers);
void memory_limit_close(memory_limit *limit);

/* Collective. Bytes read and written a second, by all ranks at once; 0 after a failure. */
double memory_limit_measure(memory_limit *limit, effort asked);
