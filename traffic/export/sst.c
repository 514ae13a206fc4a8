/* SST/macro: an .ini with the packet-level SNAPPR models, and a mapping of ranks to nodes. */
#include <math.h>

#include "traffic/export/sst_wiring.h"

enum { PACKET_BYTES = 4096, REQUEST_BYTES = 64, LEAST_CREDITS = 64 << 10 };

/* SST/macro has one link for each node, so it gets the bandwidth of all the node's NICs. */
static double link_bandwidth(const network *n) {
    return n->nics * n->bandwidth[LINK_NODE];
}

static double switch_latency(const export_job *job) {
    return job->fabric.network
        .latency[export_link_classes(job) >> LINK_LOCAL & 1 ? LINK_LOCAL : LINK_GLOBAL];
}

/* Twice the bytes in flight during a link's round trip, so that a lone flow never waits for
 * credits. */
static double window_bytes(const network *n, double latency) {
    return ceil(2 * (link_bandwidth(n) * 2 * latency + PACKET_BYTES));
}

/* The credits of one virtual channel. */
static double credit_bytes(const export_job *job) {
    const network *n = &job->fabric.network;
    return fmax(window_bytes(n, fmax(n->latency[LINK_NODE], switch_latency(job))), LEAST_CREDITS);
}

static void check(const export_job *job) {
    const network *n = &job->fabric.network;
    unsigned classes = export_link_classes(job);
    for (int kind = LINK_LOCAL; kind < LINK_CLASSES; kind++) {
        const char *key = kind == LINK_LOCAL ? "local" : "global";
        if (!(classes >> kind & 1))
            continue;
        if (fabs(n->bandwidth[kind] / link_bandwidth(n) - 1) > 1e-9)
            context_fail(
                job->ctx, STATUS_USAGE,
                "SST/macro has one NIC a node and one bandwidth for all links, so it cannot "
                "express "
                "nics=%d of %s beside a %s-bandwidth of %s; make them alike, or use --to simgrid",
                n->nics, text_rate(n->bandwidth[LINK_NODE], "B").text, key,
                text_rate(n->bandwidth[kind], "B").text);
        if (n->latency[kind] != switch_latency(job))
            context_fail(job->ctx, STATUS_USAGE,
                         "SST/macro has one latency for all links between switches, so it cannot "
                         "express a global-latency of %s beside a local-latency of %s; make them "
                         "alike, or use --to simgrid",
                         text_seconds(n->latency[LINK_GLOBAL]).text,
                         text_seconds(n->latency[LINK_LOCAL]).text);
    }
    if (n->eager_limit[BETWEEN_NODES] < REQUEST_BYTES)
        context_fail(job->ctx, STATUS_USAGE,
                     "SST/macro aborts on a handshake for less than %d bytes, so it cannot express "
                     "eager-limit=%.0f",
                     REQUEST_BYTES, n->eager_limit[BETWEEN_NODES]);
    if (credit_bytes(job) * sst_virtual_channels(job) > INT32_MAX)
        context_fail(job->ctx, STATUS_USAGE,
                     "at this bandwidth and latency a port needs %s of credits, and SST/macro's "
                     "end at 2 GiB",
                     text_bytes(credit_bytes(job) * sst_virtual_channels(job)).text);
    sst_check_wiring(job);
}

static void write_application(FILE *out, const export_job *job) {
    const placement *p = job->placement;
    const network *n = &job->fabric.network;
    double eager = fmin(n->eager_limit[BETWEEN_NODES], INT32_MAX);
    fprintf(out,
            "  # run.sh supplies exe and argv.\n  app1 {\n    name = firn\n"
            "    launch_cmd = aprun -n %d -N %d\n    indexing = node_id\n    node_id_file = %s\n"
            "    # Copying a message is free, and sending one has its cost. run.sh has that of "
            "receiving.\n"
            "    lib_compute_access_width = 2147483640\n    mpi.post_header_delay = %.6fns\n"
            "    # A longer message takes a request, an answer and the data.\n"
            "    mpi.max_vshort_msg_size = %.0fB\n    mpi.max_eager_msg_size = %.0fB\n"
            "    mpi.software_ack = false\n  }\n",
            p->ranks, p->per_node, sst_mapping_file.name, export_least_overhead(n) * 1e9, eager,
            eager);
}

static void write_node(FILE *out, const export_job *job) {
    const network *n = &job->fabric.network;
    double latency = n->latency[LINK_NODE] * 1e9;
    fputs("node {\n  name = simple\n  os.stack_size = 512KB\n", out);
    write_application(out, job);
    fprintf(out,
            "  proc {\n    ncores = %d\n    frequency = 2GHz\n  }\n"
            "  # What the messages within a node share.\n"
            "  memory {\n    name = logp\n    bandwidth = %.9fGB/s\n    latency = 0ns\n  }\n",
            job->placement->per_node, n->node_bandwidth / 1e9);
    fprintf(out,
            "  nic {\n    name = snappr\n    mtu = %d\n    credits = %.0fB\n    buffer = %.0fB\n"
            "    # No message is too small to meet others.\n    negligible_size = -1\n"
            "    # Far above the link's, so that a packet arrives with its last byte and not its "
            "first.\n"
            "    bandwidth = %.9fGB/s\n"
            "    injection {\n      bandwidth = %.9fGB/s\n      latency = %.6fns\n    }\n"
            "    ejection.latency = %.6fns\n  }\n}\n",
            PACKET_BYTES, credit_bytes(job), window_bytes(n, n->latency[LINK_NODE]),
            1e3 * link_bandwidth(n) / 1e9, link_bandwidth(n) / 1e9, latency, latency);
}

static void write_parameters(FILE *out, const export_job *job) {
    double bandwidth = link_bandwidth(&job->fabric.network) / 1e9,
           latency = switch_latency(job) * 1e9;
    write_node(out, job);
    fprintf(out,
            "switch {\n  name = snappr\n  # Each of %d virtual channels covers bandwidth times "
            "round trip.\n  credits = %.0fB\n"
            "  link {\n    bandwidth = %.9fGB/s\n    latency = %.6fns\n  }\n"
            "  # This only launches the ranks.\n"
            "  logp {\n    bandwidth = %.9fGB/s\n    hop_latency = %.6fns\n    out_in_latency = "
            "%.6fns\n  }\n}\n",
            sst_virtual_channels(job), credit_bytes(job) * sst_virtual_channels(job), bandwidth,
            latency, bandwidth, latency, latency);
    sst_write_topology(out, job);
}

static void write_mapping(FILE *out, const export_job *job) {
    sst_mapping_file.write(out, job->placement, NULL);
}

static void write_script(FILE *out, const export_job *job) {
    fputs("#!/bin/sh\n# Runs the pattern under SST/macro:  ./run.sh [MODE] [Firn's options]\n"
          "# FIRN_SST names Firn's build from 'make SIM=sst', and SSTMAC the simulator.\n",
          out);
    export_write_opening(out, "FIRN_SST", job->program);
    export_write_arguments(out, job, export_least_overhead(&job->fabric.network));
    fputs("[ -f \"$program\" ] || fail \"$program is missing: run 'make SIM=sst SST=PREFIX', and "
          "name "
          "the result in FIRN_SST\"\n"
          "[ -n \"${SSTMAC:-}\" ] || SSTMAC=$(cat \"$program.sstmac\" 2>/dev/null || echo sstmac)\n"
          "command -v \"$SSTMAC\" >/dev/null || fail \"$SSTMAC is missing: name SST/macro's sstmac "
          "in SSTMAC\"\n"
          "for word; do\n    case $word in *[[:space:]]*) fail \"SST/macro would split '$word' at "
          "its blanks\" ;; esac\ndone\n"
          "# Firn's build also has a NIC that serves its destinations in turn, and so is loaded "
          "early.\n"
          "export SST_LIB_PATH=\"${program%/*}\"\n"
          "exec \"$SSTMAC\" -f network.ini --exe=\"$program\" -p \"node.app1.argv=$*\" \\\n"
          "    -p \"external_libs=[${program##*/}]\" -p node.nic.queue=queue_pairs\n",
          out);
}

static const export_file files[] = {
    {EXPORTED_NETWORK, "the network's description", export_write_network},
    {"network.ini", "the network", write_parameters},
    {SST_CABLES, "its cables", sst_write_cables, sst_needs_tables},
    {SST_ROUTES, "its routing tables", sst_write_routes, sst_needs_tables},
    {"sst.nodes", "each rank's node", write_mapping},
    {"run.sh", "runs Firn under SST/macro", write_script},
    {NULL},
};

const simulator sst_simulator = {"SST/macro", files, check, " node-latency ",
                                 .bytes_per_rank = 160 << 10};
