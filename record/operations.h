/* What each request stands for, looked up by its handle. A non-persistent send has no entry, since
 * MPIs give the same handle to all sends that complete at once. Not thread-safe: the caller holds
 * the lock. */
#pragma once

#include <stdint.h>

#include "record/communicators.h"

typedef enum { PART_SEND, PART_RECEIVE, PART_LEFT_OUT } part_role;

typedef struct part {
    part_role role;
    int peer, kind; /* a seen_kind or a left_out_kind */
    int64_t bytes;
} part;

typedef struct operation {
    MPI_Request handle;
    bool used, persistent, active;
    uint64_t flight;        /* the number of the exchange that started it */
    communicator *wildcard; /* held, if its receive is from any source */
    int count;
    part only, *several;
} operation;

static inline const part *operation_parts(const operation *o) {
    return o->several ? o->several : &o->only;
}

/* Pointers to operations last until the next call that adds or removes one. */
operation *operations_find(MPI_Request handle);

/* Replaces any operation with this handle. NULL if memory ran out. */
operation *operations_add(MPI_Request handle, const part *parts, int count);
void operations_remove(operation *o);
