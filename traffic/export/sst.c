/* SST/macro: an .ini with the packet-level SNAPPR models, and a mapping of ranks to nodes. */
#include "traffic/export/export.h"

static void write_topology(FILE *out, const network_shape *t) {
    const int *n = t->sizes;
    if (t->kind == TOPOLOGY_TORUS)
        fprintf(out,
                "switch.router.name = torus_minimal\ntopology {\n  name = torus\n  geometry = "
                "[%d,%d,%d]\n  concentration = 1\n",
                n[0], n[1], n[2]);
    else if (t->kind == TOPOLOGY_DRAGONFLY)
        fprintf(out,
                "switch.router.name = dragonfly_minimal\ntopology {\n  name = dragonfly\n  "
                "geometry = [%d,%d]\n  h = %d\n  inter_group = alltoall\n  concentration = %d\n",
                n[1], n[2], n[2] - 1, n[0]);
    else
        fprintf(out,
                "switch.router.name = fat_tree\ntopology {\n  name = fat_tree\n  concentration = "
                "%d\n  leaf_switches_per_subtree = %d\n  agg_switches_per_subtree = %d\n"
                "  up_ports_per_leaf_switch = %d\n  down_ports_per_agg_switch = %d\n  "
                "up_ports_per_agg_switch = %d\n"
                "  num_agg_subtrees = %d\n  num_core_switches = %d\n  down_ports_per_core_switch = "
                "%d\n",
                n[0], n[1], n[0], n[0], n[1], n[1], n[2], n[0] * n[1], n[2]);
    fputs("}\n", out);
}

static void write_parameters(FILE *out, const export_job *job) {
    const placement *p = job->placement;
    char bandwidth[40], latency[40];
    snprintf(bandwidth, sizeof bandwidth, "%.9fGB/s", job->bytes_per_second / 1e9);
    snprintf(latency, sizeof latency, "%.3fns", job->latency_seconds * 1e9);
    fprintf(out,
            "# run.sh supplies node.app1.exe and node.app1.argv.\n"
            "node {\n  name = simple\n  os.stack_size = 512KB\n"
            "  app1 {\n    name = firn\n    launch_cmd = aprun -n %d -N %d\n    indexing = "
            "node_id\n    node_id_file = %s\n  }\n"
            "  proc {\n    ncores = %d\n    frequency = 2GHz\n  }\n"
            "  memory {\n    name = snappr\n    channel_bandwidth = 25GB/s\n    num_channels = 8\n "
            "   latency = 10ns\n  }\n",
            p->ranks, p->per_node, sst_mapping_file.name, p->per_node);
    fprintf(out,
            "  nic {\n    name = snappr\n    bandwidth = %s\n    mtu = 4096\n    credits = 64KB\n"
            "    injection {\n      bandwidth = %s\n      latency = %s\n      mtu = 4096\n      "
            "credits = 64KB\n    }\n  }\n}\n",
            bandwidth, bandwidth, latency);
    fprintf(out,
            "switch {\n  name = snappr\n  credits = 64KB\n  link {\n    bandwidth = %s\n    "
            "latency = %s\n  }\n"
            "  logp {\n    bandwidth = %s\n    hop_latency = %s\n    out_in_latency = %s\n  }\n}\n",
            bandwidth, latency, bandwidth, latency, latency);
    write_topology(out, &job->network_shape);
}

static void write_mapping(FILE *out, const export_job *job) {
    sst_mapping_file.write(out, job->placement, NULL);
}

static void write_script(FILE *out, const export_job *job) {
    fputs("#!/bin/sh\n# Runs the pattern under SST/macro:  ./run.sh [MODE] [Firn's options]\n"
          "# FIRN_SST names Firn's build from 'make SIM=sst', and SSTMAC the simulator.\n",
          out);
    export_write_preamble(out, job, "FIRN_SST");
    fputs("fail() { echo \"run.sh: $1\" >&2 && exit 1; }\n"
          "[ -f \"$firn\" ] || fail \"$firn is missing: run 'make SIM=sst SST=PREFIX', and name "
          "the result in FIRN_SST\"\n"
          "[ -n \"${SSTMAC:-}\" ] || SSTMAC=$(cat \"$firn.sstmac\" 2>/dev/null || echo sstmac)\n"
          "command -v \"$SSTMAC\" >/dev/null || fail \"$SSTMAC is missing: name SST/macro's sstmac "
          "in SSTMAC\"\n"
          "for word; do\n    case $word in *[[:space:]]*) fail \"SST/macro would split '$word' at "
          "its blanks\" ;; esac\ndone\n"
          "exec \"$SSTMAC\" -f network.ini --exe=\"$firn\" -p \"node.app1.argv=$*\"\n",
          out);
}

const export_file sst_files[] = {
    {"network.ini", "the network", write_parameters},
    {"sst.nodes", "each rank's node", write_mapping},
    {"run.sh", "runs Firn under SST/macro", write_script},
    {NULL},
};
