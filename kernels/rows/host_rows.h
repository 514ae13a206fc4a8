/* The host's side of gpu/compute/row_work.h, for one thread's range of rows. */
#pragma once

#include "gpu/compute/row_work.h"

void host_order_vector(sweep_kind kind, const sweep_rows *rows, int64_t first, int64_t end);
void host_sweep(sweep_kind kind, const sweep_rows *rows, int64_t first, int64_t end);
score_totals host_update_scores(const score_update *update, int64_t first, int64_t end);
