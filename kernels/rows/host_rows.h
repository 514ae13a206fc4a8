/* The host's side of gpu/compute/row_work.h, for one thread's range of rows. */
#pragma once

#include "gpu/compute/row_work.h"

void host_order_vector(row_operation kind, const row_arrays *rows, int64_t first, int64_t end);
void host_run_rows(row_operation kind, const row_arrays *rows, int64_t first, int64_t end);
