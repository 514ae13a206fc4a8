/* Measures the memory's own bandwidth: STREAM's triad on the host, or a copy on the device. */
#pragma once

#include "comm/memory.h"
#include "measure/repeat.h"

typedef struct stream_triad {
    memory memory;
    int64_t length; /* of each array on this rank */
    double *arrays[3];
    double cache_bytes; /* this rank's share of the last-level caches */
} stream_triad;

/* Collective, but a failure is only noted. `sharers` ranks use this host or card. */
void stream_triad_open(stream_triad *limit, const memory *m, int sharers);
void stream_triad_close(stream_triad *limit);

/* Collective. Bytes read and written a second, by all ranks at once; 0 after a failure. */
double stream_triad_measure(stream_triad *limit, effort asked);
