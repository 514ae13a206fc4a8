/* Finds which code an address belongs to, and so where the program made an MPI call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SITE_BYTES = 160 };

typedef struct code_range {
    uintptr_t first, bytes;
} code_range;

extern __attribute__((visibility("hidden"))) code_range site_mpi_code;

/* Ends the process with an error if it uses MPICH and the recorder was built for Open MPI, or the
 * reverse. Their handles differ, so the first call would crash. */
void site_refuse_another_mpi(void);

void site_begin(void);

/* MPI-IO sends messages of its own, which are not the program's. */
static inline bool site_is_mpi_itself(const void *address) {
    return (uintptr_t)address - site_mpi_code.first < site_mpi_code.bytes;
}

/* The address in the program from which an MPI call was made, given the call's return address. If
 * `caller` is in a Fortran binding, that takes a walk up the stack, and the result is NULL unless
 * `may_walk`. */
const void *site_of(const void *caller, bool may_walk);

/* As "function@file+0xoffset", without blanks; the function only if the file exports its name. */
void site_describe(const void *address, char text[SITE_BYTES]);
