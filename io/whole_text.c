/* Reads through a stream, so these files may be compressed or archived just as a graph may. */
#include "io/whole_text.h"

#include <string.h>

#include "base/text.h"
#include "io/opening.h"

enum { PIECE_BYTES = 1 << 16, WEIGHED_FROM_BYTES = 1 << 22 };

/* The expanded size of a compressed file is only an estimate, so refuse only if even half of the
 * rest would not fit. */
static void refuse_if_too_large(context *ctx, const stream *in) {
    double expected = stream_expected_bytes(in);
    if ((expected - (double)stream_position(in)) / 2 > alloc_available_bytes(&ctx->resources))
        context_fail(ctx, STATUS_NO_MEMORY, "%s holds about %s of text, more than the memory can",
                     in->path, text_bytes(expected).text);
}

bool whole_text_open(context *ctx, const char *path, whole_text *text) {
    return whole_text_read(ctx, path, stream_open(ctx, path, NULL, (content_rules){0}), text);
}

bool whole_text_read(context *ctx, const char *path, stream *in, whole_text *text) {
    *text = (whole_text){ctx, path};
    size_t bytes = 0, got = PIECE_BYTES,
           expected = in ? (size_t)GREATER(stream_plain_bytes(in), 0) : 0;
    while (in && got == PIECE_BYTES && !ctx->failure.status &&
           context_grow(ctx, &text->bytes,
                        (bytes ? GREATER(bytes, expected) : 0) + PIECE_BYTES + 1 + BLOCK_PADDING)) {
        got = stream_read(in, text->bytes + bytes, PIECE_BYTES);
        if (memchr(text->bytes + bytes, 0, got))
            context_fail(ctx, STATUS_BAD_INPUT, "%s is not a text file", path);
        bytes += got;
        if (bytes >= WEIGHED_FROM_BYTES && !(bytes & (bytes - 1)))
            refuse_if_too_large(ctx, in);
    }
    stream_close(in);
    if (bytes >= 3 && !memcmp(text->bytes, "\xef\xbb\xbf", 3)) {
        memmove(text->bytes, text->bytes + 3, bytes -= 3);
        memset(text->bytes + bytes, 0, 3);
    }
    if (!bytes)
        context_fail(ctx, STATUS_BAD_INPUT, "%s is empty", path);
    if (!ctx->failure.status)
        text->rest =
            (text_block){text->bytes, text->bytes + end_last_line(text->bytes, bytes), true};
    return !ctx->failure.status;
}

int whole_text_close(whole_text *text) {
    if (text->rest.fault[0])
        context_fail(text->ctx, STATUS_BAD_INPUT, "%s, line %lld: %s", text->path,
                     (long long)GREATER(text->rest.lines, 1), text->rest.fault);
    alloc_free(text->bytes);
    return text->ctx->failure.status;
}
