/* A thread that ends a run which has stalled, or which was interrupted and cannot stop by itself:
 * a blocking MPI call has no deadline. It makes no MPI call. There is one in a process. */
#pragma once

#include "comm/context.h"

typedef struct watchdog_calls {
    void (*print_error)(const char *message);
    /* Called on the watchdog's thread, shortly before it ends the process with `status`. Returns
     * whether this rank speaks for the job. */
    bool (*rescue)(void *data, int status);
    void *data;
} watchdog_calls;

/* Watches the context's monitor, with its deadline. Also catches SIGINT and SIGTERM. */
void watchdog_start(context *ctx, watchdog_calls calls);
void watchdog_stop(void);

/* Says what this rank is about to do and whom it needs for it, and starts the deadline. */
void watchdog_arm(context *ctx, const char *activity, const char *peers);
void watchdog_disarm(void);

/* For a wait that has passed the deadline and knows exactly whom it needs. It returns only if no
 * watchdog is running. */
void watchdog_end_stalled(const char *who_waits_for_whom);

/* Whether the caller may print the run's error: only one thread ever may. */
bool watchdog_claim_error(void);
