/* Copies and reductions that the host and the GPU both carry out. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One copy. Its item i comes from item items[i] of `from`, and goes to item places[i] of `to`.
 * Where a list is NULL, the items follow each other. */
typedef struct segment {
    char *to;
    const char *from;
    const uint32_t *items;
    size_t bytes;
    uint64_t *flag; /* for a GPU move that signals: set once every segment has been copied */
    const uint32_t *places;
} segment;

typedef enum { COMBINE_SUM, COMBINE_MIN, COMBINE_MAX } combine_op;

/* Each entry is a name, its C type, and the type that it is summed in. Signed integers are summed
 * as unsigned, since signed overflow is undefined. */
#define NUMBER_KINDS_ON_ANY_DEVICE(X) \
    X(INT8, int8_t, uint8_t)          \
    X(INT16, int16_t, uint16_t)       \
    X(INT32, int32_t, uint32_t)       \
    X(INT64, int64_t, uint64_t)       \
    X(UINT8, uint8_t, uint8_t)        \
    X(UINT16, uint16_t, uint16_t)     \
    X(UINT32, uint32_t, uint32_t)     \
    X(UINT64, uint64_t, uint64_t)     \
    X(FLOAT, float, float)            \
    X(DOUBLE, double, double)
#define NUMBER_KINDS(X) NUMBER_KINDS_ON_ANY_DEVICE(X) X(LONG_DOUBLE, long double, long double)

#define NUMBER_KIND_NAME(name, type, summed) NUMBER_##name,
typedef enum { NUMBER_NONE, NUMBER_KINDS(NUMBER_KIND_NAME) } number_kind;

#define COMBINED(op, type, summed, own, other)                       \
    ((op) == COMBINE_SUM   ? (type)((summed)(own) + (summed)(other)) \
     : (op) == COMBINE_MIN ? ((other) < (own) ? (other) : (own))     \
                           : ((other) > (own) ? (other) : (own)))

/* How items are reduced. Each is `width` numbers. */
typedef struct combination {
    number_kind kind;
    combine_op op;
    size_t width;
} combination;
