/* Loads another communication library when its engine is first used, so that one binary runs with
 * it or without. */
#pragma once

#include "comm/context.h"

typedef struct peer_function {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
} peer_function;

/* Local. False, with `why`, if the file or one of the functions is missing. The library stays
 * loaded.
 */
bool peer_library_load(const context *ctx, const char *title, const char *file,
                       const peer_function *functions, size_t count, char why[MESSAGE_BYTES]);
