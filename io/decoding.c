/* Our own codecs are handed bytes from the layer below; libarchive pulls its input itself. */
#include "io/decoding.h"

#include "io/unpacker.h"

enum { SIGNATURE_BYTES = 512, INPUT_BYTES = 1 << 16 };

static size_t decode(stream *s, char *into, size_t bytes) {
    codec_step step = {.out = into, .out_bytes = bytes, .may_end = s->may_end};
    while (step.out_bytes == bytes && !s->ctx->failure.status) {
        char *input = NULL;
        size_t offered = step.in_bytes = stream_peek(s->below, INPUT_BYTES, &input);
        step.in = input;
        const char *damage = s->codec->decode(s->state, &step);
        stream_skip_peeked(s->below, offered - step.in_bytes);
        if (damage)
            context_fail(s->ctx, STATUS_BAD_INPUT, "%s: damaged %s data (%s)", s->path,
                         s->codec->name, damage);
        if (step.in_bytes == offered && step.out_bytes == bytes) {
            if (offered || !step.may_end)
                context_fail(s->ctx, STATUS_BAD_INPUT,
                             "%s: the file ends early, in the middle of its %s data", s->path,
                             s->codec->name);
            break;
        }
    }
    s->may_end = step.may_end;
    s->taken = stream_position(s->below);
    return bytes - step.out_bytes;
}

/* libarchive treats a compressed file as an archive of one member. Asking for the next member is
 * what checks the end of the file. */
static size_t unpack(stream *s, char *into, size_t bytes) {
    size_t got = unpacker_read(s->state, into, bytes);
    if (!got)
        unpacker_next(s->state, (char[MEMBER_NAME_BYTES]){0}, &(int64_t){0});
    s->taken = unpacker_taken(s->state);
    return got;
}

static void release_codec(stream *s) {
    s->codec->close(s->state);
}

static void release_unpacker(stream *s) {
    unpacker_close(s->state);
}

static void start_decoding(stream *s) {
    const codec *kind = s->codec;
    if (kind->packing) {
        s->state = unpacker_open(s->ctx, s->path, s->below, kind);
        s->ended =
            !s->state || !unpacker_next(s->state, (char[MEMBER_NAME_BYTES]){0}, &(int64_t){0});
    } else if (!kind->open) {
        context_fail(s->ctx, STATUS_BAD_INPUT, "%s holds %s data: %s", s->path, kind->name,
                     kind->advice);
    } else if (!(s->state = kind->open(kind))) {
        context_fail(s->ctx, STATUS_BAD_INPUT, "%s: cannot start to decode %s data", s->path,
                     kind->name);
    }
    s->ended |= !s->state;
    s->produce = kind->packing ? unpack : decode;
    s->release = !s->state ? NULL : kind->packing ? release_unpacker : release_codec;
}

static int depth_of(const stream *s) {
    int depth = 0;
    for (; s; s = s->below)
        depth++;
    return depth;
}

stream *decode_all(context *ctx, stream *s, raw_test *is_raw, const codec **archive) {
    *archive = NULL;
    while (!ctx->failure.status) {
        char *first = NULL;
        size_t bytes = stream_peek(s, SIGNATURE_BYTES, &first);
        const codec *found = is_raw && is_raw(first, bytes, stream_plain_bytes(s))
                                 ? NULL
                                 : codec_recognise(first, bytes);
        if (found && depth_of(s) >= MAX_LAYERS)
            context_fail(ctx, STATUS_BAD_INPUT, "%s is packed more than the limit of %d times over",
                         s->path, MAX_LAYERS - 1);
        else if (found && found->packing >= PACKING_TAR)
            *archive = found;
        stream *above =
            found && !*archive && !ctx->failure.status ? stream_add_layer(ctx, s, found) : NULL;
        if (!above)
            break;
        start_decoding(s = above);
    }
    return s;
}
