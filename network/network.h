/* A network and its hosts, as data. docs/networks.md has the meaning of each key. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_NODES = 1 << 24, MOST_PORTS = 1024, MOST_LEVELS = 4, MOST_DIMENSIONS = 6 };
enum { MOST_CURVE_POINTS = 16, NETWORK_TEXT_BYTES = 400 };

typedef enum {
    NETWORK_SWITCH,
    NETWORK_FAT_TREE,
    NETWORK_DRAGONFLY,
    NETWORK_TORUS,
    NETWORK_KINDS
} network_kind;

typedef enum {
    ROUTING_MINIMAL,  /* spread over the shortest paths */
    ROUTING_STATIC,   /* one shortest path, which the destination decides */
    ROUTING_VALIANT,  /* dragonfly: through other groups */
    ROUTING_ADAPTIVE, /* dragonfly: through other groups where that helps; fat tree: as minimal */
} routing;

/* A node link joins a node to its switch. Global links join a dragonfly's groups, or a fat tree's
 * pods. All others are local. */
typedef enum { LINK_NODE, LINK_LOCAL, LINK_GLOBAL, LINK_CLASSES } link_class;

/* Whether a message's two ranks are on the same node. */
typedef enum { BETWEEN_NODES, WITHIN_NODE, REACHES } reach;

/* A rate that falls as the data outgrows the caches. With no points it has no limit. */
typedef struct rate_curve {
    int points;
    double bytes[MOST_CURVE_POINTS], bytes_per_second[MOST_CURVE_POINTS];
} rate_curve;

typedef struct torus_sides {
    int dimensions, length[MOST_DIMENSIONS]; /* the first varies fastest */
} torus_sides;

/* Times are in seconds, and rates in bytes a second. Any part of the shape that was left out is 0
 * until fabric_open sizes it to the job. */
typedef struct network {
    network_kind kind;
    int routing;
    int nodes; /* on the crossbar, or on each router */
    int radix, levels, pods;
    double taper;
    int groups, routers, global;
    torus_sides sides;

    int nics;
    double bandwidth[LINK_CLASSES], latency[LINK_CLASSES]; /* of one cable, each way */
    double header_bytes;                                   /* added to a message between nodes */
    double two_way_loss;                                   /* percent; see node_pair */

    double overhead[REACHES];    /* a rank's time to send one message, or to receive one */
    double eager_limit[REACHES]; /* bytes; INFINITY for no limit */
    double shared_overhead;      /* like `overhead`, through shared memory */
    double put_overhead;         /* like `overhead`, by one-sided MPI within a node */
    double node_bandwidth, node_latency;
    double node_handshake;  /* extra overhead above the eager limit within a node */
    double vertex_overhead; /* to pack one vertex of a halo */
    rate_curve copy_bandwidth, mpi_copy_bandwidth, put_copy_bandwidth, shared_copy_bandwidth;
    /* Where only the receiver copies, the percentage of that time that the sender spends too. */
    double sender_share;

    char name[NETWORK_TEXT_BYTES], source[NETWORK_TEXT_BYTES];
    double error, worst_error; /* of the calibration, in percent; negative if there was none */
} network;

/* The cost of copying one byte at this working set. Between the curve's points, it is linear in the
 * logarithm of the size. */
double curve_seconds_per_byte(const rate_curve *curve, double working_set_bytes);
