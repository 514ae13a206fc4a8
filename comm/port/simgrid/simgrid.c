/* What Firn needs of SimGrid besides MPI. */
#include <simgrid/actor.h>
#include <simgrid/host.h>
#include <stdio.h>

#include "comm/port/simulated/simulated.h"

const port_traits port = SIMULATOR_TRAITS("SimGrid");

/* Each send waits to be received. Otherwise a rank that sends to all the others would have all
 * those messages on its link at once, which takes quadratic time to simulate. */
int simulator_send(const void *data, int bytes, int to, MPI_Comm comm) {
    return MPI_Ssend(data, bytes, MPI_BYTE, to, TAG_BYTES, comm);
}

void port_host_name(char *name, size_t capacity) {
    snprintf(name, capacity, "%s", sg_host_self_get_name());
}

void port_sleep(double seconds) {
    smpi_bench_end();
    sg_actor_sleep_for(seconds);
    smpi_bench_begin();
}

/* All such buffers are folded onto the same few pages. */
void *port_hollow_buffer(size_t bytes) {
    return SMPI_SHARED_MALLOC(bytes + 1);
}

void port_free_hollow(void *buffer) {
    if (buffer)
        SMPI_SHARED_FREE(buffer);
}

void port_report_status(int status) {
    (void)status;
}
