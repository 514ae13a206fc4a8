/* Simulates byte streams that start and end at different times, and share channels by max-min
 * fairness. */
#pragma once

#include "comm/context.h"

/* `weight` bytes cross the channel for each byte of the stream. */
typedef struct crossing {
    int channel;
    float weight;
} crossing;

typedef struct byte_stream {
    const crossing *path, *path_end;
    /* The first bytes are ready at `release`, and the rest at an even rate until `last_release`. */
    double first_bytes, bytes, release, last_release;
    double endless_rate; /* if above 0, the stream never ends, and this is its top rate */
    double done;         /* output: when its last byte has left */
} byte_stream;

/* Local. Time advances by `step`, and no answer is off by much more than that. */
void fair_share_run(context *ctx, const double *capacities, int channels, byte_stream *streams,
                    int count, double step);
