/* The exchanges in flight that their neighbours cannot finish alone. While a rank waits for one
 * halo it keeps all of these moving, so that ranks may end their halos in different orders. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct in_flight {
    void (*progress)(void *data);
    void *data;
    atomic_bool held;
    bool listed;
    struct in_flight *next;
} in_flight;

/* All are thread-safe. Removing one that is not listed does nothing. */
void in_flight_add(in_flight *exchange);
void in_flight_remove(in_flight *exchange);

/* Keeps other callers of in_flight_progress away from an exchange, until its release. */
void in_flight_hold(in_flight *exchange);
void in_flight_release(in_flight *exchange);

void in_flight_progress(void);
