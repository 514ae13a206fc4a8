/* What differs between a real MPI and the network simulators. A build links one port: mpi/, or
 * simulated/ with simgrid/ or sst/. The collectives of a port are in collectives.h. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct context;

typedef struct port_traits {
    const char *simulator; /* its name, or NULL */
    bool real_time;        /* if false, MPI_Wtime is simulated, and computing takes no time */
    bool one_process;      /* all ranks run in one process, whatever hosts they seem to be on */
    bool can_poll;         /* if false, every wait must block */
    bool hollow;           /* buffers may be hollow (below), so arrivals are counted too */
} port_traits;

extern const port_traits port;

/* Whether MPI has been started and not yet finished. */
bool port_is_running(void);

/* The MPI library's name and version, as in "MPICH 4.0.2" or "Open MPI 4.1.4". */
void port_mpi_name(char *name, size_t capacity);
void port_host_name(char *name, size_t capacity);
void port_describe_error(int code, char *text, size_t capacity);

/* Collective. Makes a copy of `comm` with MPI_ERRORS_RETURN; `comm` keeps its own error handler.
 * Returns an MPI error code. */
int port_duplicate(MPI_Comm comm, MPI_Comm *copy);

/* Collective. The communicator for a context of the whole job. From then on MPI errors are
 * returned, not fatal. */
MPI_Comm port_job_communicator(void);

/* Collective: the first and the last thing done on a context's communicator. */
void port_join(struct context *ctx);
void port_leave(struct context *ctx);

/* Collective. A number that is the same on just those ranks that can share memory. */
uint64_t port_memory_domain(struct context *ctx);

typedef enum { TYPE_OTHER, TYPE_SIGNED, TYPE_UNSIGNED, TYPE_REAL, TYPE_COMPLEX } type_class;

/* A predefined type's class, and the bytes that it takes in an array. False for any other type. */
bool port_describe_type(MPI_Datatype type, type_class *class, size_t *bytes);

/* Tests a request without freeing it. Always false where the MPI cannot tell. */
bool port_request_is_done(MPI_Request request);

/* In a simulator, advances this rank's time by its overhead for sending or receiving one message.
 * Does nothing on a real MPI. */
void port_charge_message(const struct context *ctx, int peer, bool receives);

/* MPI_Waitall within a round. The first `receives` requests are receives, and each is charged as by
 * port_charge_message. */
bool port_wait_all(struct context *ctx, int count, int receives, MPI_Request *requests,
                   MPI_Status *statuses);

void port_sleep(double seconds);

/* Tells profilers whether to record. */
void port_profile(int level);

/* A hollow buffer is a simulator's: it takes no memory, and its bytes mean nothing. It may be
 * NULL. */
void *port_hollow_buffer(size_t bytes);
void port_free_hollow(void *buffer);

/* Makes a failure the job's exit code, if returning it from main would not. */
void port_report_status(int status);
