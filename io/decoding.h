/* The layers of a stream that take off compression and wide encodings. */
#pragma once

#include "io/codec.h"
#include "io/stream.h"

enum { MAX_LAYERS = 6 };

/* Stacks a decoding layer on `s` for each compression or encoding found, and returns the top layer.
 * If the decoded bytes are an archive, `archive` is set to its codec. `is_raw` may be NULL. */
stream *decode_all(context *ctx, stream *s, raw_test *is_raw, const codec **archive);
