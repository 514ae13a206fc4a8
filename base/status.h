/* Status codes, and a record of the first failure. */
#pragma once

enum { MESSAGE_BYTES = 1024 };

enum {
    /* These are exit codes too. */
    STATUS_OK = 0,
    STATUS_BAD_INPUT = 1,
    STATUS_USAGE = 2,
    STATUS_WRONG_DATA = 3,
    STATUS_REGRESSION = 4,
    /* Callers tell these apart, and the program exits with STATUS_BAD_INPUT for each. */
    STATUS_NO_MEMORY = 64,
    STATUS_UNAVAILABLE, /* an engine or a memory cannot work here, and another may */
    STATUS_CALL_FAILED,
    STATUS_STALLED,
    /* Plus the signal's number. */
    STATUS_SIGNAL = 128
};

static inline int status_exit_code(int status) {
    return status >= STATUS_NO_MEMORY && status < STATUS_SIGNAL ? STATUS_BAD_INPUT : status;
}

typedef struct failure {
    int status;
    char message[MESSAGE_BYTES];
} failure;

/* Thread-safe. Keeps the first failure noted, and returns its status. */
int status_note(failure *first, int status, const char *message);
