/* After saving, a signal is raised again for whatever handler it would have reached. If the program
 * later installs a handler of its own, we do not see the signal, and save when it exits. */
#include "record/stopping.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "record/tally.h"

static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGXCPU};

static struct {
    _Atomic(const destination *) destination; /* NULL once there is nothing to save */
    pid_t process;
    pthread_t main_thread;
    bool threads;
    atomic_int caught;
    struct sigaction earlier[COUNT_OF(signals)];
} watch;

static void on_signal(int number);

static void restore(void) {
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction now;
        if (!sigaction(signals[i], NULL, &now) && now.sa_handler == on_signal)
            sigaction(signals[i], &watch.earlier[i], NULL);
    }
}

static void save(const history *h) {
    const destination *d = atomic_exchange(&watch.destination, NULL);
    /* A forked child has only a copy of the history, and must not save it. */
    bool saves = d && getpid() == watch.process;
    if (saves)
        saving_append(d, h);
    int caught = atomic_exchange(&watch.caught, 0);
    if (!caught)
        return;
    /* Give the other ranks time to save, since launchers kill them as soon as one rank has
     * ended. */
    if (saves)
        nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    restore();
    raise(caught);
}

static void on_signal(int number) {
    int error = errno;
    if (watch.threads || pthread_equal(pthread_self(), watch.main_thread)) {
        watch.caught = number;
        tally_show(save);
    } else {
        pthread_kill(watch.main_thread, number);
    }
    errno = error;
}

void stopping_watch(const destination *d, bool threads) {
    watch.process = getpid();
    watch.main_thread = pthread_self();
    watch.threads = threads;
    watch.destination = d;
    struct sigaction own = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigfillset(&own.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (!sigaction(signals[i], NULL, &watch.earlier[i]) &&
            watch.earlier[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &own, NULL);
}

__attribute__((destructor)) void stopping_save(void) {
    if (!watch.destination || getpid() != watch.process)
        return;
    /* tally_end adds the last exchange to the history. It is skipped if the program is exiting from
     * within an MPI call. */
    if (tally_is_recording())
        tally_end();
    tally_show(save);
}

void stopping_cancel(void) {
    watch.destination = NULL;
    restore();
}
