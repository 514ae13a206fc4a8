/* Ranks that work together, and the failure that one of them may have noted. comm/ranks.h opens a
 * context; code that runs without MPI uses a zeroed one.
 *
 * To fail without a hang, note the failure with context_fail, and carry on to collective_agree
 * without communicating. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/compiler.h"
#include "comm/monitor.h"
#include "comm/port/port.h"
#include "comm/topology.h"

typedef enum { WAIT_AUTO, WAIT_POLL, WAIT_SLEEP, WAIT_BLOCK, WAIT_STYLES } wait_style;

typedef struct context {
    MPI_Comm comm;
    int rank, ranks;
    struct board *board; /* the port's own */

    wait_style wait;
    double deadline_seconds; /* for a wait within an exchange; 0 for none */
    bool broken;             /* see context_break */

    topology topology;
    resources resources;
    monitor *monitor; /* or NULL */
    failure failure;
} context;

/* None of this is collective. */

/* Thread-safe. Keeps the first failure noted, and returns its status. */
int context_fail(context *ctx, int status, const char *format, ...) PRINTF_LIKE(3);

/* For a failure within an exchange, where the other ranks are already waiting and cannot be told.
 * The monitor may end the job. If it does not, every wait on this context gives up from now on. */
void context_break(context *ctx, int status, const char *format, ...) PRINTF_LIKE(3);

/* The same for a failure that is worded already. */
void context_break_with(context *ctx, const failure *cause);

/* Forgets an agreed failure, so that something else can be tried, and returns it. */
failure context_recover(context *ctx);

/* Notes a failure if a signal has come. */
void context_note_signal(context *ctx);

/* Only rank 0 passes these to the monitor. */
void context_warn(context *ctx, const char *format, ...) PRINTF_LIKE(2);
void context_inform(context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* Says that an exchange has moved. */
static inline void context_beat(context *ctx) {
    if (ctx->monitor) {
        atomic_uint_fast64_t *beats = &ctx->monitor->beats;
        atomic_store_explicit(beats, atomic_load_explicit(beats, memory_order_relaxed) + 1,
                              memory_order_relaxed);
    }
}

/* `phase` must last as long as the monitor. */
void context_enter_phase(context *ctx, const char *phase);

/* These go round whatever may block on other ranks outside a timed round, so that the monitor can
 * tell waiting from working. They nest. The second returns `code`. */
void context_begin_wait(context *ctx);
int context_end_wait(context *ctx, int code);

#define WAITING(ctx, call) (context_begin_wait(ctx), context_end_wait(ctx, call))

/* alloc_block, with its failure noted. */
void *context_allocate(context *ctx, size_t count, size_t item_bytes);

#define NEW(ctx, type, count) ((type *)context_allocate(ctx, (size_t)(count), sizeof(type)))

/* Makes `*array`, which may be NULL, hold at least `bytes`, keeping its contents. On failure it
 * returns false and leaves the array as it was. */
bool context_grow(context *ctx, void *array_address, size_t bytes);

/* Notes that an MPI call gave `code`, naming the call, the rank and the host. With
 * STATUS_CALL_FAILED that breaks the context. */
void context_fail_mpi(context *ctx, int status, int code, const char *call);

static inline bool context_check_mpi(context *ctx, int status, int code, const char *call) {
    if (UNLIKELY(code != MPI_SUCCESS))
        context_fail_mpi(ctx, status, code, call);
    return code == MPI_SUCCESS;
}

/* Every MPI call is wrapped in one of these, which say whether it worked. TRIED is for a call that
 * an agreement follows, such as one that opens an engine. AWAITED is for any other that may block
 * outside a timed round. */
#define CHECKED(ctx, call) context_check_mpi(ctx, STATUS_CALL_FAILED, call, #call)
#define AWAITED(ctx, call) context_check_mpi(ctx, STATUS_CALL_FAILED, WAITING(ctx, call), #call)
#define TRIED(ctx, call) context_check_mpi(ctx, STATUS_UNAVAILABLE, WAITING(ctx, call), #call)
