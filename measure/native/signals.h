/* The signals that end a run. Every thread blocks them and one asks for them, so it does not matter
 * that METIS and some MPIs set handlers of their own. */
#pragma once

#include <pthread.h>

/* Threads that start after this inherit it. */
void signals_hold(void);
void signals_release(void);

/* A thread that a library started before main does not block them, and passes them to this one. */
void signals_forward_to(pthread_t thread);

/* The next one, or 0 if none comes in time. */
int signals_take(double seconds);
