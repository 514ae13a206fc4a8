/* The rounds of every mode but halo: a plan's messages, straight through an engine's channel. None
 * of it is collective. */
#pragma once

#include "comm/channel.h"
#include "measure/exchange/experiment.h"
#include "measure/payload.h"

/* `fill` is the number that the payload is keyed by. On a device the writing is only queued. */
void message_case_fill(const channel *x, const experiment *e, uint64_t fill);

/* Stores to every cache line that will be sent from the host, and changes no value. */
void message_case_touch(const channel *x);

/* Loads every cache line that has arrived on the host. */
uint64_t message_case_read(const channel *x);

/* Finds the first wrong byte or count, and says where it is. False if there is none. */
bool message_case_find_fault(const channel *x, const experiment *e, uint64_t fill,
                             queued_checks *checks, char fault[MESSAGE_BYTES]);
