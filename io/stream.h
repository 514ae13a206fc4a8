/* A file's bytes in order. A stream is a stack of layers, each of which makes its bytes from those
 * of the one below; io/opening.h builds it. Nothing here is collective; failures are noted in the
 * context. */
#pragma once

#include "comm/context.h"

enum { MEMBER_NAME_BYTES = 256 };

typedef struct stream {
    context *ctx;
    const char *path;
    struct stream *below;      /* NULL for the file */
    const struct codec *codec; /* NULL for the file */
    void *state;
    /* Gives at least one byte, or 0 at the end. */
    size_t (*produce)(struct stream *s, char *into, size_t bytes);
    void (*release)(struct stream *s);

    int descriptor;
    char member[MEMBER_NAME_BYTES]; /* the name within an archive, or "" */
    int64_t size;                   /* the bytes that it will produce in all, or -1 if unknown */
    int64_t produced, taken;        /* bytes made so far, and bytes used from the layer below */
    bool may_end;                   /* the data could validly end here, as between gzip members */

    char *buffer; /* produced, and not yet read */
    size_t start, end;
    bool ended;
} stream;

/* Whether these first bytes are raw binary data, and must not be decoded even if they look like a
 * codec's signature. `size` is the file's size if it is a plain file, and otherwise -1. */
typedef bool raw_test(const char *first, size_t bytes, int64_t size);

/* Both give NULL on failure. "-" is standard input. */
stream *stream_of_file(context *ctx, const char *path);
stream *stream_add_layer(context *ctx, stream *below, const struct codec *kind);

/* Closes the layers from `top` down, and leaves `kept` and those below it. */
void stream_close_above(stream *top, const stream *kept);
void stream_close(stream *s);

/* The member's name, or else the file's. */
static inline const char *stream_name(const stream *s) {
    return s->member[0] ? s->member : s->path;
}

/* The size of a regular file that needs no decoding, which ranks can read in shares; or -1. */
int64_t stream_plain_bytes(const stream *s);
/* The bytes read so far, and an estimate of the total from the compression ratio so far, or -1 if
 * there is none. */
int64_t stream_position(const stream *s);
double stream_expected_bytes(const stream *s);

/* Both give fewer bytes than were asked for only at the end or after a failure. Peeking consumes
 * nothing, and `data` stays valid until the next call. */
size_t stream_read(stream *s, void *into, size_t bytes);
size_t stream_peek(stream *s, size_t bytes, char **data);
void stream_skip_peeked(stream *s, size_t bytes);

/* Reads exactly these bytes of an open file, in as many calls as that takes. Thread-safe. */
bool read_at(context *ctx, const char *path, int descriptor, void *into, size_t bytes,
             int64_t position);
