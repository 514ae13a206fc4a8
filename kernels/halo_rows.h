/* A pass over a rank's rows that needs the ghosts' values. The rows that have no ghost are computed
 * while the halo travels. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/rows/row_kernel.h"

typedef struct halo_rows {
    kernel_job *job;
    row_kernel interior, rest; /* the first is closed if it would hide too little */
    double *y;                 /* a value for each row */

    double bytes;
} halo_rows;

/* Local; a failure is noted in the context. The vector is the job's halo_values, if it has any. */
void halo_rows_open(halo_rows *h, kernel_job *job, row_operation kind);
void halo_rows_close(halo_rows *h);

/* Collective among neighbours. On a GPU the last of the work is only queued. */
void halo_rows_run(halo_rows *h);

/* Its first half: the exchange, and the interior rows that overlap it. */
void halo_rows_exchange(halo_rows *h);

/* Waits for a GPU, and hears of any wait that has failed there. */
void halo_rows_finish(halo_rows *h);
