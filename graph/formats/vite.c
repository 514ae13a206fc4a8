/* Vite's binary CSR, as NEVE reads it: n, m, n + 1 offsets, then m records of target and weight.
 * Every number has 8 bytes, or every number 4; the file does not say which. */
#include <math.h>
#include <string.h>

#include "base/radix.h"
#include "base/text.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "graph/formats/format.h"

enum { PIECE_BYTES = 1 << 20 };

typedef struct vite_header {
    int64_t vertices, arcs, word; /* word: the bytes of a number; 0 if this is no Vite header */
} vite_header;

typedef struct vite_reader {
    context *ctx;
    open_input *input;
    edge_set *edges;
    vite_header header;
    int64_t first, owned;
    uint64_t *offsets; /* owned + 1 */
    int64_t *ends;     /* where each rank's records end */
} vite_reader;

static int64_t integer_at(const char *data, int64_t index, int64_t word) {
    uint64_t bits = record_key(data + index * word, (size_t)word);
    return word == 4 ? (int32_t)bits : (int64_t)bits;
}

static double real_at(const char *data, int64_t index, int64_t word) {
    float narrow = 0;
    double wide = 0;
    memcpy(word == 4 ? (void *)&narrow : (void *)&wide, data + index * word,
           word == 4 ? sizeof narrow : sizeof wide);
    return word == 4 ? narrow : wide;
}

static double file_bytes(vite_header header) {
    return (double)header.word * (3 + (double)header.vertices + 2 * (double)header.arcs);
}

static vite_header header_of_width(const char *first, size_t bytes, int64_t word) {
    if ((int64_t)bytes < 3 * word)
        return (vite_header){0};
    vite_header header = {integer_at(first, 0, word), integer_at(first, 1, word), word};
    return header.vertices > 0 && header.arcs >= 0 && !integer_at(first, 2, word)
               ? header
               : (vite_header){0};
}

/* The file's size tells 4-byte numbers from 8-byte ones. If it is unknown, the width is the one at
 * which the first offset reads as 0. */
static vite_header read_header(const char *first, size_t bytes, int64_t size) {
    vite_header narrow = header_of_width(first, bytes, 4), wide = header_of_width(first, bytes, 8);
    return !narrow.word || (wide.word && file_bytes(wide) == (double)size) ? wide : narrow;
}

bool vite_fits_size(const char *first, size_t bytes, int64_t size) {
    vite_header header = read_header(first, bytes, size);
    return header.word && (size < 0 ? header.word == 8 && header.vertices <= INT32_MAX
                                    : file_bytes(header) == (double)size);
}

static void inspect(vite_reader *r) {
    /* Looking well ahead finds a damaged stream before its header is believed. */
    stream *in = r->input->stream;
    char *first = NULL;
    size_t bytes = stream_peek(in, r->input->bytes < 0 ? 4 * PIECE_BYTES : 24, &first);
    r->input->bytes = in->ended ? in->produced : in->size;
    r->header = read_header(first, bytes, r->input->bytes);
    if (!r->header.word)
        context_fail(r->ctx, STATUS_BAD_INPUT, "%s is neither text nor a whole Vite binary graph%s",
                     r->input->name, bytes < 24 ? ": it ends early, within the header" : "");
    else
        stream_skip_peeked(r->input->stream, 3 * (size_t)r->header.word);
}

static int refuse_size(vite_reader *r, bool too_short) {
    return context_fail(r->ctx, STATUS_BAD_INPUT,
                        "%s %s: a %d-bit Vite graph of %s vertices and %s arcs has %.0f bytes",
                        r->input->name, too_short ? "ends early" : "goes on too long",
                        8 * (int)r->header.word, text_count(r->header.vertices).text,
                        text_count(r->header.arcs).text, file_bytes(r->header));
}

/* Reads this rank's next bytes: from the file at `position`, or as rank 0 deals them out. */
static void fetch(vite_reader *r, char *piece, size_t bytes, int64_t position) {
    if (r->input->descriptor >= 0)
        read_at(r->ctx, r->input->path, r->input->descriptor, piece, bytes, position);
    else if (r->ctx->rank)
        collective_receive(r->ctx, piece, bytes, 0);
    else if (stream_read(r->input->stream, piece, bytes) < bytes)
        refuse_size(r, true);
}

/* Rank 0 passes on the other ranks' items of a stream. After a failure it still sends, since they
 * are waiting. */
static void deal(vite_reader *r, char *piece, const int64_t *ends, int64_t item_bytes) {
    for (int rank = 1; r->input->descriptor < 0 && r->ctx->rank == 0 && rank < r->ctx->ranks;
         rank++) {
        for (int64_t left = (ends[rank] - ends[rank - 1]) * item_bytes; left > 0;
             left -= PIECE_BYTES) {
            size_t bytes = (size_t)LESSER(left, PIECE_BYTES);
            fetch(r, piece, bytes, 0);
            collective_send(r->ctx, piece, bytes, rank);
        }
    }
}

static int read_offsets(vite_reader *r, char *piece) {
    context *ctx = r->ctx;
    int64_t word = r->header.word, per_piece = PIECE_BYTES / word;
    for (int64_t done = 0; done < r->owned; done += per_piece) {
        int64_t count = LESSER(per_piece, r->owned - done);
        fetch(r, piece, (size_t)(count * word), (3 + r->first + done) * word);
        for (int64_t i = 0; i < count && !ctx->failure.status; i++)
            r->offsets[done + i + 1] = (uint64_t)integer_at(piece, i, word);
    }
    for (int rank = 0; rank < ctx->ranks; rank++)
        r->ends[rank] = share_start(r->header.vertices, rank + 1, ctx->ranks);
    deal(r, piece, r->ends, word);

    collective_all_gather(ctx, &r->offsets[r->owned], sizeof *r->ends, r->ends);
    for (int rank = 1; rank < ctx->ranks; rank++)
        r->ends[rank] = GREATER(r->ends[rank], r->ends[rank - 1]);
    r->offsets[0] = ctx->rank ? (uint64_t)r->ends[ctx->rank - 1] : 0;
    for (int64_t v = 0; v < r->owned && !ctx->failure.status; v++) {
        uint64_t end = r->offsets[v + 1], arcs = (uint64_t)r->header.arcs;
        if (end < r->offsets[v] || end > arcs ||
            (r->first + v + 1 == r->header.vertices && end != arcs))
            context_fail(
                ctx, STATUS_BAD_INPUT,
                "%s: the offsets must rise from 0 to %llu, but vertex %lld's go from %lld to %lld",
                r->input->name, (unsigned long long)arcs, (long long)r->first + v,
                (long long)r->offsets[v], (long long)end);
    }
    return collective_agree(ctx);
}

static void read_records(vite_reader *r, int lane, int lanes, char *piece) {
    int64_t word = r->header.word, per_piece = PIECE_BYTES / (2 * word);
    int64_t base = (int64_t)r->offsets[0], arcs = (int64_t)r->offsets[r->owned] - base;
    int64_t arc = base + share_start(arcs, lane, lanes),
            end = base + share_start(arcs, lane + 1, lanes);
    int64_t v = (int64_t)radix_lower_bound(r->offsets + 1, (size_t)r->owned, (uint64_t)arc + 1);
    for (int64_t count = 0; arc < end; arc += count) {
        count = LESSER(per_piece, end - arc);
        fetch(r, piece, (size_t)(2 * word * count), (3 + r->header.vertices + 2 * arc) * word);
        for (int64_t i = 0; i < count && !r->ctx->failure.status; i++) {
            while ((int64_t)r->offsets[v + 1] <= arc + i)
                v++;
            int64_t target = integer_at(piece, 2 * i, word);
            double weight = r->input->layout.ignore_weights ? 1 : real_at(piece, 2 * i + 1, word);
            if (target < 0 || target >= r->header.vertices)
                context_fail(r->ctx, STATUS_BAD_INPUT,
                             "%s, record %lld: vertex %lld is outside 0..%lld", r->input->name,
                             (long long)arc + i, (long long)target,
                             (long long)r->header.vertices - 1);
            else if (!isfinite(weight))
                context_fail(
                    r->ctx, STATUS_BAD_INPUT,
                    "%s, record %lld: the weight is not a finite number; use --ignore-weights",
                    r->input->name, (long long)arc + i);
            else
                edges_add(&r->edges->writers[lane], (uint64_t)(r->first + v), (uint64_t)target,
                          weight);
        }
    }
}

static void read_body(vite_reader *r) {
    context *ctx = r->ctx;
    int lanes = r->input->descriptor >= 0 ? r->edges->lanes : 1;
    r->first = share_start(r->header.vertices, ctx->rank, ctx->ranks);
    r->owned = share_start(r->header.vertices, ctx->rank + 1, ctx->ranks) - r->first;
    r->offsets = NEW(ctx, uint64_t, r->owned + 1);
    r->ends = NEW(ctx, int64_t, ctx->ranks);
    char *pieces = context_allocate(ctx, (size_t)lanes,
                                    (size_t)LESSER((double)PIECE_BYTES, file_bytes(r->header)));
    if (!collective_agree(ctx) && !read_offsets(r, pieces)) {
        size_t stride = (size_t)LESSER((double)PIECE_BYTES, file_bytes(r->header));
        PARALLEL_LANES
        for (int lane = 0; lane < lanes; lane++)
            read_records(r, lane, lanes, pieces + (size_t)lane * stride);
        deal(r, pieces, r->ends, 2 * r->header.word);
        /* Reading to the end also makes a codec check its checksum. */
        if (r->input->descriptor < 0 && ctx->rank == 0 && stream_read(r->input->stream, pieces, 1))
            refuse_size(r, false);
    }
    alloc_free(pieces);
    alloc_free(r->offsets);
    alloc_free(r->ends);
}

static int read_binary(context *ctx, open_input *input, edge_set *edges) {
    vite_reader r = {.ctx = ctx, .input = input, .edges = edges};
    if (ctx->rank == 0)
        inspect(&r);
    if (collective_agree(ctx))
        return ctx->failure.status;
    collective_broadcast(ctx, &r.header, sizeof r.header, 0);
    collective_broadcast(ctx, &input->bytes, sizeof input->bytes, 0);
    if (input->bytes >= 0 && file_bytes(r.header) != (double)input->bytes)
        return refuse_size(&r, (double)input->bytes < file_bytes(r.header));
    edges->vertices = r.header.vertices;
    if (!edges_require_room(ctx, r.header.vertices, (double)r.header.arcs, false, input->name))
        read_body(&r);
    return collective_agree(ctx);
}

const graph_format vite_format = {.name = "vite", .suffixes = {".bin"}, .read_binary = read_binary};
