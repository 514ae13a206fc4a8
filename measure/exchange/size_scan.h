/* Runs an experiment: every size, and at each, every engine and memory in turns. */
#pragma once

#include "measure/exchange/experiment.h"
#include "measure/result.h"

/* Called on rank 0 with each row as it finishes. It may note a failure in the context. */
typedef void (*result_sink)(void *data, const result *row);

/* Collective. If no case can run, fails with the first one's reason, and hands over no row.
 * `stopped` gets a sentence if a default sweep ended before its last size. */
int size_scan_run(context *ctx, const experiment *e, const traffic *t, const devices *d,
                  result_sink sink, void *data, char stopped[MESSAGE_BYTES]);
