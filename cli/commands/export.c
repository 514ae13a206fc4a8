/* `export`: a folder with the pattern, a network and a script that runs them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/session/modelling.h"
#include "cli/session/output_files.h"
#include "comm/collective.h"
#include "traffic/export/export.h"
#include "traffic/pattern_file.h"

static double read_bandwidth(context *ctx, const char *text) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},           {"K", 0x1p10},     {"M", 0x1p20},    {"G", 0x1p30},
                 {"MiB/s", 0x1p20}, {"GiB/s", 0x1p30}, {"MB/s", 1e6},    {"GB/s", 1e9},
                 {"TB/s", 1e12},    {"MBps", 1e6},     {"GBps", 1e9},    {"Mb/s", 1e6 / 8},
                 {"Gb/s", 1e9 / 8}, {"Mbps", 1e6 / 8}, {"Gbps", 1e9 / 8}};
    char *unit = NULL;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(unit + (*unit == ' '), units[i].name) && number * units[i].bytes >= 1e6 &&
            number * units[i].bytes <= 1e14)
            return number * units[i].bytes;
    context_fail(
        ctx, STATUS_USAGE,
        "--link-bandwidth takes a rate from 1MB/s to 100TB/s, as in 25GB/s or 200Gb/s, not '%s'",
        text);
    return 0;
}

/* `make SIM=...` leaves its build in a folder beside this program. */
static void guess_program(const char *simulator, char path[PATH_MAX]) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 32);
    path[GREATER(length, 0)] = '\0';
    char *slash = strrchr(path, '/');
    snprintf(slash ? slash + 1 : path, 32, "%s/firn", simulator);
}

static void write_files(session *s, const export_job *job) {
    context *ctx = s->ctx;
    const options *o = s->options;
    double messages = 0, largest = 0;
    for (const flow *f = job->sent->flows; f < job->sent->flows + job->sent->count; f++) {
        messages += (double)f->count;
        largest = fmax(largest, (double)f->amount);
    }
    if (largest > INT_MAX)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "a message would have %s, and MPI's counts end at 2 GiB",
                     text_bytes(largest).text);
    if (o->to == TO_SIMGRID && messages > MOST_TRACED_MESSAGES)
        context_fail(
            ctx, STATUS_BAD_INPUT,
            "a round has %s messages, and a trace at most %s; use --mode latency or --mode halo",
            text_count((int64_t)messages).text, text_count(MOST_TRACED_MESSAGES).text);
    for (const export_file *file = o->to == TO_SST ? sst_files : simgrid_files; file->name;
         file++) {
        folder_file f;
        context_note_signal(ctx);
        FILE *out = folder_file_open(ctx, &f, o->output, file->name);
        if (!out)
            return;
        file->write(out, job);
        struct stat status;
        if (text_ends_with(file->name, ".sh") && !fstat(fileno(out), &status))
            fchmod(fileno(out), status.st_mode | (status.st_mode & 0444) >> 2);
        folder_file_finish(s, &f, file->use);
    }
}

static void describe_network(session *s, const export_job *job) {
    char shape[200];
    topology_describe(&job->network_shape, shape, sizeof shape);
    value *network = put_object(s->output.root, "network");
    put_text(network, "topology", shape);
    put_integer(network, "nodes", topology_nodes(&job->network_shape));
    put_integer(network, "nodes_used", placement_nodes(job->placement));
    put_integer(network, "ranks_per_node", job->placement->per_node);
    put_real(network, "link_bytes_per_second", job->bytes_per_second);
    put_microseconds(network, "link_latency_us", job->latency_seconds);
    output_line(&s->output, "network", "%s", shape);
    output_line(&s->output, " ", "%d of its %d nodes hold %d rank%s each; a link has %s and %s",
                placement_nodes(job->placement), topology_nodes(&job->network_shape),
                job->placement->per_node, job->placement->per_node > 1 ? "s" : "",
                text_rate(job->bytes_per_second, "B").text,
                text_seconds(job->latency_seconds).text);
}

static void export_input(session *s, input *in, double bytes_per_second) {
    context *ctx = s->ctx;
    const options *o = s->options;

    char arguments[96] = "replay " EXPORTED_PATTERN, program[PATH_MAX], path[PATH_MAX];
    if (in->matrix.kind == FROM_GRAPH || o->mode != SEND_USUAL)
        snprintf(arguments, sizeof arguments, "%s " EXPORTED_PATTERN " --sizes %lld",
                 o->mode == SEND_USUAL ? "halo" : option_word(o, "--mode"),
                 (long long)modelled_size(ctx, o));
    guess_program(option_word(o, "--to"), program);
    placement p;
    if (placement_open(ctx, &p, in->ranks, (int)GREATER(o->ranks_per_node, 1)) && o->placement &&
        ctx->rank == 0)
        placement_read(ctx, &p, o->placement);
    export_job job = {&in->matrix,
                      &p,
                      network_shape_for((topology_kind)o->topology, placement_nodes(&p)),
                      bytes_per_second,
                      o->link_latency,
                      arguments,
                      program};
    describe_input(s, in);
    describe_network(s, &job);
    output_files_begin(s);
    if (!ctx->failure.status && ctx->rank == 0)
        output_files_make_folder(ctx, o->output);
    folder_path(path, o->output, EXPORTED_PATTERN);
    if (!collective_agree(ctx) && !pattern_write(ctx, path, o->arguments[0], &in->matrix) &&
        !model_round(s, in) && ctx->rank == 0) {
        output_files_note(s, path, "the traffic");
        write_files(s, &job);
    }
    placement_free(&p);
}

static int run_export(session *s) {
    context *ctx = s->ctx;
    const options *o = s->options;
    if (!o->output || !option_was_given(o, "--to"))
        return context_fail(ctx, STATUS_USAGE,
                            "'export' needs --to sst or --to simgrid, and -o DIR");
    if (o->link_latency < 1e-12 || o->link_latency > 1)
        context_fail(ctx, STATUS_USAGE, "--link-latency takes a time above 0 and up to 1s");
    double bytes_per_second = read_bandwidth(ctx, o->link_bandwidth);
    modelled_size(ctx, o);
    input in = {0};
    if (!ctx->failure.status && !input_load_traffic(s, &in) && !session_begin_output(s, ctx, NULL))
        export_input(s, &in, bytes_per_second);
    session_finish_output(s, ctx);
    input_free(&in);
    return ctx->failure.status;
}

const command export_command = {
    "export",
    " INPUT",
    1,
    FOR_MODELLING | FOR_PRODUCT | FOR_EXPORT,
    run_export,
    NULL,
    "Write a folder that SST/macro or SimGrid can run",
    "firn export rgg.pattern --to simgrid --topology dragonfly -o study"};
