/* Only the format that the signature showed is enabled, so libarchive never falls back on running
 * an external program. */
#include "io/unpacker.h"

#include <stdio.h>

#ifndef FIRN_WITH_ARCHIVE

unpacker *unpacker_open(context *ctx, const char *path, stream *from, const codec *kind) {
    (void)from;
    context_fail(ctx, STATUS_BAD_INPUT,
                 "%s holds %s data: this build lacks libarchive; install libarchive-dev and run "
                 "make again",
                 path, kind->name);
    return NULL;
}

void unpacker_close(unpacker *u) {
    (void)u;
}

void unpacker_move(unpacker *u, context *ctx) {
    (void)u, (void)ctx;
}

bool unpacker_next(unpacker *u, char name[MEMBER_NAME_BYTES], int64_t *size) {
    (void)u, (void)name, (void)size;
    return false;
}

size_t unpacker_read(unpacker *u, char *into, size_t bytes) {
    (void)u, (void)into, (void)bytes;
    return 0;
}

int64_t unpacker_taken(const unpacker *u) {
    (void)u;
    return 0;
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

enum { INPUT_BYTES = 1 << 18 };

struct unpacker {
    context *ctx;
    const char *path;
    stream *from;
    const codec *kind;
    struct archive *archive;
    locale_t utf8; /* libarchive gives names in the locale's encoding */
    int64_t given;
    bool starved, failed;
};

static la_ssize_t give_input(struct archive *archive, void *self, const void **buffer) {
    (void)archive;
    unpacker *u = self;
    char *data = NULL;
    size_t bytes = stream_peek(u->from, INPUT_BYTES, &data);
    stream_skip_peeked(u->from, bytes);
    *buffer = data;
    u->given += (int64_t)bytes;
    u->starved = !bytes;
    return (la_ssize_t)bytes;
}

static bool refuse(unpacker *u, bool ends_early) {
    const char *cause = archive_error_string(u->archive);
    if (ends_early)
        context_fail(u->ctx, STATUS_BAD_INPUT,
                     "%s: the file ends early or is damaged, in the middle of its %s data", u->path,
                     u->kind->name);
    else
        context_fail(u->ctx, STATUS_BAD_INPUT, "%s: damaged or unreadable %s data (%s)", u->path,
                     u->kind->name, cause ? cause : "no cause given");
    u->failed = true;
    return false;
}

static int enable(struct archive *archive, packing kind) {
    static int (*const supports[])(struct archive *) = {
        [PACKING_BZIP2] = archive_read_support_filter_bzip2,
        [PACKING_XZ] = archive_read_support_filter_xz,
        [PACKING_TAR] = archive_read_support_format_tar,
        [PACKING_ZIP] = archive_read_support_format_zip_streamable};
    if (kind < PACKING_TAR) {
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
    return supports[kind](archive);
}

unpacker *unpacker_open(context *ctx, const char *path, stream *from, const codec *kind) {
    unpacker *u = NEW(ctx, unpacker, 1);
    if (!u)
        return NULL;
    *u = (unpacker){
        ctx, path, from, kind, archive_read_new(), newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};
    if (!u->archive)
        context_fail(ctx, STATUS_NO_MEMORY, "out of memory for reading %s", path);
    else if (enable(u->archive, kind->packing) ||
             archive_read_open(u->archive, u, NULL, give_input, NULL))
        refuse(u, u->starved);
    else
        return u;
    unpacker_close(u);
    return NULL;
}

void unpacker_close(unpacker *u) {
    if (!u)
        return;
    archive_read_free(u->archive);
    if (u->utf8)
        freelocale(u->utf8);
    alloc_free(u);
}

void unpacker_move(unpacker *u, context *ctx) {
    u->ctx = ctx;
}

/* Catches two truncations that libarchive accepts: a tar cut between two members, and a compressed
 * file cut just after the start of a further stream. Reading to the end also makes the layers below
 * verify their checksums. */
static void check_end(unpacker *u) {
    int64_t taken = unpacker_taken(u);
    for (const void *rest = NULL; give_input(u->archive, u, &rest);)
        continue;
    if (u->kind->packing == PACKING_TAR ? taken == archive_read_header_position(u->archive)
                                        : u->kind->packing != PACKING_ZIP && taken < u->given)
        refuse(u, true);
}

bool unpacker_next(unpacker *u, char name[MEMBER_NAME_BYTES], int64_t *size) {
    struct archive_entry *entry = NULL;
    locale_t before = uselocale(u->utf8);
    int code = ARCHIVE_FATAL;
    while (!u->failed && !u->ctx->failure.status &&
           ((code = archive_read_next_header(u->archive, &entry)) == ARCHIVE_OK ||
            code == ARCHIVE_WARN) &&
           (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)))
        code = ARCHIVE_FATAL;
    bool found = code == ARCHIVE_OK || code == ARCHIVE_WARN;
    if (found) {
        const char *spelled = archive_entry_pathname(entry);
        snprintf(name, MEMBER_NAME_BYTES, "%s", spelled ? spelled : "?");
        *size = archive_entry_size_is_set(entry) ? archive_entry_size(entry) : -1;
    }
    uselocale(before);
    if (code == ARCHIVE_EOF)
        check_end(u);
    return found || (code != ARCHIVE_EOF && refuse(u, u->starved));
}

size_t unpacker_read(unpacker *u, char *into, size_t bytes) {
    la_ssize_t got = u->failed ? 0 : archive_read_data(u->archive, into, bytes);
    if (got < 0)
        refuse(u, u->starved);
    return got < 0 ? 0 : (size_t)got;
}

int64_t unpacker_taken(const unpacker *u) {
    return archive_filter_bytes(u->archive, -1);
}

#endif
