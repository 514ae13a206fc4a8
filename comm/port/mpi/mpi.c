/* The port for a real MPI. */
#include <ctype.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/port/collectives.h"

const port_traits port = {.real_time = true, .can_poll = true};

bool port_is_running(void) {
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

void port_mpi_name(char *name, size_t capacity) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "", *rest = NULL;
    int length = 0;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    name[0] = '\0';
    for (const char *word = strtok_r(version, " \t:", &rest); word;
         word = strtok_r(NULL, " \t:", &rest))
        if (!text_equals(word, strlen(word), "version"))
            text_append(name, capacity, "%s%s", name[0] ? " " : "",
                        word + (word[0] == 'v' && isdigit((unsigned char)word[1])));
}

void port_host_name(char *name, size_t capacity) {
    if (gethostname(name, capacity))
        snprintf(name, capacity, "unknown");
}

void port_describe_error(int code, char *text, size_t capacity) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, cause, &length);
    snprintf(text, capacity, "%s", cause);
    text_make_printable(text);
}

/* If MPI runs out of communicators, it raises the error on `comm`, whose handler may end the job.
 * So that handler is set aside during the call. */
int port_duplicate(MPI_Comm comm, MPI_Comm *copy) {
    MPI_Errhandler own;
    int between_groups = 0, code = MPI_Comm_get_errhandler(comm, &own);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_test_inter(comm, &between_groups);
    code = between_groups ? MPI_ERR_COMM : MPI_Comm_dup(comm, copy);
    MPI_Comm_set_errhandler(comm, own);
    MPI_Errhandler_free(&own);
    return code;
}

MPI_Comm port_job_communicator(void) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    return comm;
}

void port_join(context *ctx) {
    (void)ctx;
}

void port_leave(context *ctx) {
    (void)ctx;
}

uint64_t port_memory_domain(context *ctx) {
    MPI_Comm sharing;
    int first = ctx->rank;
    if (TRIED(ctx,
              MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &sharing))) {
        collective_reduce_on(ctx, sharing, &first, 1, MPI_INT, MPI_MIN);
        AWAITED(ctx, MPI_Comm_free(&sharing));
    }
    return (uint64_t)first;
}

bool port_request_is_done(MPI_Request request) {
    int done = 0;
    MPI_Status status;
    return MPI_Request_get_status(request, &done, &status) == MPI_SUCCESS && done;
}

void port_charge_message(const context *ctx, int peer, bool receives) {
    (void)ctx, (void)peer, (void)receives;
}

bool port_wait_all(context *ctx, int count, int receives, MPI_Request *requests,
                   MPI_Status *statuses) {
    (void)receives;
    return CHECKED(ctx, MPI_Waitall(count, requests, statuses));
}

void port_sleep(double seconds) {
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    nanosleep(&span, NULL);
}

void port_profile(int level) {
    MPI_Pcontrol(level);
}

void *port_hollow_buffer(size_t bytes) {
    (void)bytes;
    return NULL;
}

void port_free_hollow(void *buffer) {
    (void)buffer;
}

void port_report_status(int status) {
    (void)status;
}
