/* The types of fabric.h, which the shapes share with it. */
#pragma once

#include "network/network.h"

enum { MOST_SWITCH_PORTS = 2 * MOST_PORTS, MOST_ROUTE_LINKS = 4 * MOST_PORTS };
/* The model may append this many links to a route; see `held` in node_pair. */
enum { HELD_LINKS = 2 };

/* The switches of one height in a fat tree, the leaves first. */
typedef struct tree_level {
    int children, up; /* ports of a switch; a leaf's children are nodes */
    int span, width;  /* nodes in a subtree, and its switches at this level */
    int first_switch, first_link;
} tree_level;

typedef struct fabric {
    network network; /* with its shape fully sized */
    int nodes, switches, links;
    int nodes_per_switch; /* node n is on switch n / nodes_per_switch */
    /* The sizes of the nested groups of nearby nodes, smallest first: a leaf and a pod, or a router
     * and a group. A single node and the whole network are not listed. */
    int tiers, tier_nodes[MOST_LEVELS];
    tree_level tree[MOST_LEVELS];
} fabric;

typedef struct fabric_text {
    char text[160];
} fabric_text;

typedef struct fabric_link {
    link_class kind;
    int cables;                /* 0 if this link number is unused */
    double bandwidth, latency; /* the bandwidth is that of all its cables together */
} fabric_link;

/* The links that a flow crosses. A link may be listed more than once, and then its shares add
 * up. */
typedef struct route {
    int count;
    double latency; /* of the slowest of its paths */
    int links[MOST_ROUTE_LINKS + HELD_LINKS];
    float shares[MOST_ROUTE_LINKS + HELD_LINKS]; /* the fraction of the flow's bytes on each */
} route;

enum { MOST_DETOURS = 32 };

/* For a flow between two groups of a dragonfly: the fraction that goes by way of other groups, and
 * over how many of them at most it is spread. */
typedef struct detour {
    float share;
    int groups;
} detour;

typedef struct fabric_port {
    int peer, peer_port; /* the switch at the cable's other end, or -1 for an unused port */
    int link;            /* the link that a packet leaving by this port loads */
} fabric_port;
