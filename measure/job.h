/* The context of a whole run of Firn. Unlike the library, the program owns its process: it sets the
 * threads and the error handlers, prints, and ends the job when ranks cannot confer. */
#pragma once

#include "comm/devices.h"
#include "comm/ranks.h"

/* One line on standard error. */
void job_print_error(const char *message);
void job_print_warning(const char *message);

/* Prints warnings, and progress unless `quiet`. */
monitor job_monitor(bool quiet);

/* Collective over MPI_COMM_WORLD; see ranks_open. The caller may have set the context's wait too.
 * Either count may be 0, for "find out". */
int job_open(context *ctx, int ranks_per_node, int threads);

/* Before MPI_Init, which some MPIs want: chooses the GPU from the launcher's local rank. */
void job_preselect_device(void);

/* Collective. Chooses each rank's GPU, and readies it for computing too; see devices_open. */
int job_open_devices(context *ctx, awareness_choice choice, devices *d);
void job_close_devices(devices *d);
