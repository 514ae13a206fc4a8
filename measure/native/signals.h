/* The signals that end a run. Every thread blocks them, and one collects them with sigtimedwait, so
 * it does not matter that METIS and some MPIs install handlers of their own. */
#pragma once

#include <pthread.h>

/* Blocks or unblocks them in this thread. Threads that start afterwards inherit that. */
void signals_hold(void);
void signals_release(void);

/* A thread that a library started before main does not block them, so a handler passes them on from
 * there to `thread`. */
void signals_forward_to(pthread_t thread);

/* Waits for the next signal and returns it, or 0 if none comes in time. */
int signals_take(double seconds);
