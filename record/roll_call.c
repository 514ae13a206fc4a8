/* The other ranks report to rank 0 first, so that it sends nothing to a rank without the recorder.
 * Only a rank 0 without the recorder is left with stray messages, and their tag is one that
 * programs hardly use. */
#include "record/roll_call.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TAG = 32749 };

/* Cancels a receive that is not complete in time. */
static bool arrives(MPI_Request *request, double seconds, MPI_Status *status) {
    int done = 0, cancelled = 0;
    for (double end = PMPI_Wtime() + seconds;
         !PMPI_Test(request, &done, status) && !done && PMPI_Wtime() < end;)
        usleep(100);
    if (!done) {
        PMPI_Cancel(request);
        PMPI_Wait(request, status);
        PMPI_Test_cancelled(status, &cancelled);
    }
    return !cancelled;
}

static void call(MPI_Comm job, int ranks, double deadline_seconds, orders *o) {
    bool *present = calloc((size_t)ranks, sizeof *present);
    int answers = 0, absent = 1;
    for (; present && answers < ranks - 1; answers++) {
        MPI_Request request;
        MPI_Status status;
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG, job, &request);
        if (!arrives(&request, deadline_seconds, &status))
            break;
        present[status.MPI_SOURCE] = true;
    }
    while (present && absent < ranks && present[absent])
        absent++;
    if (answers < ranks - 1 && o->kind == ORDER_RECORD) {
        o->kind = ORDER_RECORD_ALONE;
        fprintf(
            stderr,
            "firn: warning: %d of %d ranks, the first of them rank %d, did not answer within %g s, "
            "and are "
            "not recorded; give LD_PRELOAD to every rank, as with mpiexec ... env LD_PRELOAD=...\n",
            ranks - 1 - answers, ranks, absent, deadline_seconds);
    }
    /* The ranks that did not answer cannot be told to stop, so abort the job. */
    if (answers < ranks - 1 && o->kind == ORDER_STOP)
        PMPI_Abort(job, 1);
    for (int rank = 1; present && rank < ranks; rank++)
        if (present[rank])
            PMPI_Send(o, sizeof *o, MPI_BYTE, rank, TAG, job);
    free(present);
}

static void answer(MPI_Comm job, int rank, double deadline_seconds, orders *o) {
    MPI_Request sent, heard;
    MPI_Status status;
    PMPI_Irecv(o, sizeof *o, MPI_BYTE, 0, TAG, job, &heard);
    PMPI_Isend(NULL, 0, MPI_BYTE, 0, TAG, job, &sent);
    PMPI_Request_free(&sent); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    /* Wait longer than rank 0, which may spend a whole deadline on another rank. */
    if (arrives(&heard, 3 * deadline_seconds, &status))
        return;
    o->kind = ORDER_NOTHING;
    fprintf(stderr,
            "firn: warning: rank %d records nothing, and any older file stays, since rank 0 did "
            "not answer; give LD_PRELOAD "
            "to every rank\n",
            rank);
}

void roll_call(MPI_Comm job, double deadline_seconds, orders *o) {
    int rank = 0, ranks = 0;
    PMPI_Comm_rank(job, &rank);
    PMPI_Comm_size(job, &ranks);
    if (rank)
        answer(job, rank, deadline_seconds, o);
    else
        call(job, ranks, deadline_seconds, o);
}
