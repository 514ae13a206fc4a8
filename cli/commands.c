/* The table of commands, and the steps that they share. */
#include "cli/commands.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "cli/session/conditions.h"
#include "io/safe_file.h"

enum {
    SHOWS = FOR_ALL | FOR_OUTPUT,
    EXCHANGES = SHOWS | FOR_GRAPH | FOR_TIMING | FOR_EXCHANGE | FOR_GPU,
    MODELS = SHOWS | FOR_GRAPH | FOR_MODEL
};

static const command commands[] = {
    {"info", " INPUT", 1, SHOWS | FOR_GRAPH | FOR_INFO, run_info, NULL,
     "Describe a graph, its cut and its process graph",
     "mpiexec -n 4 firn info graph.mtx --partition metis"},
    {"latency", " INPUT", 1, EXCHANGES, run_exchange, &latency_mode,
     "Time one message to each neighbouring rank",
     "mpiexec -n 4 firn latency graph.mtx --engine isend,nbx,neighbor"},
    {"bandwidth", " INPUT", 1, EXCHANGES, run_exchange, &bandwidth_mode,
     "Time one message for each cut edge, in each direction",
     "mpiexec -n 4 firn bandwidth graph.mtx --sizes 8:4K -o run.json"},
    {"halo", " INPUT", 1, EXCHANGES, run_exchange, &halo_mode,
     "Time packing, exchanging and unpacking a value for each ghost vertex",
     "mpiexec -n 4 firn halo rgg:n=1M --engine all --sizes 8 --work spmv"},
    {"replay", " INPUT", 1, EXCHANGES, run_exchange, &replay_mode,
     "Send a pattern's messages at the sizes that it records",
     "mpiexec -n 8 firn replay app.pattern --engine all"},
#if !SIMULATED
    {"kernel", " INPUT", 1, SHOWS | FOR_GRAPH | FOR_KERNEL | FOR_GPU, run_kernel, NULL,
     "Time neighbourhood kernels, BFS, SSSP and PageRank on the partition",
     "mpiexec -n 4 firn kernel rmat:scale=20 --kernel bfs,pagerank"},
    {"convert", " INPUT OUTPUT", 2, FOR_ALL | FOR_GRAPH | FOR_CONVERT, run_convert, NULL,
     "Write a graph as .mtx, .graph, .txt, .el, .csv, .tsv or .bin",
     "firn convert graph.txt.gz graph.bin"},
    {"pattern", " INPUT", 1, MODELS | FOR_PRODUCT, run_pattern, NULL,
     "Write the traffic of any number of ranks",
     "firn pattern rgg:n=16M --ranks 4096 -o rgg.pattern"},
    {"map", " INPUT", 1, MODELS | FOR_MAP, run_map, NULL,
     "Place ranks on nodes so that fewer bytes leave them",
     "firn map rgg.pattern --ranks-per-node 64 --write placed"},
    {"export", " INPUT", 1, MODELS | FOR_PRODUCT | FOR_EXPORT, run_export, NULL,
     "Write a folder that SST/macro or SimGrid can run",
     "firn export rgg.pattern --to simgrid --topology dragonfly -o study"},
    {"probe", "", 0, SHOWS | FOR_GPU, run_probe, NULL,
     "Show the MPI, cores and GPUs, and try host and device transfers", "mpiexec -n 2 firn probe"},
    {"ring", "", 0, SHOWS | FOR_TIMING | FOR_GPU | FOR_RING, run_ring, &ring_mode,
     "Time MPI_Sendrecv round a ring, cold and warm", "mpiexec -n 4 firn ring --memory host,cuda"},
    {"allreduce", "", 0, SHOWS | FOR_ALLREDUCE, run_allreduce, NULL,
     "Time three ways of reducing on 1 to P ranks",
     "mpiexec -n 8 firn allreduce --gnuplot allreduce.gp"},
    {"matmul", "", 0, SHOWS | FOR_MATMUL, run_matmul, NULL,
     "Time each phase of a distributed dense product", "mpiexec -n 2 firn matmul --size 4096"},
    {"report", " RESULT.json...", 1, FOR_ANY | FOR_REPORT, run_report, NULL,
     "Draw results as one HTML page", "firn report isend.json shared.json -o report.html"},
    {"compare", " A.json B.json", 2, FOR_ANY | FOR_OUTPUT | FOR_COMPARE, run_compare, NULL,
     "Say whether each case of B is faster or slower than in A",
     "firn compare monday.json tuesday.json --fail-above 10"},
    {"neve-mpi", " FLAGS", 0, 0, NULL, NULL, "Take neve_mpi's flags and print its tables",
     "mpiexec -n 4 firn neve-mpi -f graph.bin -t 0"},
    {"neve-threads", " FLAGS", 0, 0, NULL, NULL, "Take neve_threads's flags and print its table",
     "firn neve-threads -f graph.bin"},
#endif
};

const command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

const command *command_find(context *ctx, const char *name) {
    name_hint hint = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i].name))
            return &commands[i];
        name_hint_offer(&hint, commands[i].name);
    }
    fail(ctx, STATUS_USAGE, "unknown command '%s'; %s", name, name_hint_text(&hint));
    return NULL;
}

void session_output_paths(const session *s, const char *paths[OUTPUT_PATHS]) {
    const options *o = s->options;
    const char *named[OUTPUT_PATHS] = {o->output, o->per_rank, o->samples,
                                       o->values, o->gnuplot,  o->arguments[1]};
    memcpy(paths, named, sizeof named);
}

int session_try_outputs(session *s) {
    context *ctx = s->ctx;
    const options *o = s->options;
    const char *paths[OUTPUT_PATHS];
    session_output_paths(s, paths);
    for (size_t i = 0; ctx->rank == 0 && i < COUNT_OF(paths); i++) {
        for (size_t earlier = 0; paths[i] && earlier < i; earlier++)
            if (paths[earlier] && !strcmp(paths[earlier], paths[i]))
                fail(ctx, STATUS_USAGE, "%s is named for two outputs", paths[i]);
        if (paths[i])
            safe_file_try(ctx, paths[i], o->arguments[0]);
    }
    output_format format = FORMAT_TABLE;
    if (o->output && !(o->command->groups & FOR_PRODUCT))
        output_format_of(ctx, o->output, &format);
    return agree(ctx);
}

int session_open_devices(session *s, context *ctx, devices *d) {
    if (!devices_open(ctx, (awareness_choice)s->options->cuda_aware, d) && d->gpu &&
        d->any_shared && !d->all_mps)
        warn(ctx, "ranks share a GPU without MPS, so they take turns on it, at hundreds of "
                  "microseconds a round");
    return ctx->status;
}

void warn_if_crowded(const context *ctx) {
    if (ctx->oversubscribed)
        warn(ctx, "there are more ranks than cores, so the times measure the scheduler more than "
                  "the MPI, and blocking calls fare far worse");
}

int session_begin_output(session *s, context *ctx, const devices *d) {
    s->places = gather_places(ctx, d);
    if (!ctx->status && ctx->rank == 0)
        output_open(&s->output, ctx, (output_format)s->options->format,
                    s->options->command->groups & FOR_PRODUCT ? NULL : s->options->output);
    s->run = describe_run(s, ctx, s->places);
    if (d)
        describe_devices(s, s->run, ctx, s->places, d);
    return agree(ctx);
}

int session_finish_output(session *s, context *ctx) {
    output_finish(&s->output, ctx, agree(ctx));
    output_close(&s->output);
    alloc_free(s->places);
    s->places = NULL;
    return agree(ctx);
}
