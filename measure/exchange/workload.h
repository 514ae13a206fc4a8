/* One engine on one memory at one size: its buffers, one round of it, and the check of its bytes.
 */
#pragma once

#include "base/clock.h"
#include "comm/channel.h"
#include "kernels/rows/row_kernel.h"
#include "measure/exchange/experiment.h"
#include "measure/exchange/halo_case.h"
#include "measure/result.h"

/* What all of an experiment's workloads share. */
typedef struct resident {
    const devices *devices;
    halo_vertices halo;
    row_kernel host_work, device_work;
} resident;

/* Collective. Readies what the cases on the host, and those on the device, will need. Close it in
 * any case. */
int resident_open(context *ctx, resident *r, const experiment *e, const traffic *t,
                  const devices *d, bool on_host, bool on_device);
void resident_close(resident *r);

typedef enum { WHOLE_ROUND, COMMUNICATION_ONLY, WORK_ONLY, ROUND_PARTS } round_part;

typedef struct workload {
    const experiment *experiment;
    const traffic *traffic;
    const resident *resident;
    const engine *engine;
    const memory_kind *kind;
    size_t size_bytes;

    memory memory;
    const plan *plan;
    /* One of these two is open. */
    channel channel;
    halo_case halo;
    halo_vertices runs; /* where a recorded exchange goes through the library */
    uint64_t halo_rounds;
    uint64_t fills; /* the round number that the payload is keyed by */
    int64_t queue;  /* as the experiment's, but 0 if this engine makes the host wait */
    gpu_graph *graphs[ROUND_PARTS];
    double delay_seconds;
    volatile uint64_t read_sum;
} workload;

/* Clock ticks. A plain round sets only `begun` and `posted`. */
typedef struct round_marks {
    int64_t begun, packed, starting, posted, waiting, arrived;
} round_marks;

double workload_value_bytes(const experiment *e, const traffic *t, int64_t size_bytes);

/* Both are collective. The caller has set the fields above `memory`, and closes even on failure.
 */
int workload_open(context *ctx, workload *w, const plan *p);
void workload_close(workload *w);

static inline uint64_t workload_rounds(const workload *w) {
    return w->channel.round + w->halo_rounds;
}

static inline const row_kernel *workload_work(const workload *w) {
    return w->memory.gpu ? &w->resident->device_work : &w->resident->host_work;
}

/* What this rank really sends in a round; the second to other nodes. */
int64_t workload_messages(const workload *w);
int64_t workload_wire_bytes(const workload *w);

void workload_measure_load(const workload *w, double load[LOAD_KINDS]);

/* Whether a round is just start and wait. */
bool workload_is_plain(const workload *w);
static inline bool workload_has_phases(const workload *w) {
    return !w->queue &&
           (w->experiment->mode->halo || w->experiment->rewrite || w->experiment->read_received);
}

/* Whether only the span from `packed` to `arrived` counts as the round. */
static inline bool workload_is_as_in_program(const workload *w) {
    return w->experiment->as_in_program && !w->memory.gpu && w->experiment->delayed_rank < 0;
}

void workload_round(workload *w, round_part part, const round_clock *clock, round_marks *marks);

/* For a workload with a queue. The first two only put their work on GPU_WORK, and the third waits
 * for it. */
void workload_queue_fill(workload *w);
void workload_queue_round(workload *w, round_part part);
void workload_wait(workload *w);

/* Local. Gives the next round a payload that no earlier round had. */
void workload_fill(workload *w);

/* Collective among neighbours. Notes the first wrong byte of the last round in the context; `when`
 * says which that was.
 */
void workload_check(workload *w, const round_clock *clock, const char *when);

/* Its two halves. `checks` may be NULL. */
bool workload_find_fault(const workload *w, queued_checks *checks, char fault[MESSAGE_BYTES]);
void workload_report_fault(const workload *w, const char *fault, uint64_t round, const char *when);
