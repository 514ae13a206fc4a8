/* A file's bytes in order, with compression and UTF-16 or UTF-32 taken off. Nothing here is
 * collective; failures are noted in the context. */
#pragma once

#include "comm/context.h"

typedef struct stream stream;

/* "-" is standard input. `is_raw`, if given, sees the first bytes and the size of a regular file,
 * and may claim it as binary data that only resembles something encoded. */
stream *stream_open(context *ctx, const char *path, bool (*is_raw)(const char *, size_t, int64_t));
void stream_close(stream *s);

/* The size of a regular file that needs no decoding, which ranks can read in shares; or -1. */
int64_t stream_plain_bytes(const stream *s);

/* Both give fewer bytes than were asked for only at the end or after a failure. Peeked bytes stay
 * valid until the next call, and are read again by it. */
size_t stream_read(stream *s, void *into, size_t bytes);
size_t stream_peek(stream *s, size_t bytes, const char **data);
void stream_skip_peeked(stream *s, size_t bytes);

/* Reads exactly these bytes of an open file, in as many calls as that takes. Thread-safe. */
bool read_at(context *ctx, const char *path, int descriptor, void *into, size_t bytes,
             int64_t position);
