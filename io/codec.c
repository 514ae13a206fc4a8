/* gzip through zlib or ISA-L, zstd through libzstd, and wide encodings through iconv. libarchive
 * could read the first two, but it checks no gzip checksum, and refuses what `zstd --long=31`
 * makes. */
#include "io/codec.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static inline void advance(codec_step *step, size_t used, size_t made) {
    step->in += used;
    step->in_bytes -= used;
    step->out += made;
    step->out_bytes -= made;
}

#ifdef FIRN_WITH_ZLIB
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16 };

#ifdef FIRN_WITH_ISAL
#include <isa-l/igzip_lib.h>

/* Inflating takes most of the time of loading a gzip file, and ISA-L is far faster at it than
 * zlib. */
static void *gzip_open(const codec *self) {
    (void)self;
    struct inflate_state *z = malloc(sizeof *z);
    if (z)
        isal_inflate_init(z);
    return z;
}

static const char *inflate_step(struct inflate_state *z, codec_step *step) {
    uint32_t room = (uint32_t)LESSER(step->out_bytes, INT_MAX);
    z->crc_flag = ISAL_GZIP;
    z->next_in = (uint8_t *)step->in;
    z->avail_in = (uint32_t)step->in_bytes;
    z->next_out = (uint8_t *)step->out;
    z->avail_out = room;
    int code = isal_inflate(z);
    /* After an error ISA-L's byte counts are wrong, so do not advance by them. */
    if (code < 0)
        return code == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "invalid data";
    advance(step, step->in_bytes - z->avail_in, room - z->avail_out);
    if ((step->may_end = z->block_state == ISAL_BLOCK_FINISH))
        isal_inflate_reset(z);
    return NULL;
}

static void gzip_close(void *state) {
    free(state);
}
#else
static void *gzip_open(const codec *self) {
    (void)self;
    z_stream *z = calloc(1, sizeof *z);
    if (z && inflateInit2(z, GZIP_WINDOW) == Z_OK)
        return z;
    free(z);
    return NULL;
}

static const char *inflate_step(z_stream *z, codec_step *step) {
    uInt room = (uInt)LESSER(step->out_bytes, UINT_MAX);
    z->next_in = (const Bytef *)step->in;
    z->avail_in = (uInt)step->in_bytes;
    z->next_out = (Bytef *)step->out;
    z->avail_out = room;
    int code = inflate(z, Z_NO_FLUSH);
    advance(step, step->in_bytes - z->avail_in, room - z->avail_out);
    step->may_end = code == Z_STREAM_END;
    if (step->may_end)
        code = inflateReset(z);
    return code == Z_OK || code == Z_BUF_ERROR ? NULL : z->msg ? z->msg : zError(code);
}

static void gzip_close(void *state) {
    inflateEnd(state);
    free(state);
}
#endif

static const char *gzip_decode(void *state, codec_step *step) {
    /* Tape archivers pad the last member with zeros. */
    while (step->may_end && step->in_bytes && !*step->in)
        advance(step, 1, 0);
    return step->may_end && !step->in_bytes ? NULL : inflate_step(state, step);
}

static size_t gzip_compress(const char *data, size_t bytes, char *out, size_t room) {
    z_stream z = {.next_in = (const Bytef *)data,
                  .avail_in = (uInt)bytes,
                  .next_out = (Bytef *)out,
                  .avail_out = (uInt)room};
    if (room > UINT_MAX ||
        deflateInit2(&z, 3, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    size_t made = deflate(&z, Z_FINISH) == Z_STREAM_END ? z.total_out : 0;
    deflateEnd(&z);
    return made;
}
#define GZIP_CODE \
    .open = gzip_open, .decode = gzip_decode, .close = gzip_close, .compress = gzip_compress
#else
#define GZIP_CODE .advice = "this build lacks zlib; install zlib1g-dev and run make again"
#endif

#ifdef FIRN_WITH_ZSTD
#include <zstd.h>

static void *zstd_open(const codec *self) {
    (void)self;
    ZSTD_DCtx *z = ZSTD_createDCtx();
    /* Large downloads are often made with `zstd --long`, whose window may exceed the default
     * limit. */
    if (z)
        ZSTD_DCtx_setParameter(z, ZSTD_d_windowLogMax, 31);
    return z;
}

static const char *zstd_decode(void *state, codec_step *step) {
    ZSTD_inBuffer in = {step->in, step->in_bytes, 0};
    ZSTD_outBuffer out = {step->out, step->out_bytes, 0};
    size_t code = ZSTD_decompressStream(state, &out, &in);
    if (ZSTD_isError(code))
        return ZSTD_getErrorName(code);
    if (in.pos || out.pos)
        step->may_end = code == 0;
    advance(step, in.pos, out.pos);
    return NULL;
}

static void zstd_close(void *state) {
    ZSTD_freeDCtx(state);
}

static size_t zstd_compress(const char *data, size_t bytes, char *out, size_t room) {
    ZSTD_CCtx *z = ZSTD_createCCtx();
    if (!z)
        return 0;
    ZSTD_CCtx_setParameter(z, ZSTD_c_checksumFlag, 1);
    size_t made = ZSTD_compress2(z, out, room, data, bytes);
    ZSTD_freeCCtx(z);
    return ZSTD_isError(made) ? 0 : made;
}
#define ZSTD_CODE \
    .open = zstd_open, .decode = zstd_decode, .close = zstd_close, .compress = zstd_compress
#else
#define ZSTD_CODE .advice = "this build lacks libzstd; install libzstd-dev and run make again"
#endif

static void *wide_open(const codec *self) {
    iconv_t converter = iconv_open("UTF-8", self->name);
    return (intptr_t)converter == -1 ? NULL : converter;
}

static const char *wide_decode(void *state, codec_step *step) {
    step->may_end = true;
    bool invalid = iconv(state, (char **)&step->in, &step->in_bytes, &step->out,
                         &step->out_bytes) == (size_t)-1 &&
                   errno == EILSEQ;
    return invalid ? "an invalid character" : NULL;
}

static void wide_close(void *state) {
    iconv_close(state);
}

#define WIDE_CODE .open = wide_open, .decode = wide_decode, .close = wide_close
#define MAGIC(bytes) .magic = (bytes), .magic_bytes = sizeof(bytes) - 1

enum { UTF16_LITTLE, UTF16_BIG };

/* Where two signatures begin alike, the later one wins. */
static const codec codecs[] = {
    [UTF16_LITTLE] = {"UTF-16LE", MAGIC("\xff\xfe"), WIDE_CODE},
    [UTF16_BIG] = {"UTF-16BE", MAGIC("\xfe\xff"), WIDE_CODE},
    {"UTF-32LE", MAGIC("\xff\xfe\0\0"), WIDE_CODE},
    {"UTF-32BE", MAGIC("\0\0\xfe\xff"), WIDE_CODE},
    {"gzip", ".gz", MAGIC("\x1f\x8b"), GZIP_CODE},
    {"zstd", ".zst", MAGIC("\x28\xb5\x2f\xfd"), ZSTD_CODE},
    {"zstd", MAGIC("\x50\x2a\x4d\x18"), ZSTD_CODE}, /* pzstd begins with a skippable frame */
    {"bzip2", ".bz2", MAGIC("BZh"), .packing = PACKING_BZIP2},
    {"xz", ".xz", MAGIC("\xfd\x37zXZ"), .packing = PACKING_XZ},
    {"zip", ".zip", MAGIC("PK\x03\x04"), .packing = PACKING_ZIP},
    {"tar", MAGIC("ustar"), .magic_position = 257, .packing = PACKING_TAR},
};

/* Recognises UTF-16 without a byte-order mark: if it begins with ASCII, every other byte is
 * zero. */
static bool is_unmarked_utf16(const char *first, size_t bytes, size_t zero_parity) {
    for (size_t i = 0; i < LESSER(bytes, 8); i++)
        if ((first[i] == 0) != (i % 2 == zero_parity))
            return false;
    return bytes >= 6;
}

const codec *codec_recognise(const char *first, size_t bytes) {
    for (size_t i = COUNT_OF(codecs); i-- > 0;) {
        const codec *c = &codecs[i];
        if (bytes >= c->magic_position + c->magic_bytes &&
            !memcmp(first + c->magic_position, c->magic, c->magic_bytes))
            return c;
    }
    return is_unmarked_utf16(first, bytes, 1)   ? &codecs[UTF16_LITTLE]
           : is_unmarked_utf16(first, bytes, 0) ? &codecs[UTF16_BIG]
                                                : NULL;
}

const codec *codec_strip_suffix(const char *path, char name[PATH_NAME_BYTES]) {
    size_t length = strlen(path), kept = LESSER(length, PATH_NAME_BYTES - 1);
    memcpy(name, path + length - kept, kept + 1);
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (codecs[i].suffix && text_ends_with(name, codecs[i].suffix)) {
            name[kept - strlen(codecs[i].suffix)] = '\0';
            return &codecs[i];
        }
    }
    return NULL;
}

bool codec_has_inner_suffix(const char *path, const char *suffixes) {
    char name[PATH_NAME_BYTES];
    codec_strip_suffix(path, name);
    const char *dot = strrchr(name, '.');
    return dot && text_is_listed(dot + 1, strlen(dot + 1), suffixes);
}
