/* Failures without hangs: note one locally with `fail`, then `agree` before communicating. */
#pragma once

#include "base/context.h"

/* These are the exit codes. */
enum {
    STATUS_OK = 0,
    STATUS_BAD_INPUT = 1,
    STATUS_USAGE = 2,
    STATUS_WRONG_DATA = 3,
    STATUS_REGRESSION = 4,
    STATUS_SIGNAL = 128
};

/* Local and thread-safe. Keeps the first failure noted, and returns its status. */
int fail(context *ctx, int status, const char *format, ...) PRINTF_LIKE(3);

/* Collective. Gives every rank the failure of the lowest rank that has one; returns its status. */
int agree(context *ctx);

/* For failures inside a round, where peers are already blocked: prints and aborts the job. */
_Noreturn void fail_now(int status, const char *format, ...) PRINTF_LIKE(2);

void show_error(const char *message);

/* Both print on rank 0 only; --quiet silences progress. */
void warn(const context *ctx, const char *format, ...) PRINTF_LIKE(2);
void show_progress(const context *ctx, const char *format, ...) PRINTF_LIKE(2);

_Noreturn void fail_mpi(int code, const char *call);

static inline void check_mpi(int code, const char *call) {
    if (UNLIKELY(code != MPI_SUCCESS))
        fail_mpi(code, call);
}

/* Wraps every MPI call, so that a failure names the call, the rank and the host. */
#define CHECKED(call) check_mpi(call, #call)
