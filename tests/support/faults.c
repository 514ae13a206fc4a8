/* Faults and counters for firn-faulty, through MPI's profiling interface and the linker's --wrap.
 * FAULT names one, FAULT_RANK the rank that has it, and FAULT_AT the call that it hits.
 * FAULT_HOSTS deals the ranks round so many hosts, in name only. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/machine.h"
#include "comm/context.h"
#include "kernels/rows/host_rows.h"
#include "measure/exchange/trial.h"

static struct {
    const char *name; /* "" on the other ranks */
    long at, calls;
    char host[32];
    bool timed;   /* between MPI_Pcontrol(1) and MPI_Pcontrol(0) */
    bool in_halo; /* between an update's begin and its end */
    long overlapped_arcs, slices, timed_sends, in_flight, most_in_flight, highest_tag;
} fault = {.name = ""};

static bool is(const char *name) {
    return !strcmp(fault.name, name);
}

static bool strikes(const char *name) {
    return is(name) && ++fault.calls == fault.at;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    int code = PMPI_Init_thread(argc, argv, required, provided), rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long first = machine_setting("FAULT_RANK"),
         last = GREATER(first, machine_setting("FAULT_LAST_RANK"));
    const char *name = getenv("FAULT");
    if (name && rank >= first && rank <= last)
        fault.name = name;
    fault.at = machine_setting("FAULT_AT");
    if (machine_setting("FAULT_HOSTS") > 0)
        snprintf(fault.host, sizeof fault.host, "h%ld", 1 + rank % machine_setting("FAULT_HOSTS"));
    if (is("hang-at-start"))
        sleep(600);
    return code;
}

int MPI_Finalize(void) {
    if (is("hang-at-end"))
        sleep(600);
    if (is("count"))
        fprintf(stderr, "\ncounted slices=%ld timed_sends=%ld most_in_flight=%ld highest_tag=%ld\n",
                fault.slices, fault.timed_sends, fault.most_in_flight, fault.highest_tag);
    if (is("overlap"))
        fprintf(stderr, "\ncounted overlapped_arcs=%ld\n", fault.overlapped_arcs);
    if (is("memory"))
        fprintf(stderr, "\ncounted peak_bytes=%.0f\n", machine_peak_resident_bytes());
    if (is("alloc"))
        fprintf(stderr, "\ncounted allocations=%ld\n", fault.calls);
    return PMPI_Finalize();
}

/* Loading begins its first exchange with one of these. */
int MPI_Alltoall(const void *sent, int count, MPI_Datatype type, void *received, int received_count,
                 MPI_Datatype received_type, MPI_Comm comm) {
    if (is("stop-loading"))
        raise(SIGSTOP);
    return PMPI_Alltoall(sent, count, type, received, received_count, received_type, comm);
}

int MPI_Ialltoall(const void *sent, int count, MPI_Datatype type, void *received,
                  int received_count, MPI_Datatype received_type, MPI_Comm comm,
                  MPI_Request *request) {
    if (is("stop-loading"))
        raise(SIGSTOP);
    return PMPI_Ialltoall(sent, count, type, received, received_count, received_type, comm,
                          request);
}

/* Hidden, so that the MPI still sees the real name. */
__attribute__((visibility("hidden"))) int gethostname(char *name, size_t capacity) {
    struct utsname system;
    int code = uname(&system);
    snprintf(name, capacity, "%s", fault.host[0] ? fault.host : system.nodename);
    return code;
}

/* A clock that is FAULT_AT seconds ahead, and gains 1%. */
double MPI_Wtime(void) {
    static double origin;
    double now = PMPI_Wtime();
    origin = origin > 0 ? origin : now;
    return is("fast-clock") ? now + (double)fault.at + 0.01 * (now - origin) : now;
}

int MPI_Barrier(MPI_Comm comm) {
    int code = PMPI_Barrier(comm);
    if (is("slow-and-late"))
        usleep(3 * (useconds_t)fault.at);
    return code;
}

int MPI_Pcontrol(const int level, ...) {
    fault.timed = level;
    fault.slices += level;
    return MPI_SUCCESS;
}

/* Sends one byte less, which needs no access to the buffer and so works on a device too. */
int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (tag == TAG_DATA) {
        fault.timed_sends += fault.timed;
        fault.most_in_flight = GREATER(fault.most_in_flight, fault.in_flight + 1);
        fault.in_flight++;
        if (strikes("flip"))
            ((char *)buffer)[count / 2] ^= 0x10;
        if (strikes("short") || (is("short-when-timed") && fault.timed) ||
            (is("short-after") && ++fault.calls >= fault.at))
            count--;
        if (strikes("empty") || (is("empty-always") && ++fault.calls >= fault.at))
            count = 0;
        if (strikes("bad-rank"))
            to = 1 << 20;
        if (strikes("stall"))
            sleep(600);
        if (strikes("killed"))
            raise(SIGKILL);
        if (is("slow") || is("slow-and-late"))
            usleep((useconds_t)fault.at);
        if (is("trace") && fault.timed)
            fprintf(stderr, "to=%d\n", to);
    }
    return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

int MPI_Gatherv(const void *sent, int count, MPI_Datatype type, void *gathered, const int counts[],
                const int starts[], MPI_Datatype gathered_type, int root, MPI_Comm comm) {
    if (strikes("spoil-gather"))
        ((double *)sent)[1]++;
    return PMPI_Gatherv(sent, count, type, gathered, counts, starts, gathered_type, root, comm);
}

int MPI_Testall(int count, MPI_Request requests[], int *done, MPI_Status *statuses) {
    int code = PMPI_Testall(count, requests, done, statuses);
    fault.in_flight = *done ? 0 : fault.in_flight;
    return code;
}

int MPI_Send_init(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request *request) {
    fault.highest_tag = GREATER(fault.highest_tag, tag);
    return PMPI_Send_init(buffer, count, type, to, tag, comm, request);
}

int MPI_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win) {
    return is("no-windows") ? MPI_ERR_WIN : PMPI_Win_allocate(bytes, unit, info, comm, base, win);
}

int MPI_Win_allocate_shared(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base,
                            MPI_Win *win) {
    return is("no-windows") ? MPI_ERR_WIN
                            : PMPI_Win_allocate_shared(bytes, unit, info, comm, base, win);
}

/* A rank that lingers in NBX's probing is what lets rounds mix. */
int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    if (is("slow-probe"))
        usleep(300);
    return PMPI_Iprobe(source, tag, comm, found, status);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_alloc_block(const resources *granted, size_t count, size_t item_bytes);
void *__wrap_alloc_block(const resources *granted, size_t count, size_t item_bytes);

void *__wrap_alloc_block(const resources *granted, size_t count, size_t item_bytes) {
    return strikes("alloc") ? NULL : __real_alloc_block(granted, count, item_bytes);
}

int __real_trial_conclude(context *ctx, trial *t);
int __wrap_trial_conclude(context *ctx, trial *t);

/* The clock of NEVE's reference tables: all of a case's rounds take r + 1 seconds on rank r. */
int __wrap_trial_conclude(context *ctx, trial *t) {
    if (is("rank-clock"))
        t->mine.mean_seconds = ctx->topology.launch_rank[ctx->rank] + 1;
    return __real_trial_conclude(ctx, t);
}

int __real_firn_halo_update_begin(firn_halo *halo, const void *owned, void *ghosts);
int __wrap_firn_halo_update_begin(firn_halo *halo, const void *owned, void *ghosts);

int __wrap_firn_halo_update_begin(firn_halo *halo, const void *owned, void *ghosts) {
    fault.in_halo = true;
    return __real_firn_halo_update_begin(halo, owned, ghosts);
}

int __real_firn_halo_update_end(firn_halo *halo);
int __wrap_firn_halo_update_end(firn_halo *halo);

int __wrap_firn_halo_update_end(firn_halo *halo) {
    fault.in_halo = false;
    return __real_firn_halo_update_end(halo);
}

void __real_host_run_rows(row_operation kind, const row_arrays *rows, int64_t first, int64_t end);
void __wrap_host_run_rows(row_operation kind, const row_arrays *rows, int64_t first, int64_t end);

void __wrap_host_run_rows(row_operation kind, const row_arrays *rows, int64_t first, int64_t end) {
    __atomic_fetch_add(&fault.overlapped_arcs,
                       fault.in_halo * (rows->offsets[end] - rows->offsets[first]),
                       __ATOMIC_RELAXED);
    __real_host_run_rows(kind, rows, first, end);
}
// NOLINTEND(bugprone-reserved-identifier)
