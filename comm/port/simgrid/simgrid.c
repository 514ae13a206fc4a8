/* What Firn needs of SimGrid besides MPI. */
#include <simgrid/actor.h>
#include <simgrid/host.h>
#include <stdio.h>

#include "base/collective.h"

void simulator_host_name(char *name, size_t capacity) {
    snprintf(name, capacity, "%s", sg_host_self_get_name());
}

void sleep_seconds(double seconds) {
    smpi_bench_end();
    sg_actor_sleep_for(seconds);
    smpi_bench_begin();
}

/* All such buffers are folded onto the same few pages. */
void *simulator_hollow_buffer(size_t bytes) {
    return SMPI_SHARED_MALLOC(bytes + 1);
}

void simulator_free_hollow(void *buffer) {
    if (buffer)
        SMPI_SHARED_FREE(buffer);
}

void simulator_report_status(int status) {
    (void)status;
}
