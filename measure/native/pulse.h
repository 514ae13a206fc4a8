/* How a waiting rank learns that another is still at work. A busy rank makes no MPI call, and a
 * second thread in MPI would change what is measured, so the watchdogs pass small UDP datagrams
 * along a tree of the ranks. Time is counted in the watchdog's ticks. */
#pragma once

#include <netinet/in.h>

#include "comm/context.h"

enum { PULSE_CHILDREN = 16, PULSE_ADDRESSES = 4 };

/* How to reach a rank. A datagram counts only if it bears the receiver's key. */
typedef struct pulse_card {
    uint64_t key;
    in_addr_t addresses[PULSE_ADDRESSES]; /* 0 where there is none */
    in_port_t port;
} pulse_card;

typedef struct pulse_peer {
    int rank;
    char host[HOST_NAME_BYTES];
    pulse_card card;
    bool heard; /* ever */
    int silent_ticks;
} pulse_peer;

/* A zeroed one has no peers. */
typedef struct pulse {
    int socket, rank, peer_count;
    pulse_card card;
    pulse_peer peers[PULSE_CHILDREN + 1];
    int idle_ticks;
} pulse;

/* Collective over the whole job. Having no socket is not a failure. The rest is local. */
int pulse_open(context *ctx, pulse *p);
void pulse_close(pulse *p);

/* Call once a tick. Returns the ticks since any rank is known to have worked. A peer that has never
 * been heard may be behind a firewall, so it counts as working. */
int pulse_tick(pulse *p, bool working);

/* A peer that has never been heard from, or NULL. */
const pulse_peer *pulse_unheard(const pulse *p);

/* Appends the peers that were once heard but have been silent for `ticks`, as in "rank 2 on h3". */
void pulse_describe_silent(const pulse *p, int ticks, char *text, size_t capacity);
