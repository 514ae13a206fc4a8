/* Turns one rank's MPI calls into its history. */
#pragma once

#include "base/clock.h"
#include "record/communicators.h"
#include "record/history.h"

/* The span of the run to record, in seconds from the start of MPI. */
typedef struct time_window {
    double from, until;
} time_window;

/* Global, since an MPI call has no argument through which to pass our state. */
typedef struct tally_switch {
    atomic_bool recording;
    atomic_int wildcards; /* requests that receive from MPI_ANY_SOURCE */
    round_clock clock;
} tally_switch;

#define HIDDEN __attribute__((visibility("hidden")))
extern HIDDEN tally_switch tally_state;
extern HIDDEN _Thread_local bool tally_inside __attribute__((tls_model("initial-exec")));

/* False if memory ran out. With `threads`, any thread may call MPI. */
bool tally_begin(MPI_Comm job, bool threads, time_window window);

/* Calls `take` with the history so far: at once or, if an MPI call is being counted, as soon as
 * that is done. A signal handler may call it, and the recording goes on. */
void tally_show(void (*take)(const history *h));

/* Ends the recording. */
const history *tally_end(void);

/* For MPI_Pcontrol. */
void tally_pause(bool paused);

static inline bool tally_is_recording(void) {
    return atomic_load_explicit(&tally_state.recording, memory_order_relaxed) && !tally_inside;
}

static inline bool tally_awaits_wildcard(void) {
    return atomic_load_explicit(&tally_state.wildcards, memory_order_relaxed) > 0;
}

static inline int64_t tally_call_begins(void) {
    tally_inside = true;
    return clock_ticks(&tally_state.clock);
}

/* These take and release the lock. All the functions below must be called between them. */
void tally_call_returned(int64_t began, const void *caller);
void tally_call_ends(void);

/* NULL if memory ran out. */
communicator *tally_communicator(MPI_Comm comm);
int64_t tally_bytes(MPI_Count count, MPI_Datatype type);

/* A wrapper first lists the parts of its call, using ranks of `comm`. */
void tally_send(MPI_Comm comm, int target, MPI_Count count, MPI_Datatype type, seen_kind kind);
void tally_receive(MPI_Comm comm, int source);
void tally_left_out(left_out_kind kind, int64_t bytes);

/* It then says what became of those parts: completed, started as a request, or prepared as a
 * persistent request, which counts at each restart. */
void tally_done(const MPI_Status *status);
void tally_started(MPI_Request request);
void tally_prepared(MPI_Request request);

void tally_restarted(MPI_Request request);
void tally_cancelled(MPI_Request request);
void tally_forget(MPI_Request request);

/* A wait calls tally_completed for each request that it completed, with its status or NULL, and
 * then tally_waited. */
void tally_completed(MPI_Request request, const MPI_Status *status);
void tally_waited(void);
