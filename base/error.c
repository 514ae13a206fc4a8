/* Notes, agrees on and prints failures, warnings and progress. */
#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/collective.h"
#include "base/text.h"

int fail(context *ctx, int status, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    ONE_AT_A_TIME {
        if (!ctx->status) {
            ctx->status = status;
            memcpy(ctx->message, message, strlen(message) + 1);
        }
        status = ctx->status;
    }
    return status;
}

int agree(context *ctx) {
    int first = ctx->status ? ctx->rank : INT_MAX;
    all_reduce(ctx, &first, 1, MPI_INT, MPI_MIN);
    if (first != INT_MAX) {
        broadcast(ctx, &ctx->status, sizeof ctx->status, first);
        broadcast(ctx, ctx->message, sizeof ctx->message, first);
    }
    return ctx->status;
}

/* One write for the whole line keeps ranks from interleaving within it. */
static void print_line(const char *kind, const char *message) {
    char line[MESSAGE_BYTES + 2 * HOST_NAME_BYTES];
    snprintf(line, sizeof line, "%s", message);
    text_make_printable(line);
    fprintf(stderr, "firn: %s%s\n", kind, line);
}

void show_error(const char *message) {
    print_line("error: ", message);
}

void warn(const context *ctx, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    if (ctx->rank == 0)
        print_line("warning: ", message);
}

void show_progress(const context *ctx, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    if (ctx->rank == 0 && !ctx->quiet)
        print_line("", message);
}

void fail_now(int status, const char *format, ...) {
    char cause[MESSAGE_BYTES], host[HOST_NAME_BYTES] = "",
                               line[MESSAGE_BYTES + 2 * HOST_NAME_BYTES];
    FORMAT_ARGUMENTS(cause, format);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    gethostname(host, sizeof host - 1);
    snprintf(line, sizeof line, "rank %d on %s: %s", rank, host, cause);
    show_error(line);
    /* Hydra drops output that it has not forwarded when the abort arrives. */
    sleep_seconds(0.2);
    MPI_Abort(MPI_COMM_WORLD, status);
    abort();
}

void fail_mpi(int code, const char *call) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (SIMULATED)
        snprintf(cause, sizeof cause, "error %d", code);
    else
        MPI_Error_string(code, cause, &length);
    fail_now(STATUS_BAD_INPUT, "%.*s failed: %s", (int)strcspn(call, "("), call, cause);
}
