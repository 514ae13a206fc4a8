/* What one entry of a halo's arrays is. */
#pragma once

#include "base/transfer.h"
#include "comm/context.h"

typedef struct element {
    size_t bytes;
    type_class class;
    number_kind kind; /* NUMBER_NONE if it cannot be reduced */
    size_t numbers;   /* a complex value counts as two */
} element;

/* Local; a bad type or width is noted in the context. */
void element_describe(context *ctx, MPI_Datatype type, int width, bool on_device, element *e);

/* NULL if `op` can reduce such entries; otherwise why not. */
const char *element_combination(const element *e, MPI_Op op, combination *how);
