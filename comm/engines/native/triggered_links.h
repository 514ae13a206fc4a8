/* Sets up the device's tables for gpu/triggered.h, and reads its report. All ranks are on one node.
 */
#pragma once

#include "comm/engines/native/node_region.h"
#include "gpu/triggered.h"

typedef struct triggered_links {
    const plan *plan;
    node_region region;     /* on the device: state, mail, tables and slots */
    node_memory board;      /* on the host; this rank's part is pinned */
    trigger_report *report; /* on the board, and followed by the marks of the links it lacked */
    _Atomic uint64_t *node_word; /* on the board too: one for all ranks, and the caller's to use */
    trigger_link *out, *in;      /* the host's copies, for each link of the plan */
    trigger_round round;         /* all but its last five fields */
} triggered_links;

/* What the region takes. */
size_t triggered_links_bytes(const context *ctx, const plan *p);

/* Collective. The caller then fills in each link's `near` and `far`, and uploads them. Close it in
 * any case. */
int triggered_links_open(triggered_links *d, const memory *m, const plan *p, int sharers);
void triggered_links_close(triggered_links *d);
int triggered_links_upload(const triggered_links *d);

/* The rest is local. */

/* Lets the device write into the neighbours' parts of the library's array number `array`. */
void triggered_links_add_array(const triggered_links *d, int array, const node_region *region);

/* Tells the neighbours' devices that this rank will send no more. */
void triggered_links_leave(const triggered_links *d);

/* Breaks the context if a wait on the device has failed, naming the ranks that it lacked. */
void triggered_links_inspect(const triggered_links *d);
