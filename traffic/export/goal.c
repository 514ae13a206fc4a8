/* Writes one round's schedule in GOAL, which LogGOPSim and ATLAHS read, and a script for LogGOPSim.
 * LogGOPSim has no topology: every rank has a link of its own, and every message has the same
 * latency. */
#include <math.h>

#include "base/groups.h"
#include "traffic/export/export.h"

typedef struct schedule {
    FILE *out;
    const traffic_matrix *sent;
    int64_t *starts, *by_target; /* each rank's incoming flows */
    int rank;                    /* the rank whose block is being written */
    int64_t label;
} schedule;

static int64_t target_of(void *data, int64_t index) {
    return ((const schedule *)data)->sent->flows[index].target;
}

static void place_flow(void *data, int64_t index, int64_t position) {
    ((schedule *)data)->by_target[position] = index;
}

/* LogGOPSim charges for every byte but the first, so an empty message is written as one byte. Each
 * send depends on the start of the one before, which keeps them in order. */
static void write_messages(schedule *s, const flow *f, bool sends) {
    for (int64_t i = 0; i < f->count; i++) {
        fprintf(s->out, "l%lld: %s %lldb %s %d tag 0\n", (long long)++s->label,
                sends ? "send" : "recv", (long long)GREATER(f->amount, 1), sends ? "to" : "from",
                sends ? f->target : f->source);
        if (sends && s->label > 1)
            fprintf(s->out, "l%lld irequires l%lld\n", (long long)s->label,
                    (long long)s->label - 1);
    }
}

/* Finishes the blocks of the lower ranks, and opens this one's. */
static void move_to(schedule *s, int rank) {
    while (s->rank < rank) {
        if (s->rank >= 0) {
            for (int64_t i = s->starts[s->rank]; i < s->starts[s->rank + 1]; i++)
                write_messages(s, &s->sent->flows[s->by_target[i]], false);
            fputs("}\n", s->out);
        }
        s->label = 0;
        if (++s->rank < s->sent->ranks)
            fprintf(s->out, "\nrank %d {\n", s->rank);
    }
}

static void write_sends(void *data, const flow *f) {
    move_to(data, f->source);
    write_messages(data, f, true);
}

static void write_schedule(FILE *out, const export_job *job) {
    const traffic_matrix *sent = job->sent;
    schedule s = {out, sent, NEW(job->ctx, int64_t, sent->ranks + 2),
                  NEW(job->ctx, int64_t, sent->count), -1};
    if (s.starts && s.by_target) {
        group_by_key(&s, sent->count, target_of, place_flow, sent->ranks, s.starts);
        fprintf(out, "num_ranks %d\n", sent->ranks);
        export_visit_sends(job, write_sends, &s);
        move_to(&s, sent->ranks);
    }
    alloc_free(s.starts);
    alloc_free(s.by_target);
}

static double mean_latency(const export_job *job) {
    double sum = 0, messages = 0;
    route r;
    for (const flow *f = job->sent->flows; f < job->sent->flows + job->sent->count; f++) {
        r.latency = job->fabric.network.node_latency;
        if (export_reach(job, f) == BETWEEN_NODES)
            fabric_route(&job->fabric, placement_node(job->placement, f->source),
                         placement_node(job->placement, f->target), &r);
        sum += r.latency * (double)f->count;
        messages += (double)f->count;
    }
    return sum / fmax(messages, 1);
}

/* The time for one byte at a rank's share of its node's bandwidth. */
static double byte_seconds(const export_job *job) {
    const network *n = &job->fabric.network;
    return LESSER(job->placement->per_node, job->placement->ranks) /
           (n->nics * n->bandwidth[LINK_NODE]);
}

static double longest_parameter(const export_job *job) {
    return fmax(mean_latency(job), job->fabric.network.overhead[BETWEEN_NODES]);
}

static void check(const export_job *job) {
    if (longest_parameter(job) / byte_seconds(job) > INT32_MAX)
        context_fail(job->ctx, STATUS_USAGE,
                     "LogGOPSim counts time in 32 bits, which cannot hold both this bandwidth and "
                     "a latency or overhead of %s",
                     text_seconds(longest_parameter(job)).text);
    else if (export_link_classes(job) != 1U << LINK_NODE || job->placement->per_node > 1)
        context_warn(job->ctx,
                     "LogGOPSim has no topology and no nodes, so run.sh gives every rank its share "
                     "of a node's link, and every message the mean latency, %s",
                     text_seconds(mean_latency(job)).text);
}

/* LogGOPSim's parameters are 32-bit integers. The unit of time is chosen so that a byte takes a
 * whole number of units, and is near 1 ps unless the other parameters would then overflow. */
static void write_script(FILE *out, const export_job *job) {
    const network *n = &job->fabric.network;
    double finest = fmax(1e-12, fmax(longest_parameter(job), byte_seconds(job)) / INT32_MAX);
    double per_byte = fmax(floor(byte_seconds(job) / finest), 1),
           unit = byte_seconds(job) / per_byte;
    fputs("#!/bin/sh\n# Runs one round in LogGOPSim:  ./run.sh [LogGOPSim's options]\n"
          "# FIRN_LOGGOPSIM names it, unless it is on the PATH. Its txt2bin must be beside it.\n"
          "FIRN_LOGGOPSIM=${FIRN_LOGGOPSIM:-$(command -v LogGOPSim || true)}\n",
          out);
    export_write_opening(out, "FIRN_LOGGOPSIM", "LogGOPSim");
    fprintf(
        out,
        "[ -x \"$program\" ] || fail 'LogGOPSim is missing: name it in FIRN_LOGGOPSIM'\n"
        "# The times are in units of so many seconds.\nunit=%.12g\n"
        "time_round() {\n    round=round$1 && shift\n"
        "    \"$(dirname -- \"$program\")/txt2bin\" -i \"$round.goal\" -o \"$round.bin\" >&2 &&\n"
        "        \"$program\" -f \"$round.bin\" -b -L %.0f -o %.0f -g 0 -G %.0f -O 0 -S %.0f "
        "\"$@\" |\n"
        "        awk -v unit=$unit '/^Maximum finishing time/ { printf \"%%.12g\", "
        "$7 * unit; done = 1 }\n"
        "            END { exit !done }' || fail 'LogGOPSim did not finish the round'\n}\n",
        unit, floor(mean_latency(job) / unit), floor(n->overhead[BETWEEN_NODES] / unit), per_byte,
        fmin(n->eager_limit[BETWEEN_NODES], INT32_MAX));
    export_write_sum(out, job);
}

static const export_file files[] = {
    {EXPORTED_NETWORK, "the network's description", export_write_network},
    {"round.goal", "one round's schedule", write_schedule, .for_each_step = true},
    {"run.sh", "runs it in LogGOPSim", write_script},
    {NULL},
};

const simulator goal_simulator = {"LogGOPSim", files, check, " node-overhead node-bandwidth ",
                                  .traces = true};
