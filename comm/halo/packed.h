/* A transfer as one message for each link, through an engine's channel. A run of consecutive
 * entries is sent or received where it is, if the engine allows; the rest is packed. */
#pragma once

#include "comm/channel.h"
#include "comm/halo/transfer.h"

extern const halo_method packed_method;

/* The same in parts, for a method that carries the links within a node by itself. */

typedef struct packed_link {
    int index; /* in the transfer's side */
    bool in_place;
} packed_link;

typedef struct packed {
    transfer *transfer;
    plan plan;
    channel channel;
    packed_link *out, *in; /* for each link of the plan */
    const char *from, *to; /* the arrays that the channel is bound to */
    segment *packing;
    int packing_count;
    bool started;
} packed;

/* Collective. Close it in any case. */
int packed_open(packed *p, transfer *t, const engine *e, bool between_nodes_only);
void packed_close(packed *p);

void packed_begin(packed *p);

/* Whether packed_wait would return at once. */
bool packed_progress(packed *p);

/* Notes each link's arrival in the transfer. False if it gave up, on a broken context. */
bool packed_wait(packed *p);

/* Collective. The messages of the transfer's links to other ranks, or just to other nodes. */
int packed_plan(transfer *t, bool between_nodes_only, plan *p);
