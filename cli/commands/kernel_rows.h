/* A kernel's findings as output. */
#pragma once

#include "cli/commands.h"
#include "io/safe_file.h"
#include "measure/kernels/kernel_case.h"

void kernel_rows_begin(output *out, const kernel *const *kernels, int count);

/* `limit` is the memory's own rate in bytes a second, or 0. */
void kernel_rows_add(output *out, const kernel_case *c, double limit, bool fits_in_cache);

/* Adds the harmonic mean of the rates of any kernel that had several roots. */
void kernel_rows_summarise(output *out);

/* Collective. Appends each vertex's value to the CSV file that rank 0 has open. */
int kernel_values_write(const kernel_case *c, FILE *file);
