/* Preloaded on the test hosts. MPICH 4.0.2 over TCP often hangs in MPI_Finalize, in any program,
 * while it closes UCX's endpoints. This says that each is closed already. */
#include <stddef.h>

void *ucp_disconnect_nb(void *endpoint);

void *ucp_disconnect_nb(void *endpoint) {
    (void)endpoint;
    return NULL;
}
