/* This file holds the program's only mutable global, which the signal handler needs. */
#include "base/watchdog.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/collective.h"
#include "base/error.h"
#include "base/text.h"

/* Open MPI kills a rank one second after signalling it, so the rescue comes well before that. */
#define GRACE_SECONDS 0.5

static struct {
    pulse *watched;
    rescue_function rescue;
    void *data;
    pthread_t thread;
    sem_t wake;
    bool running;
    atomic_bool stopping;
} dog;

static void on_signal(int number) {
    atomic_store(&dog.watched->signal, number);
    sem_post(&dog.wake);
}

static double now_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Returns false if the watchdog has been told to stop. A signal ends only an `alert` doze. */
static bool doze(double seconds, bool alert) {
    double until = now_seconds(CLOCK_REALTIME) + seconds;
    struct timespec limit = {.tv_sec = (time_t)until};
    limit.tv_nsec = (long)((until - (double)limit.tv_sec) * 1e9);
    while (!dog.stopping && !sem_timedwait(&dog.wake, &limit) && !alert)
        continue;
    return !dog.stopping;
}

static const char *signal_name(int number) {
    return number == SIGINT ? "SIGINT" : "SIGTERM";
}

static void end_interrupted(int number) {
    if (!doze(GRACE_SECONDS, false))
        return;
    bool speaks = dog.rescue(dog.data, STATUS_SIGNAL + number);
    if (speaks && !atomic_exchange(&dog.watched->reported, true))
        fprintf(stderr, "firn: error: interrupted by %s\n", signal_name(number));
    if (doze(GRACE_SECONDS, false))
        _exit(STATUS_SIGNAL + number);
}

/* The pauses let each waiting rank have its say before the launcher kills the rest. */
static void end_stalled(pulse *watched) {
    watched->overdue = true;
    doze(GRACE_SECONDS, false);
    watchdog_report(watched, watched->peers);
    dog.rescue(dog.data, STATUS_BAD_INPUT);
    doze(3 * GRACE_SECONDS, false);
    _exit(STATUS_BAD_INPUT);
}

static void *watch(void *unused) {
    (void)unused;
    pulse *watched = dog.watched;
    /* Quiet periods are counted, not timed, so that a suspended job may carry on. */
    double period = watched->deadline_seconds > 0 ? LESSER(watched->deadline_seconds / 4, 1) : 1,
           quiet = 0;
    for (uint_fast64_t seen = 0; doze(period, true);) {
        if (watched->signal) {
            end_interrupted(watched->signal);
            break;
        }
        uint_fast64_t beats = watched->beats;
        quiet = watched->armed && beats == seen ? quiet + period : 0;
        seen = beats;
        if (watched->deadline_seconds > 0 && quiet >= watched->deadline_seconds)
            end_stalled(watched);
    }
    return NULL;
}

void watchdog_start(pulse *watched, rescue_function rescue, void *data) {
    dog.watched = watched;
    dog.rescue = rescue;
    dog.data = data;
    dog.running = !sem_init(&dog.wake, 0, 0) && !pthread_create(&dog.thread, NULL, watch, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (dog.running) {
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
    }
    /* A full quota then fails a write, which is reported, and does not kill the process. */
    signal(SIGXFSZ, SIG_IGN);
}

void watchdog_stop(void) {
    if (!dog.running)
        return;
    dog.stopping = true;
    sem_post(&dog.wake);
    pthread_join(dog.thread, NULL);
    dog.running = false;
}

void watchdog_arm(const context *ctx, const char *activity, const char *peers) {
    pulse *watched = ctx->pulse;
    snprintf(watched->who, sizeof watched->who, "rank %d on %s", ctx->launch_rank[ctx->rank],
             ctx->host);
    snprintf(watched->activity, sizeof watched->activity, "%s", activity);
    snprintf(watched->peers, sizeof watched->peers, "%s", peers);
    context_beat(ctx);
    watched->armed = true;
}

void watchdog_disarm(const context *ctx) {
    ctx->pulse->armed = false;
}

void watchdog_report(pulse *watched, const char *peers) {
    if (atomic_exchange(&watched->reported, true))
        return;
    char line[MESSAGE_BYTES];
    snprintf(line, sizeof line,
             "no progress for %g s in %s: %s waits for %.400s (--deadline sets the limit)",
             watched->deadline_seconds, watched->activity, watched->who, peers);
    show_error(line);
}

void watchdog_note_signal(context *ctx) {
    int number = ctx->pulse->signal;
    if (number)
        fail(ctx, STATUS_SIGNAL + number, "interrupted by %s", signal_name(number));
}
