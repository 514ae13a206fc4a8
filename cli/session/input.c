/* Tells a graph from a pattern, and loads either. */
#include "cli/session/input.h"

#include <string.h>

#include "base/text.h"
#include "cli/session/recording_facts.h"
#include "comm/collective.h"
#include "graph/formats/foreign.h"
#include "graph/formats/read.h"
#include "graph/generators/generator.h"
#include "io/codec.h"
#include "traffic/derive.h"
#include "traffic/pattern_file.h"

typedef enum { SOURCE_GRAPH, SOURCE_PATTERN, SOURCE_MATRIX } source;

/* The file stays open for its reader, since a pipe can be read only once. */
static source look_inside(context *ctx, input *in) {
    read_request *file = &in->request.file;
    double start = MPI_Wtime();
    int found[2] = {SOURCE_GRAPH, false};
    if (ctx->rank == 0 && (file->opened = graph_file_open(ctx, file))) {
        char *first = NULL;
        size_t bytes = stream_peek(file->opened, FOREIGN_HEAD_BYTES, &first);
        found[0] = codec_has_inner_suffix(stream_name(file->opened), "pattern") ||
                           pattern_is_begun(first, bytes)
                       ? SOURCE_PATTERN
                   : traffic_is_monitoring(first, bytes) ? SOURCE_MATRIX
                                                         : SOURCE_GRAPH;
        found[1] = codec_has_inner_suffix(stream_name(file->opened), "csv tsv mtx");
    }
    collective_agree(ctx);
    collective_broadcast(ctx, found, sizeof found, 0);
    in->is_table = found[1];
    in->open_seconds = collective_max_real(ctx, MPI_Wtime() - start);
    return (source)found[0];
}

/* A table or a matrix could be either; `replay` needs sizes, and so takes it for traffic. */
static source source_of(session *s, input *in) {
    const options *o = s->options;
    const char *named = o->input_format;
    in->request = (load_request){{.path = o->arguments[0],
                                  .member = o->member,
                                  .columns = o->columns,
                                  .skip_rows = GREATER(o->skip_rows, 0),
                                  .decimal = (decimal_mark)o->decimal,
                                  .ignore_weights = o->ignore_weights},
                                 .seed = (uint64_t)o->seed,
                                 .directed = o->directed};
    if (named)
        return !strcmp(named, "pattern")   ? SOURCE_PATTERN
               : !strcmp(named, "traffic") ? SOURCE_MATRIX
                                           : SOURCE_GRAPH;
    source from =
        generator_is_named(s->ctx, o->arguments[0]) ? SOURCE_GRAPH : look_inside(s->ctx, in);
    return from == SOURCE_GRAPH && in->is_table && o->command->mode == &replay_mode ? SOURCE_MATRIX
                                                                                    : from;
}

static int load(session *s, const char *partition, input *in) {
    context *ctx = s->ctx;
    const options *o = s->options;
    in->request.partition = partition;
    in->request.ranks = (int)GREATER(o->ranks, 0);
    if (o->input_format && !(in->request.file.format = format_find(ctx, o->input_format)))
        return ctx->failure.status;
    if (!graph_load(ctx, &in->request, &in->graph, &in->report))
        context_note_signal(ctx);
    in->report.read_seconds += in->open_seconds;
    in->report.total_seconds += in->open_seconds;
    return collective_agree(ctx);
}

static int load_graph(session *s, input *in) {
    context *ctx = s->ctx;
    in->ranks = ctx->ranks;
    in->shares = context_allocate(ctx, ctx->rank ? 0 : (size_t)ctx->ranks, sizeof *in->shares);
    if (collective_agree(ctx) || load(s, s->options->partition, in))
        return ctx->failure.status;
    in->totals.stats = graph_describe(ctx, &in->graph);
    collective_gather(ctx, in->totals.stats.mine, sizeof *in->shares, in->shares, 0);
    return ctx->failure.status;
}

static int derive(session *s, input *in) {
    context *ctx = s->ctx;
    const options *o = s->options;
    partition_request request = {.seed = (uint64_t)o->seed,
                                 .parts = o->ranks > 0 ? (int)o->ranks : ctx->ranks};
    const partition_method *method = partition_find(ctx, o->partition, &request.argument);
    if (!method || ctx->failure.status || load(s, "block", in))
        return ctx->failure.status;
    double start = MPI_Wtime();
    traffic_derive(ctx, &in->graph, method, &request, &in->matrix);
    in->derive_seconds = collective_max_real(ctx, MPI_Wtime() - start);
    return ctx->failure.status;
}

static int read_traffic(session *s, source from, input *in) {
    context *ctx = s->ctx;
    const options *o = s->options;
    if (option_was_given(o, "--partition"))
        return context_fail(ctx, STATUS_USAGE,
                            "--partition applies to a graph, and %s holds only traffic",
                            o->arguments[0]);
    if (from == SOURCE_PATTERN && o->columns)
        context_fail(ctx, STATUS_USAGE, "--columns applies to a table, and %s is a pattern",
                     o->arguments[0]);
    double start = MPI_Wtime() - in->open_seconds;
    if (ctx->failure.status || (from == SOURCE_PATTERN ? pattern_read : traffic_table_read)(
                                   ctx, &in->request.file, &in->matrix))
        return ctx->failure.status;
    in->report =
        (load_report){from == SOURCE_PATTERN ? "pattern" : "traffic",
                      .total_seconds = MPI_Wtime() - start, .found = in->request.file.found};
    warn_of_gaps(ctx, o->arguments[0], &in->matrix);
    if (o->ranks > 0 && o->ranks != in->matrix.ranks)
        context_fail(ctx, STATUS_BAD_INPUT, "%s holds the traffic of %d ranks, not of --ranks %lld",
                     o->arguments[0], in->matrix.ranks, (long long)o->ranks);
    return ctx->failure.status;
}

static void count_bytes(context *ctx, input *in) {
    const traffic_matrix *p = &in->matrix;
    in->rank_bytes = NEW(ctx, rank_bytes, p->ranks);
    for (const flow *f = p->flows; in->rank_bytes && f < p->flows + p->count; f++) {
        in->rank_bytes[f->source].sent += f->count * f->amount;
        in->rank_bytes[f->target].received += f->count * f->amount;
    }
}

static int load_pattern(session *s, source from, input *in) {
    context *ctx = s->ctx;
    if (from == SOURCE_GRAPH ? derive(s, in) : read_traffic(s, from, in))
        return ctx->failure.status;
    in->ranks = in->matrix.ranks;
    if (ctx->rank == 0 || in->matrix.spread)
        in->shares = traffic_matrix_count(ctx, &in->matrix, &in->totals);
    if (ctx->rank == 0 && in->matrix.kind != FROM_GRAPH)
        count_bytes(ctx, in);
    context_note_signal(ctx);
    if (!collective_agree(ctx))
        collective_broadcast(ctx, &in->totals, sizeof in->totals, 0);
    return ctx->failure.status;
}

int input_load_graph(session *s, input *in) {
    if (source_of(s, in) == SOURCE_GRAPH)
        return load_graph(s, in);
    return context_fail(
        s->ctx, STATUS_BAD_INPUT,
        "'%s' needs a graph, and %s holds only traffic; 'firn pattern' writes that in "
        "other formats",
        s->options->command->name, s->options->arguments[0]);
}

int input_load_for_info(session *s, input *in) {
    source from = source_of(s, in);
    return from == SOURCE_GRAPH && s->options->ranks < 1 ? load_graph(s, in)
                                                         : load_pattern(s, from, in);
}

int input_load_traffic(session *s, input *in) {
    return load_pattern(s, source_of(s, in), in);
}

int input_load_for_prediction(session *s, input *in) {
    const options *o = s->options;
    source from = source_of(s, in);
    if (from == SOURCE_GRAPH && in->is_table && o->ranks < 1 && s->ctx->ranks == 1 &&
        !option_was_given(o, "--partition")) {
        context_inform(s->ctx, "%s is taken as a traffic matrix; for a graph, give --ranks",
                       o->arguments[0]);
        from = SOURCE_MATRIX;
    } else if (from == SOURCE_GRAPH && in->is_table) {
        context_inform(s->ctx, "%s is taken as a graph; for traffic, give --input-format traffic",
                       o->arguments[0]);
    }
    return load_pattern(s, from, in);
}

int input_load_another(session *s, const char *path, int graph_ranks, input *in) {
    const options *o = s->options;
    options own = *o;
    session aside = {s->ctx, &own};
    own.arguments[0] = path;
    own.input_format = own.member = own.columns = NULL;
    own.skip_rows = 0;
    memset(own.given, 0, sizeof own.given);
    if (!strncmp(own.partition, "file:", 5))
        own.partition = "block";
    source from = source_of(&aside, in);
    if (from == SOURCE_GRAPH && in->is_table &&
        (o->input_format ? !strcmp(o->input_format, "traffic") : o->ranks < 1))
        from = SOURCE_MATRIX;
    own.ranks = from == SOURCE_GRAPH ? graph_ranks : -1;
    return load_pattern(&aside, from, in);
}

int input_load_for_exchange(session *s, const mode *m, input *in, traffic *t) {
    context *ctx = s->ctx;
    source from = source_of(s, in);
    if (from == SOURCE_GRAPH) {
        if (!load_graph(s, in))
            *t = (traffic){&in->graph.pattern, &in->graph, graph_arcs(&in->graph)};
        return ctx->failure.status;
    }
    if (load_pattern(s, from, in))
        return ctx->failure.status;
    if (in->ranks != ctx->ranks)
        return context_fail(
            ctx, STATUS_BAD_INPUT,
            "%s holds the traffic of %d ranks, and this run has %d; start %d ranks, or "
            "simulate them with 'firn export'",
            s->options->arguments[0], in->ranks, ctx->ranks, in->ranks);
    traffic_share_out(ctx, &in->matrix, m->halo, &in->share);
    *t = (traffic){&in->share.stand_in.pattern, &in->share.stand_in, in->share.arcs,
                   in->matrix.kind == FROM_MATRIX};
    return ctx->failure.status;
}

void input_free(input *in) {
    stream_close(in->request.file.opened);
    graph_free(&in->graph);
    traffic_matrix_free(&in->matrix);
    traffic_share_free(&in->share);
    alloc_free(in->shares);
    alloc_free(in->rank_bytes);
}
