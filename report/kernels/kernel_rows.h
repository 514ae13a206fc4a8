/* A kernel's findings as output. */
#pragma once

#include "measure/kernels/kernel_case.h"
#include "report/output.h"

void kernel_rows_begin(output *out, const kernel *const *kernels, int count);

/* `limit` is the memory's own rate in bytes a second, or 0. */
void kernel_rows_add(output *out, const kernel_case *c, double limit, bool fits_in_cache);

/* Adds the harmonic mean of the rates of any kernel that had several roots. */
void kernel_rows_summarise(output *out);
