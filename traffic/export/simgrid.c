/* SimGrid: a platform, a host file, and a trace of one round that smpirun replays by itself. */
#include <math.h>

#include "traffic/export/simgrid_platform.h"

/* The bytes that SMPI adds to every message. */
enum { ENVELOPE_BYTES = 16 };

static void write_hosts(FILE *out, const export_job *job) {
    slurm_host_file.write(out, job->placement, &(host_list){0});
}

typedef struct trace {
    FILE *out;
    const export_job *job;
} trace;

/* SimGrid has one overhead for all messages, so it is given the smaller of those within and between
 * nodes. The dearer kind of message sleeps for the difference. */
static double surcharge(const export_job *job, const flow *f) {
    const network *n = &job->fabric.network;
    return n->overhead[export_reach(job, f)] - export_least_overhead(n);
}

static void write_sends(void *data, const flow *f) {
    const trace *t = data;
    for (int64_t i = 0; i < f->count; i++) {
        if (surcharge(t->job, f) > 0)
            fprintf(t->out, "%d sleep %.9g\n", f->source, surcharge(t->job, f));
        fprintf(t->out, "%d isend %d 0 %lld\n", f->source, f->target, (long long)f->amount);
    }
}

/* A rank's lines need not be adjacent in the trace, so all receives can be written before all
 * sends. */
static void write_trace(FILE *out, const export_job *job) {
    const traffic_matrix *sent = job->sent;
    trace t = {out, job};
    for (int rank = 0; rank < sent->ranks; rank++)
        fprintf(out, "%d init\n", rank);
    for (const flow *f = sent->flows; f < sent->flows + sent->count; f++)
        for (int64_t i = 0; i < f->count; i++)
            fprintf(out, "%d irecv %d 0 %lld\n", f->target, f->source, (long long)f->amount);
    export_visit_sends(job, write_sends, &t);
    for (const flow *f = sent->flows; f < sent->flows + sent->count; f++)
        for (int64_t i = 0; i < f->count && surcharge(job, f) > 0; i++)
            fprintf(out, "%d wait %d %d 0\n%d sleep %.9g\n", f->target, f->source, f->target,
                    f->target, surcharge(job, f));
    for (int rank = 0; rank < sent->ranks; rank++)
        fprintf(out, "%d waitall\n%d finalize\n", rank, rank);
}

static void write_index(FILE *out, const export_job *job) {
    fprintf(out, "round%s.trace\n", job->suffix);
}

/* SimGrid keeps a copy of each eager message, even if its buffer is only simulated. If the network
 * has no eager limit, one is chosen that holds those copies to about 1 GiB. A longer message then
 * waits for its receive, but pays for no handshake. */
static double first_size_that_waits(const export_job *job) {
    double limit = job->fabric.network.eager_limit[BETWEEN_NODES];
    if (isinf(limit))
        limit = fmax(0x1p16, floor(0x1p30 / fmax((double)export_messages(job), 1)));
    return fmin(limit + 1, INT32_MAX);
}

static void write_simulate(FILE *out, const export_job *job) {
    double limit = job->fabric.network.eager_limit[BETWEEN_NODES];
    fprintf(
        out,
        "command -v smpirun >/dev/null || fail 'smpirun is missing: install libsimgrid-dev'\n"
        "# SimGrid's defaults model TCP on one Ethernet cluster. These leave just the platform's "
        "links.\n"
        "simulate() {\n"
        "    smpirun -np %d -platform platform.xml -hostfile hosts --log=root.thres:warning \\\n"
        "        --cfg=network/model:SMPI --cfg=network/weight-S:0 --cfg=network/crosstraffic:0 "
        "--cfg=network/TCP-gamma:0 "
        "\\\n"
        "        --cfg=smpi/simulate-computation:no --cfg=smpi/host-speed:1Gf "
        "--cfg=smpi/privatization:no \\\n"
        "        --cfg=smpi/wtime:0 --cfg=smpi/test:0 --cfg=contexts/stack-size:512 \\\n",
        job->sent->ranks);
    /* Each stack's guard page is a memory mapping of its own, and by default Linux allows a process
     * 65,530. */
    if (job->sent->ranks > 1 << 14)
        fputs("        --cfg=contexts/guard-size:0 \\\n", out);
    /* Above the eager limit, a message pays the latency three times: request, answer and data. */
    fputs("        --cfg=smpi/bw-factor:0:1 --cfg=smpi/lat-factor:'0:1", out);
    if (limit < INT32_MAX)
        fprintf(out, ";%.0f:3", limit + ENVELOPE_BYTES);
    fputs("' \\\n", out);
    /* At the default precision, rounding in the sum over a link's thousands of flows aborts the
     * solver. */
    fputs("        --cfg=maxmin/precision:1e-3 \\\n", out);
    fputs("        --cfg=surf/precision:\"${SIMGRID_PRECISION:-1e-9}\" \"$@\"\n}\n", out);
}

/* SimGrid charges the receive overhead only if the send was detached, so all sends are; in a replay
 * that costs no memory. It logs a time whenever no rank is left running, which also happens if the
 * first rank has nothing to do, so the script takes the last time logged. */
static void write_replay(FILE *out, const export_job *job) {
    double overhead = export_least_overhead(&job->fabric.network);
    fprintf(out,
            "# SimGrid's own figure has whole microseconds, so the time is taken from the log's "
            "stamp.\n"
            "time_round() {\n"
            "    { simulate --cfg=smpi/ois:0:%.9g:0 --cfg=smpi/or:0:%.9g:0 "
            "--cfg=smpi/send-is-detached-thresh:%d \\\n"
            "        -replay \"trace$1.index\" --log=smpi_replay.thres:info "
            "--log=smpi_replay.fmt:%%.12r:%%m%%n 2>&1 &&\n"
            "        echo finished; } |\n"
            "        awk -F: '/:Simulation time/ { seconds = $1; next } /^finished$/ { done = 1; "
            "next }\n"
            "            { print > \"/dev/stderr\" } END { if (!done || seconds == \"\") exit 1; "
            "print seconds }'\n"
            "}\nif [ $# = 0 ]; then\n",
            overhead, overhead, INT32_MAX);
    export_write_sum(out, job);
    fputs("exit\nfi\n", out);
}

static void write_script(FILE *out, const export_job *job) {
    fputs(
        "#!/bin/sh\n# ./run.sh                          replays one round, and needs only SimGrid\n"
        "# ./run.sh [MODE] [Firn's options]  runs Firn's build from 'make SIM=simgrid', which "
        "FIRN_SIMGRID names\n"
        "# SIMGRID_PRECISION=1e-8 merges events within 10 ns, which is several times quicker.\n",
        out);
    export_write_opening(out, "FIRN_SIMGRID", job->program);
    write_simulate(out, job);
    write_replay(out, job);
    if (!simgrid_routes_all_pairs(job))
        fputs("for word; do\n    case $word in --placement* | --ranks-per-node*)\n"
              "        fail \"the platform has only the routes of one placement; give $word to "
              "'firn export'\" ;;\n"
              "    esac\ndone\n",
              out);
    export_write_arguments(out, job, 0);
    fprintf(
        out,
        "[ -f \"$program\" ] || fail \"$program is missing: run 'make SIM=simgrid', and name the "
        "result in FIRN_SIMGRID\"\n"
        "simulate --cfg=smpi/async-small-thresh:%.0f --cfg=smpi/send-is-detached-thresh:%.0f "
        "\"$program\" \"$@\"\n",
        first_size_that_waits(job), first_size_that_waits(job));
}

static const export_file files[] = {
    {EXPORTED_NETWORK, "the network's description", export_write_network},
    {"platform.xml", "the network", simgrid_write_platform},
    {"hosts", "each rank's node", write_hosts},
    {"round.trace", "one round's messages", write_trace, .for_each_step = true},
    {"trace.index", "names the trace", write_index, .for_each_step = true},
    {"run.sh", "replays the round, or runs Firn under SimGrid", write_script},
    {NULL},
};

const simulator simgrid_simulator = {
    "SimGrid", files, simgrid_check_routes, "", .bytes_per_rank = 128 << 10, .traces = true};
