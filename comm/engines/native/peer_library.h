/* Loads another communication library when its engine is first used, so that one binary runs with
 * it or without. */
#pragma once

#include "base/machine.h"
#include "comm/context.h"

typedef struct peer_function {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
} peer_function;

/* Local. False, with `why`, if the file or one of the functions is missing. It stays loaded. */
bool peer_library_load(const context *ctx, const char *title, const char *file,
                       const peer_function *functions, size_t count, char why[MESSAGE_BYTES]);

/* Local. A library's proxy thread spins, and inherits the rank's binding. On a single core the
 * two would take turns, milliseconds apart. So this lifts such a binding while the library starts.
 * Returns the binding, for machine_allow_cpus to restore. */
cpu_mask peer_library_unbind(void);

/* Collective. For an engine's `needs`, since a halo opens it inside libfirn, which never warns. */
void peer_library_warn_if_crowded(context *ctx, const char *title, bool has_proxy);
