/* Shares a text file's lines among ranks and threads. A line belongs to the block in which it
 * begins. A plain file is one batch, of which each rank reads its own byte range. Anything that
 * must be decoded is read by rank 0, which deals it out to the ranks a batch at a time. */
#include <string.h>

#include "base/text.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "graph/formats/format.h"
#include "graph/room.h"
#include "io/quotes.h"

enum {
    BLOCK_BYTES = 1 << 18, /* stays in cache between the read and the parse */
    DEALT_BLOCKS_PER_LANE = 8,
    LINE_END_SEARCH_BYTES = 256,
    WEIGHED_FROM_BYTES = 8 << 20,
    LEAST_EDGE_BYTES = 16 /* the least memory that an edge takes while the graph is built */
};

/* This rank parses the lines that begin in `first`..`end`. To find where lines begin and end, it
 * may read anywhere in `floor`..`limit`. */
typedef struct text_share {
    const char *memory; /* NULL to read from the file */
    int64_t floor, first, end, limit;
} text_share;

enum { LINES, RECORDS, ENTRIES, POINTS, COMMAS, OPEN_QUOTES, TALLIES };

typedef struct text_reader {
    context *ctx;
    const graph_format *format;
    open_input *input;
    edge_set *edges;
    size_t max_line_bytes;
    int64_t totals[TALLIES]; /* of the batches so far */
    char **lane_buffers;

    text_share share;
    int64_t blocks;
    int64_t (*tallies)[TALLIES];
    int64_t *first_records;
    atomic_int_fast64_t next_block, faulty_block;
    char fault[FAULT_BYTES];
} text_reader;

static bool copy_in(text_reader *r, char **buffer, size_t at, int64_t position, size_t bytes) {
    if (!context_grow(r->ctx, buffer, at + bytes + 1 + BLOCK_PADDING))
        return false;
    if (!r->share.memory)
        return read_at(r->ctx, r->input->path, r->input->descriptor, *buffer + at, bytes, position);
    memcpy(*buffer + at, r->share.memory + position, bytes);
    return true;
}

/* Loads the lines that begin in a block. If the last is too long, it is left out and noted. */
static bool load_block(text_reader *r, int64_t index, char **buffer, text_block *block,
                       bool *too_long) {
    const text_share *share = &r->share;
    int64_t first = share->first + index * BLOCK_BYTES;
    int64_t base = first - (first > share->floor);
    size_t own = (size_t)(LESSER(first + BLOCK_BYTES, share->end) - base),
           left = (size_t)(share->limit - base);
    size_t held = LESSER(own + LINE_END_SEARCH_BYTES, left);
    if (!copy_in(r, buffer, 0, base, held))
        return false;
    size_t start = base < first ? next_line_start(*buffer, 0, LESSER(own + 1, held)) : 0,
           end = start;
    if (start < own) {
        size_t last = own - 1;
        while ((end = next_line_start(*buffer, last, held)) >= held && held < left &&
               held - own <= r->max_line_bytes) {
            size_t more = LESSER(held, left - held);
            if (!copy_in(r, buffer, held, base + (int64_t)held, more))
                return false;
            last = held - 1;
            held += more;
        }
        size_t last_start = GREATER(start, whole_lines_bytes(*buffer, own));
        *too_long = end - last_start > r->max_line_bytes + 2;
        end = *too_long ? last_start : end_last_line(*buffer, end);
        (*buffer)[end] = '\0';
    }
    block->at = *buffer + start;
    block->end = *buffer + end;
    return true;
}

static void parse_block(text_reader *r, int64_t index, text_block *block, bool too_long) {
    block->first_record = r->first_records[index];
    block->decimal = r->input->layout.asked_decimal;
    bool parsed = r->format->parse(block, &r->input->layout);
    if (parsed && too_long) {
        block->lines++;
        parsed = block_fault(block, "the line is longer than the limit of %s",
                             text_bytes((double)r->max_line_bytes).text);
    }
    r->tallies[index][LINES] = block->lines;
    r->tallies[index][RECORDS] = block->records;
    r->tallies[index][ENTRIES] = block->entries;
    r->tallies[index][POINTS] = block->has_points;
    r->tallies[index][COMMAS] = block->has_commas;
    r->tallies[index][OPEN_QUOTES] = block->has_open_quote;
    if (!parsed) {
        ONE_AT_A_TIME
        if (index < r->faulty_block) {
            r->faulty_block = index;
            memcpy(r->fault, block->fault, sizeof r->fault);
        }
    }
}

/* Blocks before a faulty one are always finished, so the first fault and its line are exact. */
static void visit_blocks(text_reader *r, bool count_only) {
    r->next_block = 0;
    PARALLEL_LANES
    for (int lane = 0; lane < r->edges->lanes; lane++) {
        edge_writer *writer = &r->edges->writers[lane];
        for (int64_t index = 0; (index = r->next_block++) < r->faulty_block && !writer->failed;) {
            text_block block = {.edges = writer};
            bool too_long = false;
            if (!load_block(r, index, &r->lane_buffers[lane], &block, &too_long))
                break;
            if (count_only)
                r->first_records[index + 1] = r->format->count_records(block, &r->input->layout);
            else
                parse_block(r, index, &block, too_long);
        }
    }
}

static void number_records(text_reader *r) {
    visit_blocks(r, true);
    int64_t below = 0;
    for (int64_t index = 1; index <= r->blocks; index++)
        below += r->first_records[index];
    collective_sum_below(r->ctx, &below, 1);
    r->first_records[0] = r->totals[RECORDS] + below;
    for (int64_t index = 0; index < r->blocks; index++)
        r->first_records[index + 1] += r->first_records[index];
}

static void add_up(text_reader *r) {
    int64_t mine[TALLIES] = {0};
    for (int64_t index = 0; index < r->blocks && index <= r->faulty_block; index++)
        for (int kind = 0; kind < TALLIES; kind++)
            mine[kind] += r->tallies[index][kind];
    int64_t lines_below = mine[LINES];
    collective_sum_below(r->ctx, &lines_below, 1);
    if (r->faulty_block < r->blocks)
        context_fail(r->ctx, STATUS_BAD_INPUT, "%s, line %lld: %s", r->input->name,
                     (long long)r->totals[LINES] + lines_below + mine[LINES], r->fault);
    collective_reduce(r->ctx, mine, TALLIES, MPI_INT64_T, MPI_SUM);
    for (int kind = 0; kind < TALLIES; kind++)
        r->totals[kind] += mine[kind];
}

static int read_batch(text_reader *r, text_share share) {
    r->share = share;
    r->faulty_block = r->blocks = (share.end - share.first + BLOCK_BYTES - 1) / BLOCK_BYTES;
    r->tallies = context_allocate(r->ctx, (size_t)r->blocks, sizeof *r->tallies);
    r->first_records = NEW(r->ctx, int64_t, r->blocks + 1);
    if (!collective_agree(r->ctx)) {
        if (r->input->layout.positional)
            number_records(r);
        visit_blocks(r, false);
        add_up(r);
    }
    alloc_free(r->tallies);
    alloc_free(r->first_records);
    return collective_agree(r->ctx);
}

/* The next whole lines of the stream. A line past the limit is handed on, to be refused. */
static size_t peek_lines(text_reader *r, char **data) {
    for (size_t wanted = (size_t)r->edges->lanes * DEALT_BLOCKS_PER_LANE * BLOCK_BYTES;;
         wanted *= 2) {
        size_t got = stream_peek(r->input->stream, wanted, data);
        size_t whole = got < wanted ? got : whole_lines_bytes(*data, got);
        if (r->ctx->failure.status)
            return 0;
        if (whole && r->input->layout.rows_are_joined)
            return quotes_join_rows(*data, whole, got == wanted);
        if (whole || got < wanted || got > r->max_line_bytes + 2)
            return whole ? whole : got;
    }
}

/* Rank 0 sends each rank its next lines. A receiver first says whether it could allocate room,
 * since otherwise the send would never complete. */
static size_t deal_piece(text_reader *r, char **piece) {
    context *ctx = r->ctx;
    size_t mine = 0;
    bool has_room = false;
    if (ctx->rank) {
        collective_receive(ctx, &mine, sizeof mine, 0);
        has_room = context_grow(ctx, piece, mine);
        collective_send(ctx, &has_room, sizeof has_room, 0);
        collective_receive(ctx, *piece, has_room ? mine : 0, 0);
        return has_room ? mine : 0;
    }
    for (int rank = 0; rank < ctx->ranks; rank++) {
        char *data = NULL;
        size_t bytes = peek_lines(r, &data);
        if (rank) {
            collective_send(ctx, &bytes, sizeof bytes, rank);
            collective_receive(ctx, &has_room, sizeof has_room, rank);
            collective_send(ctx, data, has_room ? bytes : 0, rank);
        } else if (context_grow(ctx, piece, bytes)) {
            memcpy(*piece, data, mine = bytes);
        }
        stream_skip_peeked(r->input->stream, bytes);
    }
    return mine;
}

/* Each time the bytes read have doubled, extrapolates the edges still to come, and refuses the file
 * if they cannot fit in memory. That is only an estimate, so it is halved. */
static int weigh_the_rest(text_reader *r, int64_t *weighed) {
    const stream *in = r->input->stream;
    double sizes[2] = {in ? (double)stream_position(in) : 0, in ? stream_expected_bytes(in) : 0};
    collective_broadcast(r->ctx, sizes, sizeof sizes, 0);
    if (sizes[0] < 2 * (double)*weighed || sizes[1] <= sizes[0])
        return STATUS_OK;
    *weighed = (int64_t)sizes[0];
    double edges =
        (double)GREATER(r->totals[RECORDS], r->totals[ENTRIES]) * (sizes[1] / sizes[0] - 1);
    char what[MESSAGE_BYTES];
    snprintf(what, sizeof what, "%s expands to about %s, and its graph", r->input->name,
             text_bytes(sizes[1]).text);
    return room_require(r->ctx, LEAST_EDGE_BYTES * edges / 2 / r->ctx->ranks, what);
}

static void read_dealt(text_reader *r) {
    char *piece = NULL;
    int64_t weighed = WEIGHED_FROM_BYTES / 2;
    r->input->layout.rows_are_joined = r->format->table;
    double shown = MPI_Wtime();
    for (bool more = true; more;) {
        int64_t bytes = (int64_t)deal_piece(r, &piece);
        more = !read_batch(r, (text_share){piece, 0, 0, bytes, bytes}) &&
               !collective_any(r->ctx, bytes == 0) && !weigh_the_rest(r, &weighed);
        if (MPI_Wtime() - shown > 2) {
            context_inform(r->ctx, "%s: %s lines so far", r->input->name,
                           text_count(r->totals[LINES]).text);
            shown = MPI_Wtime();
        }
    }
    alloc_free(piece);
}

/* A quoted field spans lines. Only a reader that starts at the top can tell which lines are inside
 * quotes, so start again with rank 0 dealing the file out. */
static void start_again_in_order(text_reader *r) {
    context_recover(r->ctx);
    edges_free(r->edges);
    memset(r->totals, 0, sizeof r->totals);
    r->totals[LINES] = r->input->layout.header_lines;
    if (!edges_open(r->ctx, r->edges))
        read_dealt(r);
}

static void read_plain(text_reader *r) {
    context *ctx = r->ctx;
    int64_t body = r->input->layout.body_position, bytes = r->input->bytes - body;
    read_batch(r,
               (text_share){NULL, body, body + share_start(bytes, ctx->rank, ctx->ranks),
                            body + share_start(bytes, ctx->rank + 1, ctx->ranks), r->input->bytes});
    if (r->totals[OPEN_QUOTES] && ctx->failure.status == STATUS_BAD_INPUT)
        start_again_in_order(r);
}

bool compare_records(text_block *totals, const text_layout *layout) {
    if (layout->records < 0 || totals->records == layout->records)
        return true;
    return block_fault(totals, "%s: its header promises %s entries, and it holds %s",
                       totals->records < layout->records ? "the file ends early"
                                                         : "the file goes on too long",
                       text_count(layout->records).text, text_count(totals->records).text);
}

int text_read_body(context *ctx, const graph_format *format, open_input *input, edge_set *edges) {
    const text_layout *layout = &input->layout;
    edges->vertices = layout->vertices;
    edges->declared_edges = format->declares_merged_edges ? layout->entries / 2 : 0;
    /* A header's edge count is believed only as far as the file has room for it. */
    double promised = (double)GREATER(layout->records, layout->entries);
    promised = LESSER(GREATER(promised, 0), (double)GREATER(input->bytes, 0) / 4);
    if (layout->vertices >= 0 &&
        edges_require_room(ctx, layout->vertices, promised, false, input->name))
        return ctx->failure.status;

    text_reader r = {.ctx = ctx,
                     .format = format,
                     .input = input,
                     .edges = edges,
                     .max_line_bytes =
                         format->max_line_bytes ? format->max_line_bytes : MAX_LINE_BYTES,
                     .totals = {[LINES] = layout->header_lines},
                     .lane_buffers = NEW(ctx, char *, edges->lanes)};
    if (input->descriptor >= 0)
        read_plain(&r);
    else
        read_dealt(&r);
    for (int lane = 0; r.lane_buffers && lane < ctx->resources.threads; lane++)
        alloc_free(r.lane_buffers[lane]);
    alloc_free(r.lane_buffers);

    text_block totals = {
        .lines = r.totals[LINES], .records = r.totals[RECORDS], .entries = r.totals[ENTRIES]};
    if (r.totals[POINTS] && r.totals[COMMAS])
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s has weights with a decimal comma and numbers with a point; write them one "
                     "way, or if the points mark thousands, give --decimal comma",
                     input->name);
    if (!ctx->failure.status &&
        !(format->check_totals ? format->check_totals : compare_records)(&totals, layout))
        context_fail(ctx, STATUS_BAD_INPUT, "%s, line %lld: %s", input->name,
                     (long long)totals.lines, totals.fault);
    return ctx->failure.status;
}
