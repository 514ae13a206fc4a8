/* The rounds of a workload that runs in stream order: many go on the stream, and the host waits
 * once. Every call is collective among neighbours. */
#pragma once

#include "measure/exchange/workload.h"

/* Records a queue's rounds as a CUDA graph, where that helps. Later calls do nothing. */
void queue_prepare(workload *w, round_part part);

/* Queues up to w->queue rounds, and waits for them. */
void queue_run(workload *w, round_part part, int64_t rounds);

/* The same for rounds that each get a new payload, and are each checked on the device. */
void queue_run_checked(workload *w, int64_t rounds);
