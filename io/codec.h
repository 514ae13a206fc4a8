/* Archives, compressions and text encodings that a file may be wrapped in. */
#pragma once

#include "comm/context.h"

/* A codec moves `in` and `out` past what it used and made. */
typedef struct codec_step {
    const char *in;
    char *out;
    size_t in_bytes, out_bytes;
    bool may_end;
} codec_step;

/* What libarchive reads. The archives come last. */
typedef enum { PACKING_NONE, PACKING_BZIP2, PACKING_XZ, PACKING_TAR, PACKING_ZIP } packing;

typedef struct codec {
    const char *name, *suffix;
    const char *magic;
    size_t magic_bytes, magic_position;
    packing packing;    /* one that has this has none of the rest */
    const char *advice; /* in place of the functions, if their library is missing */

    void *(*open)(const struct codec *self);
    const char *(*decode)(void *state, codec_step *step); /* NULL, or what is damaged */
    void (*close)(void *state);
    /* Makes one whole member; `room` is at least codec_bound(bytes). Returns its size, or 0. */
    size_t (*compress)(const char *data, size_t bytes, char *out, size_t room);
} codec;

enum { PATH_NAME_BYTES = 64 };

/* Each gives NULL if there is none. The second leaves the end of the path, less any codec's
 * suffix, in `name`. */
const codec *codec_recognise(const char *first, size_t bytes);
const codec *codec_strip_suffix(const char *path, char name[PATH_NAME_BYTES]);

/* Whether the path, less any codec's suffix, ends in a dot and one of these words. */
bool codec_has_inner_suffix(const char *path, const char *suffixes);

static inline size_t codec_bound(size_t bytes) {
    return bytes + bytes / 64 + 1024;
}
