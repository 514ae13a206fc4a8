/* Each rank prints its rows a piece at a time, and rank 0 appends the pieces in order. So no rank
 * holds more than its share, and the ranks need no common file system. */
#include "graph/formats/write.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "comm/collective.h"
#include "graph/formats/printers.h"
#include "graph/stats.h"
#include "io/codec.h"
#include "io/safe_file.h"

enum { PIECE_BYTES = 4 << 20 };

typedef struct writer {
    context *ctx;
    const codec *codec;
    safe_file file;
    char *piece, *packed;
    size_t capacity; /* of a piece, with room for the longest row after PIECE_BYTES */
} writer;

static const graph_printer *find_printer(context *ctx, const char *path) {
    char name[PATH_NAME_BYTES], choices[128] = "";
    const codec *wrapping = codec_strip_suffix(path, name);
    if (wrapping && !wrapping->compress) {
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", path,
                     wrapping->advice ? wrapping->advice : "only .gz and .zst can be written");
        return NULL;
    }
    const graph_printer *printer = NULL;
    for (size_t i = 0; (printer = graph_printer_at(i)); i++) {
        if (text_ends_with(name, printer->suffix))
            return printer;
        text_append(choices, sizeof choices, "%s%s", i ? ", " : "", printer->suffix);
    }
    context_fail(ctx, STATUS_USAGE,
                 "cannot tell the format of %s from its name; end it in one of %s", path, choices);
    return NULL;
}

int graph_check_output_name(context *ctx, const char *path) {
    find_printer(ctx, path);
    return ctx->failure.status;
}

static int check_fits(context *ctx, const graph *g, const graph_printer *printer, bool narrow,
                      const char *path) {
    if (narrow && !printer->has_narrow_layout)
        return context_fail(ctx, STATUS_USAGE, "--bits 32 applies only to .bin files");
    if (g->directed && printer->needs_undirected)
        return context_fail(
            ctx, STATUS_USAGE,
            "cannot write %s: a METIS graph is undirected; leave out --directed, or write .mtx",
            path);
    if (narrow && GREATER(g->vertices, graph_total_arcs(g)) > INT32_MAX)
        return context_fail(ctx, STATUS_BAD_INPUT, "the graph is too large for a 32-bit Vite file");
    for (int64_t arc = 0; g->weights && arc < graph_arcs(g) && !ctx->failure.status; arc++) {
        double weight = g->weights[arc];
        if (printer->needs_whole_weights &&
            !(weight >= 1 && weight <= INT32_MAX && weight == floor(weight)))
            context_fail(
                ctx, STATUS_BAD_INPUT,
                "cannot write %s: METIS takes only positive whole weights, and the graph has %s; "
                "use --ignore-weights",
                path, text_real(weight).text);
        if (narrow && fabs(weight) > FLT_MAX)
            context_fail(ctx, STATUS_BAD_INPUT,
                         "cannot write %s: weight %g does not fit in 32 bits", path, weight);
    }
    return collective_agree(ctx);
}

/* Compresses a piece if asked to, and writes it or sends it to rank 0. An empty piece tells rank 0
 * that this rank has finished. */
static void emit(writer *w, size_t bytes) {
    const char *data = w->piece;
    if (w->codec && bytes) {
        data = w->packed;
        if (!(bytes = w->codec->compress(w->piece, bytes, w->packed, codec_bound(w->capacity)))) {
            context_fail(w->ctx, STATUS_BAD_INPUT, "%s compression failed", w->codec->name);
            return;
        }
    }
    if (w->ctx->rank == 0) {
        fwrite(data, 1, bytes, w->file.stream);
        return;
    }
    collective_send(w->ctx, &bytes, sizeof bytes, 0);
    collective_send(w->ctx, data, bytes, 0);
}

static void write_pass(writer *w, const printing *job,
                       char *(*print)(const printing *, int64_t, char *), char *out) {
    for (int64_t vertex = 0; vertex < job->g->owned && !w->ctx->failure.status; vertex++) {
        if (out - w->piece >= PIECE_BYTES) {
            emit(w, (size_t)(out - w->piece));
            context_note_signal(w->ctx);
            out = w->piece;
        }
        out = print(job, vertex, out);
    }
    if (out > w->piece)
        emit(w, (size_t)(out - w->piece));
    emit(w, 0);
    for (int rank = 1; w->ctx->rank == 0 && rank < w->ctx->ranks;) {
        size_t bytes = 0;
        collective_receive(w->ctx, &bytes, sizeof bytes, rank);
        collective_receive(w->ctx, w->piece, bytes, rank);
        fwrite(w->piece, 1, bytes, w->file.stream);
        rank += !bytes;
    }
}

int graph_write(context *ctx, const graph *g, const char *path, bool narrow) {
    const graph_printer *printer = find_printer(ctx, path);
    if (!printer || check_fits(ctx, g, printer, narrow, path))
        return ctx->failure.status;
    graph_stats stats = graph_describe(ctx, g);
    printing job = {g, graph_arcs(g), narrow, printer->separator};
    collective_sum_below(ctx, &job.arcs_below, 1);

    char name[PATH_NAME_BYTES];
    writer w = {.ctx = ctx,
                .codec = codec_strip_suffix(path, name),
                .capacity = PIECE_BYTES + PRINTED_HEADER_BYTES +
                            PRINTED_ITEM_BYTES * (size_t)(stats.max_degree + 1)};
    w.piece = NEW(ctx, char, codec_bound(w.capacity));
    w.packed = NEW(ctx, char, w.codec ? codec_bound(w.capacity) : 0);
    if (ctx->rank == 0)
        safe_file_open(ctx, &w.file, path);
    if (!collective_agree(ctx)) {
        write_pass(&w, &job, printer->passes[0],
                   ctx->rank == 0 && printer->header ? printer->header(&job, w.piece) : w.piece);
        if (printer->passes[1])
            write_pass(&w, &job, printer->passes[1], w.piece);
        if (!collective_agree(ctx) && ctx->rank == 0)
            safe_file_commit(ctx, &w.file);
    }
    safe_file_discard(&w.file);
    alloc_free(w.piece);
    alloc_free(w.packed);
    if (!collective_agree(ctx) && printer->drops_isolated && stats.isolated_vertices)
        context_warn(
            ctx,
            "an edge list cannot hold the %s vertices that have no edges; .mtx, .graph and .bin "
            "keep them",
            text_count(stats.isolated_vertices).text);
    return ctx->failure.status;
}
