/* This file holds mutable globals, for a handler and for code that runs before main. */
#include "measure/native/signals.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>

#include "base/compiler.h"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};

static bool under_nohup;
static _Atomic pthread_t taker;

static void look_for_nohup(void) {
    struct sigaction inherited;
    under_nohup = !sigaction(SIGHUP, NULL, &inherited) && inherited.sa_handler == SIG_IGN;
}

/* Whether nohup ignores SIGHUP must be read before UCX installs its own handler, which it does as
 * it is loaded. Only .preinit_array runs earlier. */
__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = look_for_nohup;

static sigset_t ending_set(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (ending_signals[i] != SIGHUP || !under_nohup)
            sigaddset(&set, ending_signals[i]);
    return set;
}

void signals_hold(void) {
    sigset_t set = ending_set();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    if (under_nohup)
        signal(SIGHUP, SIG_IGN);
}

void signals_release(void) {
    sigset_t set = ending_set();
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void forward(int number) {
    pthread_kill(taker, number);
}

void signals_forward_to(pthread_t thread) {
    taker = thread;
    sigset_t set = ending_set();
    struct sigaction action = {.sa_handler = forward, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigismember(&set, ending_signals[i]))
            sigaction(ending_signals[i], &action, NULL);
}

int signals_take(double seconds) {
    sigset_t set = ending_set();
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    int number = sigtimedwait(&set, NULL, &span);
    return GREATER(number, 0);
}
