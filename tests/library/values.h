/* The predefined types: how to make up, combine and compare their values. */
#pragma once

#include "tests/library/support.h"

typedef enum { UPDATE, SUM, MIN, MAX, ACTIONS } action;

typedef struct value_type {
    MPI_Datatype mpi;
    const char *name;
    enum { SIGNED, UNSIGNED, REAL, COMPLEX, OPAQUE } kind;
    size_t bytes;
    size_t padding_bytes; /* at the end of a value, or of each half of a complex one */
} value_type;

int value_type_count(void);
value_type value_type_at(int index);
bool value_type_allows(const value_type *type, action what);

void values_fill(const value_type *type, char *values, int64_t count, uint64_t *random);
void values_combine(const value_type *type, action what, char *into, const char *from, int count);

/* The offset of the first byte that differs and is not padding, or -1. */
int64_t values_differ(const value_type *type, const char *a, const char *b, size_t bytes);
