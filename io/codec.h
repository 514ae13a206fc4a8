/* Archives, compressions and text encodings that a file may be wrapped in. */
#pragma once

#include "comm/context.h"

/* A codec moves `in` and `out` past what it used and made, and sets `may_end` if the data could
 * validly end there. */
typedef struct codec_step {
    const char *in;
    char *out;
    size_t in_bytes, out_bytes;
    bool may_end;
} codec_step;

/* The formats that libarchive reads. Code relies on the archives, tar and zip, coming last. */
typedef enum { PACKING_NONE, PACKING_BZIP2, PACKING_XZ, PACKING_TAR, PACKING_ZIP } packing;

typedef struct codec {
    const char *name, *suffix;
    const char *magic;
    size_t magic_bytes, magic_position;
    packing packing;    /* if set, libarchive reads it, and the fields below are unused */
    const char *advice; /* the error to give if this build lacks the codec's library */

    void *(*open)(const struct codec *self);
    /* Returns NULL, or a description of the damage. */
    const char *(*decode)(void *state, codec_step *step);
    void (*close)(void *state);
    /* Compresses into one complete gzip member or zstd frame. `room` is at least
     * codec_bound(bytes). Returns the compressed size, or 0 on failure. */
    size_t (*compress)(const char *data, size_t bytes, char *out, size_t room);
} codec;

enum { PATH_NAME_BYTES = 64 };

/* Find a codec by a file's first bytes, or by its name's suffix; NULL if there is none.
 * codec_strip_suffix leaves the end of the path, without that suffix, in `name`. */
const codec *codec_recognise(const char *first, size_t bytes);
const codec *codec_strip_suffix(const char *path, char name[PATH_NAME_BYTES]);

/* Whether the path, less any codec's suffix, ends in a dot and one of these words. */
bool codec_has_inner_suffix(const char *path, const char *suffixes);

static inline size_t codec_bound(size_t bytes) {
    return bytes + bytes / 64 + 1024;
}
