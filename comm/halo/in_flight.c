/* One list for the process, since a halo may be ended by another thread than began it. */
#include "comm/halo/in_flight.h"

#include <stddef.h>

static struct {
    atomic_bool held;
    in_flight *first;
} exchanges;

static bool try_to_hold(atomic_bool *held) {
    return !atomic_exchange_explicit(held, true, memory_order_acquire);
}

static void hold(atomic_bool *held) {
    while (!try_to_hold(held))
        continue;
}

static void release(atomic_bool *held) {
    atomic_store_explicit(held, false, memory_order_release);
}

void in_flight_add(in_flight *exchange) {
    hold(&exchanges.held);
    exchange->next = exchanges.first;
    exchange->listed = true;
    exchanges.first = exchange;
    release(&exchanges.held);
}

void in_flight_remove(in_flight *exchange) {
    if (!exchange->listed)
        return;
    hold(&exchanges.held);
    in_flight **link = &exchanges.first;
    while (*link != exchange)
        link = &(*link)->next;
    *link = exchange->next;
    exchange->listed = false;
    release(&exchanges.held);
}

void in_flight_hold(in_flight *exchange) {
    if (exchange->listed)
        hold(&exchange->held);
}

void in_flight_release(in_flight *exchange) {
    release(&exchange->held);
}

void in_flight_progress(void) {
    if (!try_to_hold(&exchanges.held))
        return;
    for (in_flight *exchange = exchanges.first; exchange; exchange = exchange->next) {
        if (try_to_hold(&exchange->held)) {
            exchange->progress(exchange->data);
            release(&exchange->held);
        }
    }
    release(&exchanges.held);
}
