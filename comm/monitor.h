/* What the owner of a context hears from it, and tells it. Nothing in comm/ prints or ends a
 * process: Firn's own monitor does both, and the library's neither. Any function may be NULL. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/status.h"

enum { KEPT_WARNINGS = 16 };

typedef struct monitor {
    atomic_uint_fast64_t beats; /* grows while an exchange moves, and whenever a wait ends */
    atomic_int waits;           /* those that this rank is inside; with none it is at work */
    const char *_Atomic phase;  /* what the job is doing, as in "loading" */
    atomic_int signal;          /* one that should end the run, or 0 */

    void (*warn)(const char *message), (*inform)(const char *message);
    uint64_t warned[KEPT_WARNINGS]; /* hashes of the latest warnings, which are not given again */
    unsigned warnings;

    /* Hears of a failure that the other ranks cannot be told of. It need not return. */
    void (*broken)(const failure *cause);

    /* Called now and then during a long wait. */
    void (*idle)(void);
} monitor;
