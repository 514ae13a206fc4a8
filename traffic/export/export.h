/* Writes a folder that a network simulator can run as it is. None of it is collective; a failure is
 * noted in the context. */
#pragma once

#include "network/fabric.h"
#include "traffic/placement/placement.h"

#define EXPORTED_PATTERN "traffic.pattern"
#define EXPORTED_NETWORK "machine.network"

enum { TO_SST, TO_SIMGRID, TO_GOAL, MOST_TRACED_MESSAGES = 1 << 25 };

typedef struct export_job {
    context *ctx;
    const traffic_matrix *sent; /* the messages of a round, or of a recording's steps */
    bool staggered;             /* each rank sends to higher ranks first, as a halo does */
    const placement *placement;
    fabric fabric;
    const char *arguments; /* Firn's arguments for this traffic; never the user's text */
    const char *program;   /* the likely path of Firn's build for the simulator */
    const char *suffix;    /* added to the names of one step's files, such as "-2" */
} export_job;

typedef struct export_file {
    const char *name, *use;
    void (*write)(FILE *out, const export_job *job);
    bool (*is_needed)(const export_job *job); /* optional */
    bool for_each_step;
} export_file;

typedef struct simulator {
    const char *name;
    const export_file *files; /* ends with a NULL name */
    /* Refuses what it cannot express or hold. */
    void (*check)(const export_job *job);
    /* The network keys that it cannot express, with a blank on each side of each. They only refine
     * a message's cost, so they are dropped with a warning. */
    const char *lacks;
    double bytes_per_rank; /* a lower bound on its memory for each rank */
    bool traces;           /* its files list every message */
} simulator;

extern const simulator sst_simulator, simgrid_simulator, goal_simulator;

/* Fails if the simulator cannot run this job on this network. Otherwise it warns of the keys that
 * the simulator cannot express, and resets them in the job's network. */
int export_admit(export_job *job, const simulator *s);

/* The number of messages in the largest step. */
int64_t export_messages(const export_job *job);

/* The classes of link that the job's nodes have between them, a bit for each. */
unsigned export_link_classes(const export_job *job);

/* Whether a dragonfly sends some of its traffic through other groups. */
static inline bool export_has_detours(const network *n) {
    return n->kind == NETWORK_DRAGONFLY && n->groups > 2 &&
           (n->routing == ROUTING_VALIANT || n->routing == ROUTING_ADAPTIVE);
}

/* Calls `visit` for every flow, rank by rank and in the order in which each rank sends. */
void export_visit_sends(const export_job *job, void (*visit)(void *data, const flow *f),
                        void *data);

static inline reach export_reach(const export_job *job, const flow *f) {
    return placement_node(job->placement, f->source) == placement_node(job->placement, f->target)
               ? WITHIN_NODE
               : BETWEEN_NODES;
}

/* What every message costs a rank, wherever it goes. */
static inline double export_least_overhead(const network *n) {
    return LESSER(n->overhead[BETWEEN_NODES], n->overhead[WITHIN_NODE]);
}

/* The start of every run.sh, after its comment. It moves to its folder, defines `fail`, and sets
 * $program to what `variable` names, or else to `program`. */
void export_write_opening(FILE *out, const char *variable, const char *program);

/* Continues a script that runs Firn's simulator build: leaves Firn's arguments in $@, and exports
 * the network and the message costs. `send_seconds` is what the simulator itself charges for a
 * send, so Firn adds only the rest. */
void export_write_arguments(FILE *out, const export_job *job, double send_seconds);

/* Prints the time of all steps. The script has defined `time_round SUFFIX [ARGUMENTS]`, which
 * prints the seconds of one. */
void export_write_sum(FILE *out, const export_job *job);

void export_write_network(FILE *out, const export_job *job);
