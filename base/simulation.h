/* What differs in a build for a network simulator. There all ranks live in one process, MPI_Wtime
 * is simulated time, and computing takes none of it. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#if defined(FIRN_SST)
#define FIRN_SIMULATOR "SST/macro"
#elif defined(FIRN_SIMGRID)
#define FIRN_SIMULATOR "SimGrid"
#endif

/* SST/macro's header makes these two a compile error even where they cannot be reached, and SimGrid
 * aborts in the first. */
#ifdef FIRN_SIMULATOR
#undef MPI_Pcontrol
#undef MPI_Request_get_status
#define MPI_Pcontrol(level) ((void)(level))
#define MPI_Request_get_status(request, done, status) ((void)(status), MPI_ERR_OTHER)
#define SIMULATED true

/* Of the types that a simulator build reduces. */
static inline size_t simulator_item_bytes(MPI_Datatype type) {
    return type == MPI_INT ? sizeof(int) : type == MPI_DOUBLE_INT ? 2 * sizeof(double) : 8;
}

/* Each simulator's files in sim/ have the rest. The first two are collective. */
struct context;
void simulator_join(struct context *ctx);
void simulator_leave(struct context *ctx);
void simulator_host_name(char *name, size_t capacity);

/* A buffer that takes no memory, and whose bytes mean nothing. It may be NULL. */
void *simulator_hollow_buffer(size_t bytes);
void simulator_free_hollow(void *buffer);

/* Makes a failure the exit code of the simulation, if returning it from main would not. */
void simulator_report_status(int status);
#else
#define SIMULATED false
#define FIRN_SIMULATOR ""
#define simulator_join(ctx) ((void)0)
#define simulator_leave(ctx) ((void)0)
#define simulator_host_name(name, capacity) ((void)0)
#define simulator_hollow_buffer(bytes) NULL
#define simulator_free_hollow(buffer) ((void)0)
#define simulator_report_status(status) ((void)0)
#endif
