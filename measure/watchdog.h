/* A thread that ends a run which has stalled, or which was interrupted and cannot stop by itself:
 * a blocking MPI call has no deadline. It makes no MPI call. There is one in a process.
 *
 * While it is armed, this rank's beats are progress. At other times the work of any rank is. */
#pragma once

#include "comm/context.h"

typedef struct watchdog_calls {
    void (*print_error)(const char *message), (*print_warning)(const char *message);
    /* Called on the watchdog's thread, shortly before it ends the process with `status`. Returns
     * whether this rank speaks for the job. */
    bool (*rescue)(void *data, int status);
    void *data;
} watchdog_calls;

/* Before MPI_Init and any other thread. Watches the context's monitor, with its deadline, and takes
 * the signals that end a run. One that `writes_files` outlives the reader of its standard output.
 */
void watchdog_start(context *ctx, watchdog_calls calls, bool writes_files);

/* Collective over the whole job. Ends the start-up, and links the ranks' watchdogs. */
int watchdog_join(context *ctx);

/* Before MPI_Finalize. A stall is now only worth a warning, and the process exits with this. */
void watchdog_expect_exit(int exit_code);
void watchdog_stop(void);

/* Says what this rank is about to do and whom it needs for it, and starts its own deadline. */
void watchdog_arm(context *ctx, const char *activity, const char *peers);
void watchdog_disarm(void);

/* For a wait that has passed the deadline and knows exactly whom it needs. It returns only if no
 * watchdog is running. */
void watchdog_end_stalled(const char *who_waits_for_whom);

/* Whether the caller may print the run's error: only one thread ever may. */
bool watchdog_claim_error(void);
