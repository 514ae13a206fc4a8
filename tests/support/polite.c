/* Preloaded by the tests: makes MPICH's blocking calls sleep when idle, so that 8 ranks can run
 * on 2 cores. It distorts every timing. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker) {
    static unsigned (*real)(void *);
    static int idle_polls;
    if (!real) {
        void *library = dlopen("libucp.so.0", RTLD_NOW | RTLD_NOLOAD);
        void *symbol = dlsym(library, "ucp_worker_progress");
        memcpy(&real, &symbol, sizeof real);
    }
    unsigned events = real(worker);
    idle_polls = events ? 0 : idle_polls + 1;
    if (idle_polls > 50) {
        idle_polls = 0;
        usleep(1);
    }
    return events;
}
