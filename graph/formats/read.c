/* Rank 0 opens the file and finds its format, and then all ranks read its body. */
#include "graph/formats/read.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/collective.h"
#include "graph/formats/downloads.h"
#include "graph/formats/foreign.h"
#include "graph/formats/header.h"
#include "graph/formats/same_file.h"
#include "io/opening.h"

enum { BINARY_HEAD_BYTES = 32 };

static void reword_failure(context *ctx, const char *name, const char *sentence) {
    if (sentence && ctx->failure.status == STATUS_BAD_INPUT) {
        context_recover(ctx);
        context_fail(ctx, STATUS_BAD_INPUT, "%s %s", name, sentence);
    }
}

stream *graph_file_open(context *ctx, const read_request *request) {
    bool of_graph = !request->format || format_index(request->format) >= 0;
    stream *in = stream_open(ctx, request->path, request->member,
                             (content_rules){of_graph ? download_judge : NULL, vite_fits_size});
    if (!in && !access(request->path, R_OK))
        reword_failure(ctx, request->path, foreign_by_name(request->path, false));
    return in;
}

/* Vite is tested first, since the signatures of Galois and ParHIP files could also begin a Vite
 * file. */
static void recognise_binary(context *ctx, read_request *request, open_input *input) {
    char *first = NULL;
    size_t got = stream_peek(input->stream, FOREIGN_HEAD_BYTES, &first);
    double size = input->stream->ended ? (double)input->stream->produced : (double)input->bytes;
    bool is_vite = vite_fits_size(first, got, (int64_t)size);
    const char *foreign = is_vite ? NULL : foreign_by_content(first, got);
    if (!got)
        context_fail(ctx, STATUS_BAD_INPUT, "%s is empty", input->name);
    else if (foreign && !request->skip_rows)
        context_fail(ctx, STATUS_BAD_INPUT, "%s %s", input->name, foreign);
    else if (!request->format && memchr(first, 0, LESSER(got, (size_t)BINARY_HEAD_BYTES)))
        request->format = &vite_format;
    if (!is_vite && !ctx->failure.status && request->format == &vite_format &&
        (foreign = foreign_by_name(stream_name(input->stream), false)))
        context_fail(ctx, STATUS_BAD_INPUT, "%s %s", input->name, foreign);
}

static void inspect(context *ctx, read_request *request, open_input *input) {
    input->stream = request->opened ? request->opened : graph_file_open(ctx, request);
    if (!input->stream)
        return;
    memcpy(request->found.member, input->stream->member, MEMBER_NAME_BYTES);
    if (request->found.member[0])
        text_append(input->name, sizeof input->name, " (%s)", request->found.member);
    input->bytes = stream_plain_bytes(input->stream);
    input->layout.ignore_weights = request->ignore_weights;
    recognise_binary(ctx, request, input);
    if (!ctx->failure.status && (!request->format || !request->format->read_binary)) {
        header_read(ctx, request, input);
        reword_failure(ctx, input->name,
                       request->format ? NULL : foreign_by_name(stream_name(input->stream), true));
    }
    if (!ctx->failure.status && request->format && request->columns && !request->format->table)
        context_fail(ctx, STATUS_USAGE,
                     "--columns applies to a table, and %s is in the format '%s'", input->name,
                     request->format->name);
    if (!ctx->failure.status && request->format && request->skip_rows &&
        request->format->read_binary)
        context_fail(ctx, STATUS_USAGE, "--skip-rows applies to text, and %s is binary",
                     input->name);
}

static int share_findings(context *ctx, read_request *request, open_input *input) {
    int index = format_index(request->format);
    if (collective_agree(ctx))
        return ctx->failure.status;
    collective_broadcast(ctx, &index, sizeof index, 0);
    collective_broadcast(ctx, &input->bytes, sizeof *input - offsetof(open_input, bytes), 0);
    collective_broadcast(ctx, request->found.member, MEMBER_NAME_BYTES, 0);
    request->found.columns = input->layout.columns;
    request->both_ways = input->layout.both_ways;
    request->title_line = input->layout.title_line;
    if (index >= 0)
        request->format = format_at((size_t)index);
    return STATUS_OK;
}

/* If some rank cannot see the same file, the descriptor stays -1, and rank 0 reads and distributes
 * the file as it does a compressed one. */
static int open_everywhere(context *ctx, open_input *input) {
    if (input->bytes >= 0 && strcmp(input->path, "-") != 0)
        input->descriptor = same_file_open(ctx, input->path, input->bytes);
    return ctx->failure.status;
}

int graph_file_read(context *ctx, read_request *request, edge_set *edges) {
    open_input input = {.path = request->path, .descriptor = -1};
    snprintf(input.name, sizeof input.name, "%s", request->path);
    if (ctx->rank == 0)
        inspect(ctx, request, &input);
    request->opened = NULL;
    if (!share_findings(ctx, request, &input) && !open_everywhere(ctx, &input)) {
        if (input.bytes > 256 << 20)
            context_inform(ctx, "reading %s (%s)", input.name,
                           text_bytes((double)input.bytes).text);
        if (request->format->read_binary)
            request->format->read_binary(ctx, &input, edges);
        else if (!text_read_body(ctx, request->format, &input, edges) && input.layout.note[0])
            context_warn(ctx, "%s: %s", input.name, input.layout.note);
    }
    stream_close(input.stream);
    if (input.descriptor >= 0)
        close(input.descriptor);
    return ctx->failure.status;
}
