#include "tests/library/values.h"

#include <float.h>
#include <string.h>

#include "tests/library/memory.h"

/* The x87 format fills 10 bytes. */
#define LONG_PADDING (LDBL_MANT_DIG == 64 ? sizeof(long double) - 10 : 0)
#define TYPE(mpi, kind, bytes, padding) \
    { mpi, #mpi, kind, bytes, padding }

typedef struct double_int {
    double value;
    int index;
} double_int;

static const value_type types[] = {
    TYPE(MPI_DOUBLE, REAL, sizeof(double), 0),
    TYPE(MPI_FLOAT, REAL, sizeof(float), 0),
    TYPE(MPI_LONG_DOUBLE, REAL, sizeof(long double), LONG_PADDING),
    TYPE(MPI_C_FLOAT_COMPLEX, COMPLEX, 2 * sizeof(float), 0),
    TYPE(MPI_C_DOUBLE_COMPLEX, COMPLEX, 2 * sizeof(double), 0),
    TYPE(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, 2 * sizeof(long double), LONG_PADDING),
    TYPE(MPI_SIGNED_CHAR, SIGNED, 1, 0),
    TYPE(MPI_SHORT, SIGNED, sizeof(short), 0),
    TYPE(MPI_INT, SIGNED, sizeof(int), 0),
    TYPE(MPI_LONG, SIGNED, sizeof(long), 0),
    TYPE(MPI_LONG_LONG, SIGNED, sizeof(long long), 0),
    TYPE(MPI_INT8_T, SIGNED, 1, 0),
    TYPE(MPI_INT16_T, SIGNED, 2, 0),
    TYPE(MPI_INT32_T, SIGNED, 4, 0),
    TYPE(MPI_INT64_T, SIGNED, 8, 0),
    TYPE(MPI_UNSIGNED_CHAR, UNSIGNED, 1, 0),
    TYPE(MPI_UNSIGNED_SHORT, UNSIGNED, sizeof(short), 0),
    TYPE(MPI_UNSIGNED, UNSIGNED, sizeof(int), 0),
    TYPE(MPI_UNSIGNED_LONG, UNSIGNED, sizeof(long), 0),
    TYPE(MPI_UNSIGNED_LONG_LONG, UNSIGNED, sizeof(long long), 0),
    TYPE(MPI_UINT8_T, UNSIGNED, 1, 0),
    TYPE(MPI_UINT16_T, UNSIGNED, 2, 0),
    TYPE(MPI_UINT32_T, UNSIGNED, 4, 0),
    TYPE(MPI_UINT64_T, UNSIGNED, 8, 0),
    TYPE(MPI_BYTE, OPAQUE, 1, 0),
    TYPE(MPI_CHAR, OPAQUE, 1, 0),
    TYPE(MPI_DOUBLE_INT, OPAQUE, sizeof(double_int),
         sizeof(double_int) - sizeof(double) - sizeof(int)),
};

int value_type_count(void) {
    return LENGTH(types);
}

value_type value_type_at(int index) {
    return types[index];
}

static bool is_floating(const value_type *type) {
    return type->kind == REAL || type->kind == COMPLEX;
}

/* A complex value is treated as two real parts. */
static size_t part_bytes(const value_type *type) {
    return type->kind == COMPLEX ? type->bytes / 2 : type->bytes;
}

bool value_type_allows(const value_type *type, action what) {
    if (what == UPDATE)
        return true;
    if (type->kind == OPAQUE || (part_bytes(type) > sizeof(double) && memory_is_on_device()))
        return false;
    return type->kind != COMPLEX || what == SUM;
}

/* Full mantissas of many sizes, so that a sum depends on its order. */
static void fill_real(char *part, size_t bytes, uint64_t bits) {
    int64_t digits = (int64_t)(bits | 1);
    int scale = 1 << (bits >> 1 & 15);
    if (bytes == sizeof(float))
        *(float *)part = (float)digits * (float)scale;
    else if (bytes == sizeof(double))
        *(double *)part = (double)digits * scale;
    else
        *(long double *)part = (long double)digits * scale;
}

void values_fill(const value_type *type, char *values, int64_t count, uint64_t *random) {
    size_t bytes = (size_t)count * type->bytes;
    size_t stride = is_floating(type) ? part_bytes(type) : sizeof(uint64_t);
    for (size_t at = 0; at < bytes; at += stride) {
        uint64_t bits = random_next(random);
        if (is_floating(type))
            fill_real(values + at, stride, bits);
        else
            memcpy(values + at, &bits, bytes - at < stride ? bytes - at : stride);
    }
}

#define COMBINED(what, a, b) \
    ((what) == SUM ? (a) + (b) : ((b) < (a)) == ((what) == MIN) ? (b) : (a))

/* Sums wrap. With its sign bit flipped, a signed number sorts as an unsigned one. */
static void combine_integer(const value_type *type, action what, char *into, const char *from) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low bytes must come first");
    uint64_t a = 0, b = 0;
    uint64_t flip = type->kind == SIGNED && what != SUM ? 1ULL << (8 * type->bytes - 1) : 0;
    memcpy(&a, into, type->bytes);
    memcpy(&b, from, type->bytes);
    a = COMBINED(what, a ^ flip, b ^ flip) ^ flip;
    memcpy(into, &a, type->bytes);
}

void values_combine(const value_type *type, action what, char *into, const char *from, int count) {
    size_t bytes = part_bytes(type);
    for (char *end = into + (size_t)count * type->bytes; into < end; into += bytes, from += bytes)
        if (!is_floating(type))
            combine_integer(type, what, into, from);
        else if (bytes == sizeof(float))
            *(float *)into = COMBINED(what, *(float *)into, *(const float *)from);
        else if (bytes == sizeof(double))
            *(double *)into = COMBINED(what, *(double *)into, *(const double *)from);
        else
            *(long double *)into = COMBINED(what, *(long double *)into, *(const long double *)from);
}

int64_t values_differ(const value_type *type, const char *a, const char *b, size_t bytes) {
    if (!memcmp(a, b, bytes))
        return -1;
    for (size_t at = 0; at < bytes; at++)
        if (a[at] != b[at] && at % part_bytes(type) < part_bytes(type) - type->padding_bytes)
            return (int64_t)at;
    return -1;
}
