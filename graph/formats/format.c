/* The table of formats; rank 0 recognises a file and reads its header. */
#include "graph/formats/format.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/collective.h"
#include "graph/formats/same_file.h"
#include "io/codec.h"
#include "io/fields.h"

enum { USUAL_HEAD_BYTES = 1 << 18, LONGEST_HEAD_BYTES = 1 << 26, BINARY_HEAD_BYTES = 32 };

#define FORMATS(X) X(matrix_market) X(dimacs) X(metis) X(edge_list) X(vite)

#define DECLARE(name) extern const graph_format name##_format;
#define LIST(name) &name##_format,

FORMATS(DECLARE) // NOLINT(readability-redundant-declaration)

static const graph_format *const formats[] = {FORMATS(LIST)};

const graph_format *format_find(context *ctx, const char *name) {
    name_hint hint = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!strcmp(name, formats[i]->name))
            return formats[i];
        name_hint_offer(&hint, formats[i]->name);
    }
    name_hint_offer(&hint, "pattern");
    name_hint_offer(&hint, "traffic");
    context_fail(ctx, STATUS_USAGE, "unknown input format '%s'; %s", name, name_hint_text(&hint));
    return NULL;
}

static const graph_format *format_by_name(const char *path) {
    char name[PATH_NAME_BYTES];
    codec_strip_suffix(path, name);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t s = 0; s < COUNT_OF(formats[i]->suffixes) && formats[i]->suffixes[s]; s++)
            if (text_ends_with(name, formats[i]->suffixes[s]))
                return formats[i];
    return NULL;
}

/* Content comes first, then the name; what is neither is taken for an edge list. */
static const graph_format *recognise_text(const char *path, text_block head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognise && formats[i]->recognise(head))
            return formats[i];
    const graph_format *named = format_by_name(path);
    return named && !named->read_binary ? named : &edge_list_format;
}

/* Returns false if the header goes on past `bytes`. */
static bool read_text_header(context *ctx, read_request *request, open_input *input, size_t bytes) {
    const char *data = NULL;
    size_t got = stream_peek(input->stream, bytes, &data);
    size_t whole = got < bytes ? got : whole_lines_bytes(data, got);
    char *copy = NEW(ctx, char, whole + 1 + BLOCK_PADDING);
    if (ctx->failure.status) {
        alloc_free(copy);
        return true;
    }
    memcpy(copy, data, whole);
    text_block head = {
        .at = copy, .end = copy + end_last_line(copy, whole), .ends_file = got < bytes};
    const graph_format *format =
        request->format ? request->format : recognise_text(input->path, head);
    input->layout = (text_layout){.vertices = -1,
                                  .records = -1,
                                  .entries = -1,
                                  .weight_column = -1,
                                  .target_column = 1,
                                  .separator = SEPARATOR_BLANK,
                                  .decimal = request->decimal,
                                  .ignore_weights = request->ignore_weights,
                                  .parts = request->parts};
    bool understood = format->read_header(&head, &input->layout);
    bool ran_out = !understood && head.at == head.end && !head.ends_file;
    if (ran_out && got - whole > MAX_LINE_BYTES)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s, line %lld: the line is longer than the limit of 1 MiB", input->path,
                     (long long)head.lines + 1);
    else if (ran_out && bytes == LONGEST_HEAD_BYTES)
        context_fail(ctx, STATUS_BAD_INPUT, "%s: no graph data in the first 64 MiB", input->path);
    else if (!understood && !ran_out)
        context_fail(ctx, STATUS_BAD_INPUT, "%s, line %lld: %s", input->path,
                     (long long)GREATER(head.lines, 1), head.fault);
    if (understood) {
        request->format = format;
        input->layout.header_lines = head.lines;
        input->layout.body_position = LESSER(head.at - copy, (int64_t)whole);
        stream_skip_peeked(input->stream, (size_t)input->layout.body_position);
    }
    alloc_free(copy);
    return understood || ctx->failure.status;
}

static void inspect(context *ctx, read_request *request, open_input *input) {
    input->stream = stream_open(ctx, input->path, vite_fits_size);
    if (!input->stream)
        return;
    input->bytes = stream_plain_bytes(input->stream);
    const char *first = NULL;
    size_t got = stream_peek(input->stream, BINARY_HEAD_BYTES, &first);
    if (!got) {
        context_fail(ctx, STATUS_BAD_INPUT, "%s is empty", input->path);
        return;
    }
    if (!request->format && memchr(first, 0, got))
        request->format = &vite_format;
    input->layout.ignore_weights = request->ignore_weights;
    if (request->format && request->format->read_binary)
        return;
    for (size_t bytes = USUAL_HEAD_BYTES; !read_text_header(ctx, request, input, bytes);)
        bytes *= 16;
}

static int share_findings(context *ctx, read_request *request, open_input *input) {
    int index = -1;
    for (int i = 0; i < (int)COUNT_OF(formats); i++)
        index = request->format == formats[i] ? i : index;
    if (collective_agree(ctx))
        return ctx->failure.status;
    collective_broadcast(ctx, &index, sizeof index, 0);
    collective_broadcast(ctx, &input->bytes, sizeof input->bytes, 0);
    collective_broadcast(ctx, &input->layout, sizeof input->layout, 0);
    request->one_triangle = input->layout.triangular;
    if (index >= 0)
        request->format = formats[index];
    return STATUS_OK;
}

/* Where some rank cannot see the same file, rank 0 deals it out as it would a compressed one. */
static int open_everywhere(context *ctx, open_input *input) {
    if (input->bytes >= 0 && strcmp(input->path, "-") != 0)
        input->descriptor = same_file_open(ctx, input->path, input->bytes);
    return ctx->failure.status;
}

int format_read(context *ctx, read_request *request, edge_set *edges) {
    open_input input = {.path = request->path, .descriptor = -1};
    if (ctx->rank == 0)
        inspect(ctx, request, &input);
    if (!share_findings(ctx, request, &input) && !open_everywhere(ctx, &input)) {
        if (input.bytes > 256 << 20)
            context_inform(ctx, "reading %s (%s)", input.path,
                           text_bytes((double)input.bytes).text);
        if (request->format->read_binary)
            request->format->read_binary(ctx, &input, edges);
        else if (!text_read_body(ctx, request->format, &input, edges) && input.layout.note[0])
            context_warn(ctx, "%s: %s", input.path, input.layout.note);
    }
    stream_close(input.stream);
    if (input.descriptor >= 0)
        close(input.descriptor);
    return ctx->failure.status;
}
