/* The words of a `.pattern` file, which the recorder writes too. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

#define PATTERN_MAGIC "firn-pattern"

/* Version 1 has only flows. Version 2 is for recordings, and keeps their exchanges apart. */
#define PATTERN_VERSION 1
#define RECORDING_VERSION 2

#define PATTERN_KIND_NAMES \
    { "graph", "application", "matrix" }
#define PATTERN_GRAPH_COLUMNS "# source target cut-edges vertices\n"
#define PATTERN_SIZED_COLUMNS "# source target messages bytes-each\n"

/* The calls that a recording counts, but does not turn into flows. The one-sided ones come last. */
typedef enum {
    LEFT_OUT_BARRIER,
    LEFT_OUT_BCAST,
    LEFT_OUT_GATHER,
    LEFT_OUT_SCATTER,
    LEFT_OUT_ALLGATHER,
    LEFT_OUT_REDUCE,
    LEFT_OUT_ALLREDUCE,
    LEFT_OUT_SCAN,
    LEFT_OUT_REDUCE_SCATTER,
    LEFT_OUT_PUT,
    LEFT_OUT_GET,
    LEFT_OUT_ACCUMULATE,
    LEFT_OUT_KINDS
} left_out_kind;

#define LEFT_OUT_NAMES                                                                       \
    {                                                                                        \
        "barrier", "bcast", "gather", "scatter", "allgather", "reduce", "allreduce", "scan", \
            "reduce-scatter", "put", "get", "accumulate"                                     \
    }

/* Class 0 is the empty message, and class k has the sizes above 2^(k-2), up to 2^(k-1). */
enum { SIZE_CLASSES = 64 };

static inline int pattern_size_class(int64_t bytes) {
    return bytes < 2 ? (int)bytes
                     : 65 - __builtin_clzll((uint64_t)LESSER(bytes, INT64_C(1) << 62) - 1);
}

static inline int64_t pattern_class_limit(int size_class) {
    return size_class ? INT64_C(1) << (size_class - 1) : 0;
}
