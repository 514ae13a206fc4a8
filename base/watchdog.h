/* A thread that ends a run which has stalled, or which was interrupted and cannot stop by itself:
 * a blocking MPI call has no deadline. It makes no MPI call. */
#pragma once

#include "base/context.h"

/* Called on the watchdog's thread, shortly before it ends the process with `status`. Returns
 * whether this rank speaks for the job. */
typedef bool (*rescue_function)(void *data, int status);

/* Also catches SIGINT and SIGTERM. There is one watchdog in a process. */
void watchdog_start(pulse *watched, rescue_function rescue, void *data);
void watchdog_stop(void);

/* Says what this rank is about to do and whom it needs for it, and starts the deadline. */
void watchdog_arm(const context *ctx, const char *activity, const char *peers);
void watchdog_disarm(const context *ctx);

/* For a wait that finds the pulse overdue, and knows exactly whom it still needs. Prints once. */
void watchdog_report(pulse *watched, const char *peers);

/* Local. Notes a failure if a signal has come; the next `agree` spreads it. */
void watchdog_note_signal(context *ctx);
