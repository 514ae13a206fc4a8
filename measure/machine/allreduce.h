/* Three ways to reduce a vector of doubles onto every rank. */
#pragma once

#include "measure/repeat.h"

typedef enum { REDUCE_MIN, REDUCE_MAX, REDUCE_SUM } reduce_op;

typedef struct reduction {
    context *ctx;
    reduce_op op;
    int count;
    double *given, *result, *other;
    uint64_t round;
} reduction;

typedef struct reduce_method {
    const char *name;
    void (*run)(const reduction *r);
} reduce_method;

/* NULL past the last. */
const reduce_method *reduce_method_at(size_t index);

/* The next communicator size after `ranks`, or 0 after `most`: each up to 16, then two for every
 * doubling. */
int reduce_next_size(int ranks, int most);

/* In seconds. Each rank has its own mean time; these are the least, the mean and the most of
 * those. */
typedef struct reduce_times {
    repeated rounds;
    double least_mean, mean, most_mean;
} reduce_times;

/* Collective. The first `ranks` ranks take part, and only they get the times. */
int reduce_measure(context *ctx, int ranks, const reduce_method *method, reduce_op op, int count,
                   effort asked, reduce_times *times);
