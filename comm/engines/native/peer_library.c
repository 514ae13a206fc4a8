/* The loader's own search decides which copy is used. */
#include "comm/engines/native/peer_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "comm/collective.h"

bool peer_library_load(const context *ctx, const char *title, const char *file,
                       const peer_function *functions, size_t count, char why[MESSAGE_BYTES]) {
    void *library = dlopen(file, RTLD_NOW | RTLD_NODELETE);
    if (!library) {
        snprintf(why, MESSAGE_BYTES,
                 "%s cannot be loaded on %s (%s); install it, or add its folder to LD_LIBRARY_PATH",
                 title, ctx->topology.host, dlerror());
        return false;
    }
    void *found = library;
    for (const peer_function *f = functions; found && f < functions + count; f++) {
        found = dlsym(library, f->name);
        memcpy(f->pointer, &found, sizeof found);
        if (!found)
            snprintf(why, MESSAGE_BYTES, "%s on %s has no %s; install a newer %s", file,
                     ctx->topology.host, f->name, title);
    }
    dlclose(library);
    return found;
}

cpu_mask peer_library_unbind(void) {
    cpu_mask binding = machine_allowed_cpus(), all;
    memset(&all, 0xff, sizeof all);
    if (cpu_mask_count(&binding) == 1)
        machine_allow_cpus(&all);
    return binding;
}

void peer_library_warn_if_crowded(context *ctx, const char *title, bool has_proxy) {
    cpu_mask binding = peer_library_unbind(), unbound = machine_allowed_cpus();
    machine_allow_cpus(&binding);
    int cores = cpu_mask_count(&binding) == 1 ? cpu_mask_count(&unbound) : ctx->topology.host_cores;
    if (collective_any(ctx, has_proxy && cores < 2 * ctx->topology.host_ranks) &&
        !ctx->topology.oversubscribed)
        context_warn(
            ctx,
            "%s runs a proxy thread beside each rank, and a host has no cores to spare for "
            "them; this can slow every engine of the run, so give each rank two cores",
            title);
}
