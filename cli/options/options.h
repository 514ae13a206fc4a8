/* The command line. One table drives parsing and help. */
#pragma once

#include "base/text.h"
#include "comm/context.h"

/* Each command takes some of these groups of options. */
enum {
    FOR_RANKS = 1 << 0, /* the command starts MPI */
    FOR_OUTPUT = 1 << 1,
    FOR_GRAPH = 1 << 2,
    FOR_INFO = 1 << 3,
    FOR_CONVERT = 1 << 4,
    FOR_TIMING = 1 << 5,
    FOR_EXCHANGE = 1 << 6,
    FOR_GPU = 1 << 7,
    FOR_RING = 1 << 8,
    FOR_KERNEL = 1 << 9,
    FOR_ALLREDUCE = 1 << 10,
    FOR_MATMUL = 1 << 11,
    FOR_MODEL = 1 << 12,
    FOR_MAP = 1 << 13,
    FOR_EXPORT = 1 << 14,
    FOR_PRODUCT = 1 << 15, /* -o names what the command makes, and not a copy of its output */
    FOR_ANY = 1 << 16,
    FOR_COMPARE = 1 << 17,
    FOR_REPORT = 1 << 18,
    FOR_HALO = 1 << 19,
    FOR_PREDICT = 1 << 20,
    FOR_STUDY = 1 << 21,
    FOR_CALIBRATE = 1 << 24,
    FOR_NETWORK = FOR_EXPORT | FOR_PREDICT,
    FOR_ALL = FOR_ANY | FOR_RANKS,
    FOR_SHOWING = FOR_ALL | FOR_OUTPUT,
    FOR_MODELLING = FOR_SHOWING | FOR_GRAPH | FOR_MODEL,
    FOR_EFFORT = FOR_TIMING | FOR_KERNEL | FOR_ALLREDUCE | FOR_MATMUL
};

enum { MAX_OPTIONS = 128, MAX_ARGUMENTS = 1024, MAX_VARIED = 8 };
/* The choices that no other folder has names for. */
enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA };
enum { PRECISION_DOUBLE, PRECISION_SINGLE };
enum { PAYLOAD_CHECKED, PAYLOAD_NONE };
enum { PEER_ACCESS_ON, PEER_ACCESS_OFF };
enum { PROBE_LINKS_ON, PROBE_LINKS_OFF };
enum { BUFFERS_REUSE, BUFFERS_REWRITE };
enum { ORDER_NEIGHBOR, ORDER_CSR };
enum { ARRAYS_CALLER, ARRAYS_LIBRARY };
enum { HALO_UPDATE, HALO_REDUCE };
enum { ALLOCATION_BLOCK, ALLOCATION_RANDOM };
enum { BITS_64, BITS_32 };

typedef struct command command;

/* A choice holds the constant that the table gives its word; -1 elsewhere means "not given". */
typedef struct options {
    int argc;
    char **argv;
    const command *command;
    const char *arguments[MAX_ARGUMENTS];
    int argument_count, versus_after; /* the second counts those before --versus */

    bool help, version, quiet, ignore_weights, directed, components, read_received, rest;
    const char *output, *partition, *input_format, *engines, *memories, *sizes, *per_rank, *samples,
        *delay;
    int format, decimal, bits, wait, cuda_aware, work, order, buffers, peer_access, probe_links,
        arrays, direction;
    int64_t seed, threads, ranks_per_node, max_memory, rounds, warmup, check_rounds, max_buffers,
        window, stages, queue, progress_calls, neighborhood, max_messages, count;
    double time, deadline, work_time, shrink;

    const char *member, *columns;
    int64_t skip_rows;

    bool print, plain_loop;
    const char *kernels, *values, *methods, *gnuplot, *shape;
    int device, precision, op;
    int64_t root, roots, sweeps;
    double tolerance, delta;

    const char *placement, *write, *hosts, *network, *link_bandwidth;
    int mode, to, topology, payload;
    int64_t ranks;
    double link_latency, budget;

    const char *sweep, *background;
    int allocation;

    const char *rank_list, *builds, *launcher, *vary; /* the last is the latest of `varied` */
    const char *varied[MAX_VARIED];
    int varied_count;
    int64_t launches;
    double timeout;

    bool versus, man_page, completion;
    double fail_above;

    bool given[MAX_OPTIONS]; /* by position in the table */
} options;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_CHOICE,
    OPTION_COUNT,
    OPTION_SECONDS,
    OPTION_POSITIVE,
    OPTION_MARGIN, /* a percentage of 0 or more */
    OPTION_PERCENT
} option_kind;

typedef struct option_spec {
    const char *name, *letter;
    unsigned groups;
    option_kind kind;
    size_t offset;
    const char *value;     /* a placeholder */
    const char *otherwise; /* the default, as it would be typed */
    const char *help;
    int64_t least, most;
    const char *suggestions;    /* for completion, between bars */
    const char *const *choices; /* each at its constant, and then NULL */
    bool once; /* a second would be taken to add to the first; of other options, the last counts */
} option;

/* NULL past the last. */
const option *option_at(size_t index);

/* The name must be in the table. The second gives a choice as it is typed. */
bool option_was_given(const options *o, const char *name);
const char *option_word(const options *o, const char *name);

/* What the option takes, as the help shows it. */
short_text option_value(const option *spec);

/* --help, --version, --man-page and --completion. */
bool options_ask_for_text(const options *o);
