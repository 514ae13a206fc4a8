/* This file holds a mutable global, since a process has one set of signals and one exit. */
#include "measure/watchdog.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/collective.h"
#include "measure/native/pulse.h"
#include "measure/native/signals.h"

/* Open MPI kills a rank one second after signalling it, so the rescue callback must run well before
 * that. */
#define GRACE_SECONDS 0.5

/* Time is counted in ticks rather than read from a clock, so that a job that was suspended does not
 * seem to have stalled. A deadline has enough ticks for news to cross the tree of pulse.h. */
enum { DEADLINE_TICKS = 20 };

typedef enum { STARTING, RUNNING, FINISHING } stage;

/* The shortest limit in each stage, since a deadline that suits a round may be too short for
 * anything else. */
static const double least_seconds[] = {[STARTING] = 5, [RUNNING] = 1, [FINISHING] = 2};

static struct {
    monitor *watched;
    watchdog_calls calls;
    double deadline_seconds;
    _Atomic stage stage;
    atomic_bool armed; /* a round is under way, so beats are expected */
    atomic_bool stalled, reported;
    char host[HOST_NAME_BYTES], activity[128], peers[500];
    int rank, exit_code;
    pulse pulse; /* only the watchdog thread uses it while RUNNING */

    pthread_t thread;
    bool running;
    atomic_bool stopping;
} dog;

/* The thread sleeps waiting for signals, so a signal wakes it. The caller first sets `stopping` or
 * `stalled` to tell it why. */
static void wake_and_join(void) {
    pthread_kill(dog.thread, SIGUSR2);
    pthread_join(dog.thread, NULL);
}

/* Returns false if the watchdog has been told to stop. */
static bool doze(double seconds) {
    enum { NAPS = 50 };
    for (int i = 0; i < NAPS && !dog.stopping; i++)
        port_sleep(seconds / NAPS);
    return !dog.stopping;
}

bool watchdog_claim_error(void) {
    return !atomic_exchange(&dog.reported, true);
}

static void end_interrupted(int number) {
    dog.watched->signal = number;
    if (!doze(GRACE_SECONDS))
        return;
    context aside = {.monitor = dog.watched};
    context_note_signal(&aside);
    if (dog.calls.rescue(dog.calls.data, STATUS_SIGNAL + number) && watchdog_claim_error())
        dog.calls.print_error(aside.failure.message);
    if (doze(GRACE_SECONDS))
        _exit(STATUS_SIGNAL + number);
}

static double limit_seconds(stage now) {
    return now == RUNNING && dog.armed ? dog.deadline_seconds
                                       : GREATER(dog.deadline_seconds, least_seconds[now]);
}

static double tick_seconds(void) {
    return GREATER(dog.deadline_seconds, least_seconds[RUNNING]) / DEADLINE_TICKS;
}

static void report_stall(const char *who_waits_for_whom) {
    char line[MESSAGE_BYTES] = "";
    text_append(line, sizeof line, "no progress for %g s in %s: %s (--deadline sets the limit)",
                limit_seconds(dog.stage), dog.armed ? dog.activity : dog.watched->phase,
                who_waits_for_whom);
    if (watchdog_claim_error())
        dog.calls.print_error(line);
}

static void describe_wait(char *text, size_t capacity) {
    if (dog.stage == STARTING) {
        text_append(text, capacity, "a rank on %s waits for MPI to join the ranks", dog.host);
        return;
    }
    char silent[MESSAGE_BYTES / 2] = "";
    pulse_describe_silent(&dog.pulse, DEADLINE_TICKS / 2, silent, sizeof silent);
    text_append(text, capacity, "rank %d on %s waits for %s%s%s", dog.rank, dog.host,
                dog.armed ? dog.peers : "the other ranks",
                silent[0] ? "; there is no sign of life from " : "", silent);
}

/* The pauses let every waiting rank print its report before the launcher kills the rest. */
static void end_stalled(void) {
    char wait[MESSAGE_BYTES] = "";
    describe_wait(wait, sizeof wait);
    if (!doze(GRACE_SECONDS))
        return;
    report_stall(wait);
    dog.calls.rescue(dog.calls.data, STATUS_BAD_INPUT);
    doze(3 * GRACE_SECONDS);
    _exit(STATUS_BAD_INPUT);
}

static void end_unfinalized(void) {
    char line[MESSAGE_BYTES] = "";
    text_append(line, sizeof line,
                "MPI_Finalize has not returned on %s after %g s; the run is over and its output is "
                "written, so rank %d leaves without it",
                dog.host, limit_seconds(FINISHING), dog.rank);
    dog.calls.print_warning(line);
    if (doze(GRACE_SECONDS))
        _exit(dog.exit_code);
}

static void warn_if_deaf(void) {
    const pulse_peer *peer = pulse_unheard(&dog.pulse);
    if (!peer)
        return;
    char line[MESSAGE_BYTES] = "";
    text_append(line, sizeof line,
                "rank %d on %s has waited for %g s in %s, and goes on waiting: no UDP arrives from "
                "rank %d on %s, so it cannot tell work from a stall",
                dog.rank, dog.host, limit_seconds(RUNNING), dog.watched->phase, peer->rank,
                peer->host);
    dog.calls.print_warning(line);
}

/* `quiet_ticks` is how long this rank has waited without progress. */
static bool is_overdue(stage now, int quiet_ticks) {
    int idle_ticks = now == RUNNING ? pulse_tick(&dog.pulse, !quiet_ticks) : 0;
    if (now != RUNNING || dog.armed)
        return quiet_ticks * tick_seconds() >= limit_seconds(now);
    if (quiet_ticks == DEADLINE_TICKS)
        warn_if_deaf();
    return idle_ticks >= DEADLINE_TICKS;
}

static void *watch(void *unused) {
    (void)unused;
    bool timed = dog.deadline_seconds > 0;
    int quiet_ticks = 0;
    for (uint_fast64_t seen = 0;;) {
        int number = signals_take(timed ? tick_seconds() : 3600);
        if (dog.stopping)
            return NULL;
        if (number && !dog.stalled) {
            end_interrupted(number);
            return NULL;
        }
        stage now = dog.stage;
        uint_fast64_t beats = dog.watched->beats;
        bool waits = now != RUNNING || dog.armed || dog.watched->waits;
        quiet_ticks = timed && waits && beats == seen ? quiet_ticks + 1 : 0;
        seen = beats;
        if (dog.stalled || (timed && is_overdue(now, quiet_ticks))) {
            (now == FINISHING ? end_unfinalized : end_stalled)();
            return NULL;
        }
    }
}

void watchdog_start(context *ctx, watchdog_calls calls, bool writes_files) {
    dog.watched = ctx->monitor;
    dog.deadline_seconds = ctx->deadline_seconds;
    dog.calls = calls;
    port_host_name(dog.host, sizeof dog.host - 1);
    context_enter_phase(ctx, "start-up");
    signals_hold();
    dog.running = !pthread_create(&dog.thread, NULL, watch, NULL);
    if (dog.running)
        signals_forward_to(dog.thread);
    else
        signals_release();
    /* With these signals ignored, the write fails and is reported, instead of killing the
     * process. */
    signal(SIGXFSZ, SIG_IGN);
    if (writes_files)
        signal(SIGPIPE, SIG_IGN);
}

int watchdog_join(context *ctx) {
    dog.rank = ctx->rank;
    if (collective_any(ctx, dog.deadline_seconds > 0))
        pulse_open(ctx, &dog.pulse);
    dog.stage = RUNNING;
    return ctx->failure.status;
}

void watchdog_expect_exit(int exit_code) {
    dog.exit_code = exit_code;
    dog.watched->beats++;
    dog.stage = FINISHING;
}

void watchdog_stop(void) {
    dog.stopping = true;
    if (dog.running) {
        signals_forward_to(pthread_self());
        wake_and_join();
    }
    dog.running = false;
    pulse_close(&dog.pulse);
}

void watchdog_arm(context *ctx, const char *activity, const char *peers) {
    snprintf(dog.activity, sizeof dog.activity, "%s", activity);
    snprintf(dog.peers, sizeof dog.peers, "%s", peers);
    dog.rank = ctx->topology.launch_rank[ctx->rank];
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
    wake_and_join();
}
