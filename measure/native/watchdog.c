/* This file holds a mutable global, which the signal handler needs. */
#include "measure/watchdog.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* Open MPI kills a rank one second after signalling it, so the rescue comes well before that. */
#define GRACE_SECONDS 0.5

static struct {
    monitor *watched;
    watchdog_calls calls;
    double deadline_seconds;
    atomic_bool armed; /* beats are expected */
    atomic_bool stalled, reported;
    char activity[128], who_waits_for_whom[HOST_NAME_BYTES + 500];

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

bool watchdog_claim_error(void) {
    return !atomic_exchange(&dog.reported, true);
}

static void end_interrupted(int number) {
    if (!doze(GRACE_SECONDS, false))
        return;
    context aside = {.monitor = dog.watched};
    context_note_signal(&aside);
    if (dog.calls.rescue(dog.calls.data, STATUS_SIGNAL + number) && watchdog_claim_error())
        dog.calls.print_error(aside.failure.message);
    if (doze(GRACE_SECONDS, false))
        _exit(STATUS_SIGNAL + number);
}

static void report_stall(const char *who_waits_for_whom) {
    char line[MESSAGE_BYTES] = "";
    text_append(line, sizeof line, "no progress for %g s in %s: %s (--deadline sets the limit)",
                dog.deadline_seconds, dog.activity, who_waits_for_whom);
    if (watchdog_claim_error())
        dog.calls.print_error(line);
}

/* The pauses let each waiting rank have its say before the launcher kills the rest. */
static void end_stalled(void) {
    doze(GRACE_SECONDS, false);
    report_stall(dog.who_waits_for_whom);
    dog.calls.rescue(dog.calls.data, STATUS_BAD_INPUT);
    doze(3 * GRACE_SECONDS, false);
    _exit(STATUS_BAD_INPUT);
}

static void *watch(void *unused) {
    (void)unused;
    monitor *watched = dog.watched;
    /* Quiet periods are counted, not timed, so that a suspended job may carry on. */
    double period = dog.deadline_seconds > 0 ? LESSER(dog.deadline_seconds / 4, 1) : 1, quiet = 0;
    for (uint_fast64_t seen = 0; doze(period, true);) {
        if (watched->signal) {
            end_interrupted(watched->signal);
            break;
        }
        uint_fast64_t beats = watched->beats;
        quiet = dog.armed && beats == seen ? quiet + period : 0;
        seen = beats;
        if (dog.stalled || (dog.deadline_seconds > 0 && quiet >= dog.deadline_seconds))
            end_stalled();
    }
    return NULL;
}

void watchdog_start(context *ctx, watchdog_calls calls) {
    dog.watched = ctx->monitor;
    dog.deadline_seconds = ctx->deadline_seconds;
    dog.calls = calls;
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

void watchdog_arm(context *ctx, const char *activity, const char *peers) {
    snprintf(dog.activity, sizeof dog.activity, "%s", activity);
    snprintf(dog.who_waits_for_whom, sizeof dog.who_waits_for_whom,
             "rank %d on %s waits for %.400s", ctx->topology.launch_rank[ctx->rank],
             ctx->topology.host, peers);
    context_beat(ctx);
    dog.armed = true;
}

void watchdog_disarm(void) {
    dog.armed = false;
}

void watchdog_end_stalled(const char *who_waits_for_whom) {
    if (!dog.running)
        return;
    report_stall(who_waits_for_whom);
    dog.stalled = true;
    sem_post(&dog.wake);
    pthread_join(dog.thread, NULL);
}
