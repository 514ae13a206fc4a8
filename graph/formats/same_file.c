/* One file on a shared file system has the same inode and times everywhere, and then nothing is
 * read. Copies are compared in full, since they may differ anywhere. */
#include "graph/formats/same_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "io/stream.h"

enum { PIECE_WORDS = 1 << 15, PIECE_BYTES = PIECE_WORDS * sizeof(uint64_t) };

typedef struct copy {
    const char *path;
    int descriptor;
    int64_t bytes, identity;
} copy;

/* Hashes the inode and times. The device number is left out, since each host of a shared file
 * system picks its own. */
static int64_t identity_of(const struct stat *s) {
    const int64_t marks[] = {(int64_t)s->st_ino, s->st_mtim.tv_sec, s->st_mtim.tv_nsec,
                             s->st_ctim.tv_sec, s->st_ctim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        hash = random_at(hash, (uint64_t)marks[i]);
    return (int64_t)(hash >> 1);
}

/* Each word is hashed with its position and the hashes are added, so the total does not depend on
 * how the file is shared out. */
static uint64_t hash_pieces(context *ctx, const copy *c, int64_t first, int64_t end) {
    uint64_t sum = 0, *words = NEW(ctx, uint64_t, PIECE_WORDS);
    for (int64_t piece = first; words && piece < end; piece++) {
        size_t bytes = (size_t)LESSER(c->bytes - piece * PIECE_BYTES, (int64_t)PIECE_BYTES);
        size_t count = (bytes + sizeof *words - 1) / sizeof *words;
        words[count - 1] = 0;
        if (!read_at(ctx, c->path, c->descriptor, words, bytes, piece * PIECE_BYTES))
            break;
        for (size_t i = 0; i < count; i++)
            sum += random_at(words[i], (uint64_t)piece * PIECE_WORDS + i);
    }
    alloc_free(words);
    return sum;
}

/* The ranks that see one copy share the reading of it, and so do their threads. */
static uint64_t hash_own_part(context *ctx, const copy *c, const int64_t *identities) {
    int64_t before = 0, after = 0;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        before += rank < ctx->rank && identities[rank] == c->identity;
        after += rank > ctx->rank && identities[rank] == c->identity;
    }
    int64_t sharers = before + 1 + after, pieces = (c->bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    int64_t first = share_start(pieces, before, sharers),
            count = share_start(pieces, before + 1, sharers) - first;
    int lanes = GREATER(ctx->resources.threads, 1);
    _Atomic uint64_t sum = 0;
    PARALLEL_LANES
    for (int lane = 0; lane < lanes; lane++)
        sum += hash_pieces(ctx, c, first + share_start(count, lane, lanes),
                           first + share_start(count, lane + 1, lanes));
    return sum;
}

static bool differs_from_first(context *ctx, const copy *c) {
    int64_t *identities = NEW(ctx, int64_t, ctx->ranks);
    uint64_t *sums = NEW(ctx, uint64_t, ctx->ranks), own = 0, first = 0;
    if (!collective_agree(ctx)) {
        collective_all_gather(ctx, &c->identity, sizeof c->identity, identities);
        uint64_t part = hash_own_part(ctx, c, identities);
        collective_all_gather(ctx, &part, sizeof part, sums);
    }
    for (int rank = 0, end = collective_agree(ctx) ? 0 : ctx->ranks; rank < end; rank++) {
        own += identities[rank] == c->identity ? sums[rank] : 0;
        first += identities[rank] == identities[0] ? sums[rank] : 0;
    }
    alloc_free(identities);
    alloc_free(sums);
    return own != first;
}

int same_file_open(context *ctx, const char *path, int64_t bytes) {
    copy c = {path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), bytes};
    struct stat status;
    bool found = c.descriptor >= 0 && !fstat(c.descriptor, &status);
    bool differs = found && (!S_ISREG(status.st_mode) || status.st_size != bytes);
    bool usable = !collective_any(ctx, !found || differs);
    c.identity = found ? identity_of(&status) : 0;
    if (usable && collective_first_difference(ctx, &c.identity, 1) >= 0)
        differs = differs_from_first(ctx, &c);
    else if (usable)
        return c.descriptor;

    char why[MESSAGE_BYTES];
    snprintf(why, sizeof why, "rank %d on %s has a different %.600s from rank 0's, which is used",
             ctx->topology.launch_rank[ctx->rank], ctx->topology.host, path);
    if (collective_complain(ctx, differs, why))
        context_warn(ctx, "%s", why);
    else if (usable && !ctx->failure.status)
        return c.descriptor;
    if (c.descriptor >= 0)
        close(c.descriptor);
    return -1;
}
