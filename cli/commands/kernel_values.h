/* The file of `kernel --values`. */
#pragma once

#include <stdio.h>

#include "measure/kernels/kernel_case.h"

/* Collective. Appends each vertex's value to the CSV file that rank 0 has open. */
int kernel_values_write(const kernel_case *c, FILE *file);
