/* What both simulators lack, or do not need. */
#include "comm/port/simulated/simulated.h"

#include <stdio.h>

#include "base/random.h"

bool port_is_running(void) {
    return true;
}

void port_mpi_name(char *name, size_t capacity) {
    snprintf(name, capacity, "%s", port.simulator);
}

void port_describe_error(int code, char *text, size_t capacity) {
    snprintf(text, capacity, "error %d", code);
}

int port_duplicate(MPI_Comm comm, MPI_Comm *copy) {
    return MPI_Comm_dup(comm, copy);
}

/* Duplicating it would cost simulated messages, and nothing else uses MPI_COMM_WORLD. */
MPI_Comm port_job_communicator(void) {
    return MPI_COMM_WORLD;
}

uint64_t port_memory_domain(context *ctx) {
    return random_hash_text(ctx->topology.host);
}

bool port_request_is_done(MPI_Request request) {
    (void)request;
    return false;
}

void port_profile(int level) {
    (void)level;
}

/* Only those that Firn's own halo uses. */
bool port_describe_type(MPI_Datatype type, type_class *class, size_t *bytes) {
    *class = TYPE_UNSIGNED;
    *bytes = type == MPI_UINT64_T ? sizeof(uint64_t) : 1;
    return type == MPI_UINT64_T || type == MPI_UNSIGNED_CHAR;
}
