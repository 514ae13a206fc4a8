/* Every option, with its default and its line of help. */
#include "cli/options/options.h"

#include <string.h>

#include "comm/devices.h"
#include "comm/wait.h"
#include "io/text_block.h"
#include "measure/exchange/experiment.h"
#include "measure/machine/allreduce.h"
#include "report/output.h"
#include "traffic/export/export.h"

#define FIELD(name) offsetof(options, name)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

static const option table[] = {
    {"--kernel", NULL, FOR_KERNEL, OPTION_TEXT, FIELD(kernels), "LIST", "all",
     "copy, add, max, spmv, bfs, sssp, pagerank, or all",
     .suggestions = "copy|add|max|spmv|bfs|sssp|pagerank|all"},
    {"--device", NULL, FOR_KERNEL | FOR_MATMUL, OPTION_CHOICE, FIELD(device), NULL, "auto",
     "where to compute; auto is cpu, or for matmul any GPU",
     CHOICES([DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu", [DEVICE_CUDA] = "cuda")},
    {"--root", NULL, FOR_KERNEL, OPTION_COUNT, FIELD(root), "V", NULL,
     "where bfs and sssp start, counted from 0", 0, INT64_MAX},
    {"--roots", NULL, FOR_KERNEL, OPTION_COUNT, FIELD(roots), "N", "1",
     "or draw N roots from the seed", 1, 4096},
    {"--delta", NULL, FOR_KERNEL, OPTION_POSITIVE, FIELD(delta), "WIDTH", NULL,
     "of sssp's buckets (default: from the weights)"},
    {"--sweeps", NULL, FOR_KERNEL, OPTION_COUNT, FIELD(sweeps), "N", NULL,
     "run exactly N sweeps of pagerank", 1, 1 << 20},
    {"--tolerance", NULL, FOR_KERNEL, OPTION_POSITIVE, FIELD(tolerance), "X", NULL,
     "or stop below this change (default 1e-9; single: 1e-6)"},
    {"--precision", NULL, FOR_KERNEL, OPTION_CHOICE, FIELD(precision), NULL, "double",
     "of the shares that pagerank reads and sends",
     CHOICES([PRECISION_DOUBLE] = "double", [PRECISION_SINGLE] = "single")},
    {"--values", NULL, FOR_KERNEL, OPTION_TEXT, FIELD(values), "FILE", NULL,
     "write each vertex's result as CSV"},
    {"--method", NULL, FOR_ALLREDUCE, OPTION_TEXT, FIELD(methods), "LIST", "all",
     "library, reduce-bcast, doubling, or all", .suggestions = "library|reduce-bcast|doubling|all"},
    {"--op", NULL, FOR_ALLREDUCE, OPTION_CHOICE, FIELD(op), NULL, "min", "the reduction",
     CHOICES([REDUCE_MIN] = "min", [REDUCE_MAX] = "max", [REDUCE_SUM] = "sum")},
    {"--gnuplot", NULL, FOR_ALLREDUCE, OPTION_TEXT, FIELD(gnuplot), "FILE", NULL,
     "write a gnuplot script with the times"},
    {"--size", NULL, FOR_MATMUL, OPTION_TEXT, FIELD(shape), "N|MxKxN", "1024",
     "A is M by K, and B is K by N"},
    {"--plain-loop", NULL, FOR_MATMUL, OPTION_FLAG, FIELD(plain_loop), NULL, NULL,
     "on the CPU, do without OpenBLAS"},
    {"--print", NULL, FOR_MATMUL, OPTION_FLAG, FIELD(print), NULL, NULL,
     "show the matrices, up to 16 by 16"},
    {"--engine", NULL, FOR_EXCHANGE | FOR_KERNEL | FOR_PREDICT, OPTION_TEXT, FIELD(engines), "LIST",
     "isend", "engines to compare, or all; in 'halo', auto is the library's choice",
     .suggestions = "all|auto"},
    {"--arrays", NULL, FOR_HALO, OPTION_CHOICE, FIELD(arrays), NULL, "caller",
     "whose arrays; neighbours on a node reach the library's directly",
     CHOICES([ARRAYS_CALLER] = "caller", [ARRAYS_LIBRARY] = "library")},
    {"--direction", NULL, FOR_HALO, OPTION_CHOICE, FIELD(direction), NULL, "update",
     "owners to ghosts, or ghosts summed into their owners",
     CHOICES([HALO_UPDATE] = "update", [HALO_REDUCE] = "reduce")},
    {"--memory", NULL, FOR_TIMING | FOR_KERNEL, OPTION_TEXT, FIELD(memories), "LIST", "host",
     "host, cuda, cuda-staged, cuda-managed, or all",
     .suggestions = "host|cuda|cuda-staged|cuda-managed|all"},
    {"--ranks", NULL, FOR_INFO | FOR_MODEL, OPTION_COUNT, FIELD(ranks), "N", NULL,
     "the rank count to model (default: those running)", 1, 1 << 20},
    {"--mode", NULL, FOR_MODEL, OPTION_CHOICE, FIELD(mode), NULL, "auto",
     "what a round sends; auto is halo, or the recorded sizes",
     CHOICES([SEND_USUAL] = "auto", [SEND_LATENCY] = "latency", [SEND_BANDWIDTH] = "bandwidth",
             [SEND_HALO] = "halo")},
    {"--to", NULL, FOR_EXPORT, OPTION_CHOICE, FIELD(to), NULL, NULL, "the simulator",
     CHOICES([TO_SST] = "sst", [TO_SIMGRID] = "simgrid", [TO_GOAL] = "goal")},
    {"--network", NULL, FOR_NETWORK | FOR_MAP, OPTION_TEXT, FIELD(network), "NET", NULL,
     "a .network file, a preset such as frontier, or fat-tree:radix=64,taper=2",
     .suggestions = "switch|fat-tree|dragonfly|torus|frontier|summit|frontera|bluegene-l"},
    {"--topology", NULL, FOR_NETWORK, OPTION_CHOICE, FIELD(topology), NULL, "fat-tree",
     "the network", CHOICES("dragonfly", "fat-tree", "torus")},
    {"--link-bandwidth", NULL, FOR_NETWORK, OPTION_TEXT, FIELD(link_bandwidth), "RATE", "12.5GB/s",
     "of each link, each way"},
    {"--link-latency", NULL, FOR_NETWORK, OPTION_SECONDS, FIELD(link_latency), "TIME", "100ns",
     "of each link"},
    {"--sweep", NULL, FOR_PREDICT, OPTION_TEXT, FIELD(sweep), "KEY=LIST", NULL,
     "predict for each value of one of the network's keys", .once = true},
    {"--background", NULL, FOR_PREDICT, OPTION_TEXT, FIELD(background), "INPUT", NULL,
     "another job that shares the network", .once = true},
    {"--allocation", NULL, FOR_PREDICT, OPTION_CHOICE, FIELD(allocation), NULL, "block",
     "consecutive nodes, or nodes from all over the network",
     CHOICES([ALLOCATION_BLOCK] = "block", [ALLOCATION_RANDOM] = "random")},
    {"--placement", NULL, FOR_EXCHANGE | FOR_MAP | FOR_NETWORK, OPTION_TEXT, FIELD(placement),
     "FILE", NULL, "the ranks node by node, as in MPICH_RANK_ORDER"},
    {"--budget", NULL, FOR_CALIBRATE, OPTION_SECONDS, FIELD(budget), "TIME", "50s",
     "the longest that it may take"},
    {"--write", NULL, FOR_MAP, OPTION_TEXT, FIELD(write), "DIR", NULL,
     "save the placement for Cray, Slurm, Open MPI and SST/macro"},
    {"--hosts", NULL, FOR_MAP, OPTION_TEXT, FIELD(hosts), "LIST", NULL,
     "the nodes' names, or a file of them"},
    {"--payload", NULL, FOR_EXCHANGE, OPTION_CHOICE, FIELD(payload), NULL, "checked",
     "none saves a simulator's memory",
     CHOICES([PAYLOAD_CHECKED] = "checked", [PAYLOAD_NONE] = "none")},
    {"--sizes", NULL, FOR_EXCHANGE | FOR_MODEL, OPTION_TEXT, FIELD(sizes), "LIST", NULL,
     "bytes a message (halo: a vertex), as 8:1M or 0,8,1K"},
    {"--count", NULL, FOR_RING | FOR_ALLREDUCE, OPTION_COUNT, FIELD(count), "N", NULL,
     "ring: 4-byte integers (default 1M); allreduce: doubles (default 1)", 0, 1 << 28},
    {"--peer-access", NULL, FOR_RING, OPTION_CHOICE, FIELD(peer_access), NULL, "on",
     "enable access between GPUs", CHOICES([PEER_ACCESS_ON] = "on", [PEER_ACCESS_OFF] = "off")},
    {"--rounds", NULL, FOR_EFFORT, OPTION_COUNT, FIELD(rounds), "N", NULL,
     "time exactly N rounds of each case", 1, 1 << 30},
    {"--time", NULL, FOR_EFFORT, OPTION_SECONDS, FIELD(time), "TIME", NULL,
     "or time each case for this long (default 100ms)"},
    {"--warmup", NULL, FOR_TIMING, OPTION_COUNT, FIELD(warmup), "N", NULL,
     "untimed rounds before the timed ones", 0, 1 << 30},
    {"--check-rounds", NULL, FOR_TIMING, OPTION_COUNT, FIELD(check_rounds), "N", "3",
     "untimed rounds with every byte checked", 1, 1 << 30},
    {"--buffers", NULL, FOR_TIMING, OPTION_CHOICE, FIELD(buffers), NULL, "reuse",
     "write the send data anew in each round",
     CHOICES([BUFFERS_REUSE] = "reuse", [BUFFERS_REWRITE] = "rewrite")},
    {"--read-received", NULL, FOR_EXCHANGE, OPTION_FLAG, FIELD(read_received), NULL, NULL,
     "read each received cache line in the round"},
    {"--work", NULL, FOR_EXCHANGE, OPTION_CHOICE, FIELD(work), NULL, "none",
     "work to overlap with the exchange",
     CHOICES([WORK_NONE] = "none", [WORK_SLEEP] = "sleep", [WORK_ADD] = "add", [WORK_MAX] = "max",
             [WORK_SPMV] = "spmv")},
    {"--work-time", NULL, FOR_EXCHANGE, OPTION_SECONDS, FIELD(work_time), "TIME", NULL,
     "length of --work sleep (default 1us a vertex)"},
    {"--progress-calls", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(progress_calls), "N", "7",
     "polls of the engine during the work", 0, 4096},
    {"--neighborhood", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(neighborhood), "RANK", NULL,
     "only this rank and its neighbours take part", 0, INT32_MAX},
    {"--shrink", NULL, FOR_EXCHANGE, OPTION_PERCENT, FIELD(shrink), "PERCENT", "100",
     "keep this share of each pair's load"},
    {"--max-messages", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(max_messages), "N", NULL,
     "at most N messages from one rank to another", 1, INT64_MAX},
    {"--order", NULL, FOR_EXCHANGE, OPTION_CHOICE, FIELD(order), NULL, "neighbor",
     "the order in which sends are posted",
     CHOICES([ORDER_NEIGHBOR] = "neighbor", [ORDER_CSR] = "csr")},
    {"--window", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(window), "N", "256",
     "sends in flight on a rank", 1, 65536},
    {"--max-buffers", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(max_buffers), "BYTES", "256M",
     "a rank's buffers in a default sweep", 1, INT64_MAX},
    {"--stages", NULL, FOR_TIMING, OPTION_COUNT, FIELD(stages), "N", NULL,
     "pipeline depth of cuda-staged; 1 turns it off", 1, 32},
    {"--queue", NULL, FOR_EXCHANGE, OPTION_COUNT, FIELD(queue), "N", NULL,
     "put N rounds on the GPU's stream before the host waits", 1, 1 << 20},
    {"--cuda-aware", NULL, FOR_GPU, OPTION_CHOICE, FIELD(cuda_aware), NULL, "auto",
     "whether the MPI takes device pointers", .choices = awareness_names},
    {"--wait", NULL, FOR_TIMING | FOR_KERNEL | FOR_CALIBRATE, OPTION_CHOICE, FIELD(wait), NULL,
     "auto", "how a rank waits for its requests", .choices = wait_style_names},
    {"--rest", NULL, FOR_EXCHANGE, OPTION_FLAG, FIELD(rest), NULL, NULL,
     "sleep between short slices, so that launches in a virtual machine differ less"},
    {"--delay", NULL, FOR_TIMING, OPTION_TEXT, FIELD(delay), "RANK:TIME", NULL,
     "slow one rank in every round"},
    {"--probe-links", NULL, FOR_TIMING, OPTION_CHOICE, FIELD(probe_links), NULL, "on",
     "look for a slow link, outside the timed rounds",
     CHOICES([PROBE_LINKS_ON] = "on", [PROBE_LINKS_OFF] = "off")},
    {"--deadline", NULL, FOR_RANKS, OPTION_SECONDS, FIELD(deadline), "TIME", "60s",
     "give up after this long without progress; 0: never"},
    {"--per-rank", NULL, FOR_TIMING, OPTION_TEXT, FIELD(per_rank), "FILE", NULL,
     "write each rank's figures as CSV"},
    {"--samples", NULL, FOR_TIMING, OPTION_TEXT, FIELD(samples), "FILE", NULL,
     "write every round's time as CSV"},
    {"--components", NULL, FOR_INFO, OPTION_FLAG, FIELD(components), NULL, NULL,
     "also count the connected components"},
    {"--bits", NULL, FOR_CONVERT, OPTION_CHOICE, FIELD(bits), NULL, "64",
     "the width of a Vite file's numbers", CHOICES([BITS_64] = "64", [BITS_32] = "32")},
    {"--partition", NULL, FOR_GRAPH, OPTION_TEXT, FIELD(partition), "METHOD", "block",
     "block, edges, metis, random, neve or file:PATH",
     .suggestions = "block|edges|metis|random|neve|file:"},
    {"--input-format", NULL, FOR_GRAPH, OPTION_TEXT, FIELD(input_format), "NAME", NULL,
     "mtx, metis, dimacs, edges, vite, pattern or traffic",
     .suggestions = "mtx|metis|dimacs|edges|vite|pattern|traffic"},
    {"--member", NULL, FOR_GRAPH, OPTION_TEXT, FIELD(member), "NAME", NULL,
     "the file to take from a tar or zip archive"},
    {"--columns", NULL, FOR_GRAPH, OPTION_TEXT, FIELD(columns), "LIST", NULL,
     "of a table, by heading or from 1: source=A,target=B,weight=C", .once = true},
    {"--skip-rows", NULL, FOR_GRAPH, OPTION_COUNT, FIELD(skip_rows), "N", NULL,
     "pass over the first N lines", 0, 1 << 24},
    {"--directed", NULL, FOR_GRAPH, OPTION_FLAG, FIELD(directed), NULL, NULL,
     "keep each arc's direction: a row needs its columns' values"},
    {"--ignore-weights", NULL, FOR_GRAPH, OPTION_FLAG, FIELD(ignore_weights), NULL, NULL,
     "give every edge the weight 1"},
    {"--decimal", NULL, FOR_GRAPH, OPTION_CHOICE, FIELD(decimal), NULL, "auto",
     "the decimal mark in weights and bytes",
     CHOICES([DECIMAL_AUTO] = "auto", [DECIMAL_POINT] = "point", [DECIMAL_COMMA] = "comma")},
    {"--ranks", NULL, FOR_STUDY, OPTION_TEXT, FIELD(rank_list), "LIST", NULL,
     "the rank counts (default: SLURM_NTASKS, or 2)"},
    {"--launches", NULL, FOR_STUDY, OPTION_COUNT, FIELD(launches), "N", "5",
     "of each configuration at each rank count", 1, 1000},
    {"--vary", NULL, FOR_STUDY, OPTION_TEXT, FIELD(vary), "NAME=LIST", NULL,
     "an environment variable's values; {NAME} in the command has them too"},
    {"--builds", NULL, FOR_STUDY, OPTION_TEXT, FIELD(builds), "LIST", NULL,
     "folders of Firn builds, such as one for each MPI"},
    {"--launcher", NULL, FOR_STUDY, OPTION_TEXT, FIELD(launcher), "WORDS", NULL,
     "as in 'srun -n {ranks}' (default: the build's own mpiexec)"},
    {"--timeout", NULL, FOR_STUDY, OPTION_SECONDS, FIELD(timeout), "TIME", NULL,
     "stop a launch after this long (default: 10 times its usual); 0: never"},
    {"--versus", NULL, FOR_COMPARE, OPTION_FLAG, FIELD(versus), NULL, NULL,
     "stands between two sets of launches"},
    {"--fail-above", NULL, FOR_COMPARE, OPTION_MARGIN, FIELD(fail_above), "PERCENT", NULL,
     "exit with 4 if a case is clearly slower by more"},
    {"--format", NULL, FOR_OUTPUT | FOR_STUDY, OPTION_CHOICE, FIELD(format), NULL, "table",
     "the form of standard output",
     CHOICES([FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json")},
    {"--output", "-o", FOR_OUTPUT | FOR_REPORT, OPTION_TEXT, FIELD(output), "FILE", NULL,
     "what to write; a result goes to .json, .csv, .html or .txt"},
    {"--seed", NULL, FOR_RANKS, OPTION_COUNT, FIELD(seed), "N", "1",
     "for generators, partitions and payloads", 0, INT64_MAX},
    {"--output", "-o", FOR_STUDY, OPTION_TEXT, FIELD(output), "DIR", NULL, "the study's folder"},
    {"--seed", NULL, FOR_STUDY, OPTION_COUNT, FIELD(seed), "N", "1",
     "for the order of the launches", 0, INT64_MAX},
    {"--threads", NULL, FOR_RANKS, OPTION_COUNT, FIELD(threads), "N", NULL,
     "threads a rank (default: its share of the cores)", 1, 1024},
    {"--ranks-per-node", NULL, FOR_RANKS, OPTION_COUNT, FIELD(ranks_per_node), "N", NULL,
     "treat each run of N ranks as a node", 1, INT32_MAX},
    {"--max-memory", NULL, FOR_RANKS, OPTION_COUNT, FIELD(max_memory), "BYTES", NULL,
     "a host's memory (default: what is available)", 1, INT64_MAX},
    {"--quiet", "-q", FOR_ANY, OPTION_FLAG, FIELD(quiet), NULL, NULL, "show no progress"},
    {"--help", "-h", FOR_ANY, OPTION_FLAG, FIELD(help), NULL, NULL, "show this help"},
    {"--version", NULL, FOR_ANY, OPTION_FLAG, FIELD(version), NULL, NULL,
     "show the version and the features built in"},
    {"--man-page", NULL, FOR_ANY, OPTION_FLAG, FIELD(man_page), NULL, NULL, "print the man page"},
    {"--completion", NULL, FOR_ANY, OPTION_FLAG, FIELD(completion), NULL, NULL,
     "print the bash completion"},
};

_Static_assert(COUNT_OF(table) <= MAX_OPTIONS, "raise MAX_OPTIONS");

const option *option_at(size_t index) {
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

static const option *option_named(const char *name) {
    size_t index = 0;
    while (strcmp(table[index].name, name) != 0)
        index++;
    return &table[index];
}

bool option_was_given(const options *o, const char *name) {
    return o->given[option_named(name) - table];
}

const char *option_word(const options *o, const char *name) {
    const option *spec = option_named(name);
    return spec->choices[*(const int *)((const char *)o + spec->offset)];
}

short_text option_value(const option *spec) {
    short_text shown = {""};
    text_append(shown.text, sizeof shown.text, "%s", spec->value ? spec->value : "");
    for (int i = 0; spec->choices && spec->choices[i]; i++)
        text_append(shown.text, sizeof shown.text, "%s%s", i ? "|" : "", spec->choices[i]);
    return shown;
}

bool options_ask_for_text(const options *o) {
    return o->help || o->version || o->man_page || o->completion;
}
