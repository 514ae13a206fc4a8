/* What the two ends of a halo's link within a node share. direct.c has the rules for using it. */
#pragma once

#include "comm/engines/native/node_region.h"

/* Where an array is, in terms that any rank of the node understands: one of the library's, counted
 * from 1, and an offset into it. Array 0 stands for one that only its own rank can reach. */
typedef struct location {
    uint64_t array : 16, offset : 48;
} location;

/* Only its own rank writes it. Rounds use the locations in turn, since a rank can be one ahead. */
typedef struct rank_notice {
    _Atomic uint64_t begun; /* its latest round */
    location from[2], to[2];
} rank_notice;

typedef enum { LINK_OPEN, LINK_TAKEN, LINK_DONE } link_stage;

typedef struct direct_link {
    const halo_link *link;
    int index, peer; /* in the transfer's side; and among a region's peers */
    bool two_way;
    const rank_notice *notice; /* the other rank's */
    _Atomic uint64_t *claim;   /* the latest round that either end has taken on */
    /* Twice the round that was last carried, plus 1 if its data is in the slot. Rounds use the two
     * in turn. */
    _Atomic uint64_t *receipts[2];
    char *slots[2];

    /* In this round. A link is taken once either end is carrying it. */
    link_stage stage;
    bool peer_begun, carried; /* the second: by this end */
} direct_link;

typedef struct direct_links {
    node_region board; /* notices, claims and receipts; on the host, the slots too */
    node_region device_slots;
    char *board_on_device; /* where kernels see the whole node's */
    rank_notice *notice;
    int out_count, in_count;
    direct_link *out, *in;
} direct_links;

/* Both are collective. Close them in any case. */
int direct_links_open(direct_links *d, transfer *t);
void direct_links_close(direct_links *d, const transfer *t);
