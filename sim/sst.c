/* What Firn needs of SST/macro besides MPI. The calls are declared here, so that this file compiles
 * without it. */
#include <stdio.h>
#include <stdlib.h>

#include "base/collective.h"

int sstmac_gethostname(char *name, size_t capacity);
int sstmac_fsleep(double seconds);

void simulator_host_name(char *name, size_t capacity) {
    sstmac_gethostname(name, capacity);
}

void sleep_seconds(double seconds) {
    sstmac_fsleep(seconds);
}

/* SST/macro moves no bytes from or to a NULL buffer, in the same simulated time. */
void *simulator_hollow_buffer(size_t bytes) {
    (void)bytes;
    return NULL;
}

void simulator_free_hollow(void *buffer) {
    (void)buffer;
}

/* It drops what main returns. */
void simulator_report_status(int status) {
    fflush(NULL);
    _Exit(status);
}
