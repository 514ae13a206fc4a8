/* A preload that makes the MPI as lazy as the standard allows. On even ranks, a send of
 * WEAK_BYTES completes at once, and leaves only during an MPI call at least 50 ms later. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { WEAK_BYTES = 80, MOST_HELD = 256 };

static struct held_send {
    char bytes[WEAK_BYTES];
    int to, tag;
    MPI_Comm comm;
    double since;
} held[MOST_HELD];
static int sent, posted;

/* The MPI_ calls of firn-faulty go on to the PMPI_ ones, so this takes both names. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define ALSO(name) extern __typeof__(P##name) name __attribute__((alias("P" #name)))
// NOLINTEND(bugprone-macro-parentheses)

static void release(bool all) {
    for (; sent < posted && (all || PMPI_Wtime() - held[sent % MOST_HELD].since > 0.05); sent++) {
        const struct held_send *s = &held[sent % MOST_HELD];
        PMPI_Send(s->bytes, WEAK_BYTES, MPI_BYTE, s->to, s->tag, s->comm);
    }
}

int PMPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    release(false);
    if (rank % 2 || count != WEAK_BYTES || datatype != MPI_BYTE || dest < 0)
        return REAL(PMPI_Isend)(buf, count, datatype, dest, tag, comm, request);
    struct held_send *s = &held[posted++ % MOST_HELD];
    *s = (struct held_send){.to = dest, .tag = tag, .comm = comm, .since = PMPI_Wtime()};
    memcpy(s->bytes, buf, WEAK_BYTES);
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

int PMPI_Testall(int count, MPI_Request array_of_requests[], int *flag,
                 MPI_Status array_of_statuses[]) {
    release(false);
    return REAL(PMPI_Testall)(count, array_of_requests, flag, array_of_statuses);
}

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    release(false);
    return REAL(PMPI_Iprobe)(source, tag, comm, flag, status);
}

int PMPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[]) {
    release(true);
    return REAL(PMPI_Waitall)(count, array_of_requests, array_of_statuses);
}

int PMPI_Finalize(void) {
    if (posted)
        fprintf(stderr, "\ncounted held=%d\n", posted);
    return REAL(PMPI_Finalize)();
}

ALSO(MPI_Isend);
ALSO(MPI_Testall);
ALSO(MPI_Iprobe);
ALSO(MPI_Waitall);
ALSO(MPI_Finalize);
