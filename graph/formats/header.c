/* The header is parsed from a copy of the file's first lines, so that the text can be given a last
 * line end. If the header is longer than the copy, a larger one is tried. */
#include "graph/formats/header.h"

#include <string.h>

#include "base/text.h"
#include "io/codec.h"
#include "io/columns.h"
#include "io/quotes.h"

enum { USUAL_HEAD_BYTES = 1 << 18, LONGEST_HEAD_BYTES = 1 << 26 };

typedef struct file_head {
    char *copy;
    size_t got, whole;
    text_block lines;
} file_head;

/* The format that a file's name suggests, or NULL. */
static const graph_format *format_by_name(const char *name) {
    char bare[PATH_NAME_BYTES];
    codec_strip_suffix(name, bare);
    const graph_format *format = NULL;
    for (size_t i = 0; (format = format_at(i)); i++)
        for (size_t s = 0; s < COUNT_OF(format->suffixes) && format->suffixes[s]; s++)
            if (text_ends_with(bare, format->suffixes[s]))
                return format;
    return NULL;
}

/* Recognises the format by content or, failing that, by name. */
static const graph_format *recognise(const stream *in, text_block head) {
    const graph_format *format = NULL;
    for (size_t i = 0; (format = format_at(i)); i++)
        if (format->recognise && format->recognise(head))
            return format;
    format = format_by_name(stream_name(in));
    return format && !format->read_binary ? format : NULL;
}

static bool copy_head(stream *in, size_t bytes, file_head *head) {
    char *data = NULL;
    head->got = stream_peek(in, bytes, &data);
    bool more = head->got == bytes;
    head->whole = more ? whole_lines_bytes(data, bytes) : head->got;
    head->copy = NEW(in->ctx, char, head->whole + 1 + BLOCK_PADDING);
    if (!head->copy)
        return false;
    memcpy(head->copy, data, head->whole);
    size_t rows = quotes_join_rows(head->copy, end_last_line(head->copy, head->whole), more);
    head->lines = (text_block){head->copy, head->copy + rows, .ends_file = !more};
    return true;
}

static text_layout blank_layout(const read_request *request) {
    return (text_layout){.vertices = -1,
                         .records = -1,
                         .entries = -1,
                         .weight_column = -1,
                         .target_column = 1,
                         .separator = SEPARATOR_BLANK,
                         .decimal = request->decimal,
                         .asked_decimal = request->decimal,
                         .ignore_weights = request->ignore_weights,
                         .parts = request->parts};
}

/* A table counts as a possible edge list if it has two columns of ids, even if reading it would
 * raise doubts. */
static glance glance_at_table(text_block head) {
    table t = {edge_list_format.table};
    if (!table_survey(&head, &t))
        return (glance){0};
    int ids = 0;
    for (int column = 0; column < LESSER(t.width, SAMPLE_COLUMNS); column++)
        ids += sample_largest(&t.sample, column, 0) > 0;
    return (glance){NULL, table_has_keys(&t) || (ids >= 2 && t.width < SAMPLE_COLUMNS),
                    table_has_keys(&t)};
}

glance header_glance(stream *in) {
    file_head head;
    text_layout layout = blank_layout(&(read_request){0});
    if (!copy_head(in, USUAL_HEAD_BYTES, &head))
        return (glance){0};
    const graph_format *format = recognise(in, head.lines);
    glance seen = format ? (glance){format, format->read_header(&head.lines, &layout, NULL)}
                         : glance_at_table(head.lines);
    alloc_free(head.copy);
    return seen;
}

/* Returns false if the header goes on past `bytes`. */
static bool try_header(context *ctx, read_request *request, open_input *input, size_t bytes) {
    file_head head;
    if (!copy_head(input->stream, bytes, &head))
        return true;
    text_block *lines = &head.lines;
    skip_rows(lines, request->skip_rows);
    const graph_format *format =
        request->format ? request->format : recognise(input->stream, *lines);
    format = format ? format : &edge_list_format;
    input->layout = blank_layout(request);
    if (format->table)
        columns_check_option(ctx, format->table, request->columns);
    bool understood =
        !ctx->failure.status && format->read_header(lines, &input->layout, request->columns);
    bool ran_out = !understood && lines->at == lines->end && !lines->ends_file;
    if (ran_out && head.got - head.whole > MAX_LINE_BYTES)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s, line %lld: the line is longer than the limit of 1 MiB", input->name,
                     (long long)lines->lines + 1);
    else if (ran_out && bytes == LONGEST_HEAD_BYTES)
        context_fail(ctx, STATUS_BAD_INPUT, "%s: no graph data in the first 64 MiB", input->name);
    else if (!understood && !ran_out)
        context_fail(ctx, STATUS_BAD_INPUT, "%s, line %lld: %s", input->name,
                     (long long)GREATER(lines->lines, 1), lines->fault);
    if (understood) {
        request->format = format;
        input->layout.header_lines = lines->lines;
        input->layout.body_position = LESSER(lines->at - head.copy, (int64_t)head.whole);
        stream_skip_peeked(input->stream, (size_t)input->layout.body_position);
    }
    alloc_free(head.copy);
    return understood || ctx->failure.status;
}

void header_read(context *ctx, read_request *request, open_input *input) {
    for (size_t bytes = USUAL_HEAD_BYTES; !try_header(ctx, request, input, bytes);)
        bytes *= 16;
}
