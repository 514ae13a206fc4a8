/* The bytes that cross each link, and each node's memory. Only those in use get an entry. */
#pragma once

#include "network/fabric.h"

/* All of one stage's messages from one node to another, or within one. */
typedef struct node_pair {
    int from, to;
    /* A handshake queues behind data that goes the other way. To model that, this fraction of the
     * pair's bytes is also charged to the two nodes' links in the reverse direction. */
    float held;
    double bytes, latency;
    float flows;   /* its non-empty batches; each gets an equal share of a link */
    float largest; /* the bytes of its largest batch */
    detour detour;
    /* In seconds, each the worst over the links of its route. `drain` is the time to carry all of a
     * link's bytes. The others are the time per byte of one flow: `crowded` while all the link's
     * flows are active, and `alone` with the link to itself. */
    float drain, crowded, alone;
    float rival; /* the largest flow on the link that takes longest to drain */
} node_pair;

typedef struct load {
    int link; /* a link, or fabric->links + n for the memory of node n */
    float flows, largest;
    float round_seconds; /* its busy time, summed over all stages */
    double capacity, bytes, round_bytes;
    float other_flows, other_rate; /* of a background job */
    double held_bytes;             /* the part of `bytes` charged by node_pair's `held` */
} load;

typedef struct load_table {
    context *ctx;
    const fabric *fabric;
    int *places; /* for each link, its index in `loads` plus 1, or 0 */
    load *loads;
    int count, room;
    route *route; /* the last one found; its links are indices into `loads` */
} load_table;

/* All local; a failure is noted in the context. Close a table in any case. */
bool load_table_open(load_table *t, context *ctx, const fabric *f);
void load_table_close(load_table *t);

/* Leaves the route empty if memory runs out. */
const route *load_table_route(load_table *t, const node_pair *pair);

/* Traffic that never ends: each pair's `bytes` every second. */
void load_table_add_background(load_table *t, const node_pair *pairs, int64_t count);

/* Replaces the last stage's loads, chooses the detours, and fills in the rest of each pair. */
void load_table_set_stage(load_table *t, node_pair *pairs, int64_t count);

/* The time to carry `bytes` beside the background traffic, which takes its fair share of the link
 * or its own rate, whichever is less. */
double load_seconds(const load *l, double bytes);
