/* One engine on one memory at one size: its buffers, one round of it, and the check of its bytes.
 */
#pragma once

#include "base/clock.h"
#include "comm/channel.h"
#include "kernels/rows/row_kernel.h"
#include "measure/exchange/experiment.h"

/* What all workloads in one place, the host or the device, share. */
typedef struct resident {
    memory memory;
    const uint32_t *send_items;
    const uint64_t *ghost_ids;
    row_kernel work;
} resident;

/* Local; a failure is noted in the context. */
void resident_open(resident *r, const memory *m, const experiment *e, const traffic *t);
void resident_close(resident *r);

typedef struct workload {
    const experiment *experiment;
    const traffic *traffic;
    const resident *resident;
    const engine *engine;
    const memory_kind *kind;
    size_t size_bytes;
    channel channel;

    char *values; /* halo: size_bytes for each owned vertex, then for each ghost */
    segment *segments;
    uint64_t fills; /* the round number that the payload is keyed by */
    double delay_seconds;
    volatile uint64_t read_sum;
} workload;

/* Clock ticks. A plain round sets only `begun` and `posted`. */
typedef struct round_marks {
    int64_t begun, packed, posted, arrived;
} round_marks;

typedef enum { WHOLE_ROUND, COMMUNICATION_ONLY, WORK_ONLY } round_part;

double workload_value_bytes(const experiment *e, const traffic *t, int64_t size_bytes);

/* Both are collective. The caller has set the fields above `channel`, and closes even on failure.
 */
int workload_open(context *ctx, workload *w, const plan *p, gpu *g);
void workload_close(workload *w);

/* Whether a round is just start and wait. */
bool workload_is_plain(const workload *w);
static inline bool workload_has_phases(const workload *w) {
    return w->experiment->mode->halo || w->experiment->rewrite || w->experiment->read_received;
}

void workload_round(workload *w, round_part part, const round_clock *clock, round_marks *marks);

/* Local. Gives the next round a payload that no earlier round had. */
void workload_fill(workload *w);

/* Local. Notes the first wrong byte of the last round in the context; `when` says which that was.
 */
void workload_check(workload *w, const char *when);
