/* SimGrid: a platform, a host file, and a trace of one round that smpirun replays by itself. */
#include "traffic/export/export.h"

static void write_platform(FILE *out, const export_job *job) {
    const int *n = job->network_shape.sizes;
    fprintf(out,
            "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM "
            "\"https://simgrid.org/simgrid.dtd\">\n<platform version=\"4.1\">\n"
            "  <cluster id=\"network\" prefix=\"node\" suffix=\"\" radical=\"0-%d\" speed=\"1Gf\" "
            "core=\"%d\"\n"
            "           bw=\"%.9gBps\" lat=\"%.9gs\" loopback_bw=\"200GBps\" "
            "loopback_lat=\"50ns\"\n           topology=\"",
            topology_nodes(&job->network_shape) - 1, job->placement->per_node,
            job->bytes_per_second, job->latency_seconds);
    if (job->network_shape.kind == TOPOLOGY_TORUS)
        fprintf(out, "TORUS\" topo_parameters=\"%d,%d,%d", n[0], n[1], n[2]);
    else if (job->network_shape.kind == TOPOLOGY_DRAGONFLY)
        fprintf(out, "DRAGONFLY\" topo_parameters=\"%d,%d;1,1;%d,1;%d", n[2], n[1], n[1], n[0]);
    else
        fprintf(out, "FAT_TREE\" topo_parameters=\"3;%d,%d,%d;1,%d,%d;1,1,1", n[0], n[1], n[2],
                n[0], n[1]);
    fputs("\"/>\n</platform>\n", out);
}

static void write_hosts(FILE *out, const export_job *job) {
    slurm_host_file.write(out, job->placement, &(host_list){0});
}

/* A rank's lines need not be adjacent, so all receives can go before all sends. */
static void write_trace(FILE *out, const export_job *job) {
    const traffic_matrix *sent = job->sent;
    for (int rank = 0; rank < sent->ranks; rank++)
        fprintf(out, "%d init\n", rank);
    for (int sends = 0; sends < 2; sends++)
        for (const flow *f = sent->flows; f < sent->flows + sent->count; f++)
            for (int64_t i = 0; i < f->count; i++)
                fprintf(out, "%d %s %d 0 %lld\n", sends ? f->source : f->target,
                        sends ? "isend" : "irecv", sends ? f->target : f->source,
                        (long long)f->amount);
    for (int rank = 0; rank < sent->ranks; rank++)
        fprintf(out, "%d waitall\n%d finalize\n", rank, rank);
}

static void write_index(FILE *out, const export_job *job) {
    (void)job;
    fputs("round.trace\n", out);
}

static void write_script(FILE *out, const export_job *job) {
    fputs(
        "#!/bin/sh\n# ./run.sh                          replays one round, and needs only SimGrid\n"
        "# ./run.sh [MODE] [Firn's options]  runs Firn's build from 'make SIM=simgrid', which "
        "FIRN_SIMGRID names\n"
        "# SIMGRID_PRECISION=1e-8 merges events within 10 ns, which is several times quicker.\n",
        out);
    export_write_preamble(out, job, "FIRN_SIMGRID");
    fprintf(out,
            "fail() { echo \"run.sh: $1\" >&2 && exit 1; }\n"
            "command -v smpirun >/dev/null || fail 'smpirun is missing: install libsimgrid-dev'\n"
            "# SimGrid's defaults model TCP on one Ethernet cluster. These leave just the "
            "platform's links.\n"
            "simulate() {\n    smpirun -np %d -platform platform.xml -hostfile hosts "
            "--log=root.thres:warning \\\n"
            "        --cfg=network/model:CM02 --cfg=network/crosstraffic:0 "
            "--cfg=network/TCP-gamma:0 \\\n"
            "        --cfg=smpi/simulate-computation:no --cfg=smpi/host-speed:1Gf "
            "--cfg=smpi/privatization:no \\\n"
            "        --cfg=smpi/wtime:0 --cfg=smpi/test:0 --cfg=contexts/stack-size:512 "
            "--cfg=surf/precision:\"${SIMGRID_PRECISION:-1e-9}\" \"$@\"\n}\n"
            "if [ \"$options\" = 0 ]; then\n"
            "    # SimGrid's own figure has whole microseconds, so the time is taken from the "
            "log's stamp.\n"
            "    simulate -replay trace.index --log=smpi_replay.thres:info "
            "--log=smpi_replay.fmt:%%.12r:%%m%%n 2>&1 |\n"
            "        awk -F: '/:Simulation time/ { printf \"one round: %%.3f us\\n\", $1 * 1e6; "
            "done = 1; next }\n"
            "            { print } END { exit !done }'\n"
            "else\n"
            "    [ -f \"$firn\" ] || fail \"$firn is missing: run 'make SIM=simgrid', and name the "
            "result in FIRN_SIMGRID\"\n"
            "    simulate \"$firn\" \"$@\"\nfi\n",
            job->sent->ranks);
}

const export_file simgrid_files[] = {
    {"platform.xml", "the network", write_platform},
    {"hosts", "each rank's node", write_hosts},
    {"round.trace", "one round's messages", write_trace},
    {"trace.index", "names the trace", write_index},
    {"run.sh", "replays the round, or runs Firn under SimGrid", write_script},
    {NULL},
};
