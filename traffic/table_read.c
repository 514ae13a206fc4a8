/* A traffic table gives the bytes that each rank sends to each other: as Matrix Market, as Open
 * MPI's monitoring, as a square table, or as a list of source, target and bytes. */
#include <string.h>

#include "base/text.h"
#include "comm/collective.h"
#include "graph/formats/foreign.h"
#include "graph/formats/header.h"
#include "graph/formats/read.h"
#include "io/columns.h"
#include "io/opening.h"
#include "io/quotes.h"
#include "io/whole_text.h"
#include "traffic/pattern_file.h"
#include "traffic/table_entries.h"

static void add_chunk(context *ctx, const read_request *file, const edge_chunk *chunk,
                      traffic_matrix *p) {
    const entry_sink sink = {ctx, .p = p};
    for (size_t i = 0; i < chunk->count && !ctx->failure.status; i++) {
        uint64_t from = chunk_end(chunk->ends, 2 * i, chunk->wide),
                 to = chunk_end(chunk->ends, 2 * i + 1, chunk->wide);
        double bytes = chunk->weights ? chunk->weights[i] : 1;
        if (!is_byte_count(bytes)) {
            context_fail(ctx, STATUS_BAD_INPUT, "%s: " BYTES_FAULT, file->path,
                         text_real(bytes).text);
            return;
        }
        entry_add(&sink, (int64_t)from, (int64_t)to, bytes > 0, (int64_t)bytes);
        if (file->both_ways)
            entry_add(&sink, (int64_t)to, (int64_t)from, bytes > 0, (int64_t)bytes);
    }
}

static void read_matrix_market(context *ctx, read_request *file, traffic_matrix *p) {
    file->format = &matrix_market_format;
    edge_set entries = {0};
    if (!edges_open(ctx, &entries) && !graph_file_read(ctx, file, &entries) &&
        !edges_seal(ctx, &entries)) {
        if (entries.vertices < 1 || entries.vertices > MAX_PATTERN_RANKS)
            context_fail(ctx, STATUS_BAD_INPUT,
                         "%s has %s rows, and a traffic matrix has 1 to 1,048,576", file->path,
                         text_count(entries.vertices).text);
        p->ranks = (int)LESSER(entries.vertices, MAX_PATTERN_RANKS);
        for (int i = 0; i < entries.chunk_count; i++)
            add_chunk(ctx, file, entries.chunks[i], p);
    }
    edges_free(&entries);
    p->spread = true;
    traffic_matrix_gather(ctx, p);
}

#define RANK_WORDS "rank id pe proc process task no"
#define SUM_WORDS "total sum n num sent send payload data msg message of in"
#define NO_SUM_WORDS \
    "recv received avg average mean max min per each rate bw bandwidth time pct percent"

enum { SOURCE, TARGET, BYTES, MESSAGES, SIZE };

static const table_kind traffic_table = {
    "traffic",
    "a row of traffic",
    "a rank",
    "a square table of bytes, or a list of source, target and bytes",
    "source=A,target=B,bytes=C",
    .keys = 2,
    .may_be_square = true,
    .roles = {[SOURCE] = {"source", "source src from sender", "rank origin send", RANK_WORDS,
                          "source src from sender origin", NO_ID_WORDS " bytes"},
              [TARGET] = {"target", "target dst dest destination to receiver",
                          "peer neighbor neighbour partner recv", RANK_WORDS,
                          "target dst dest destination to receiver", NO_ID_WORDS " bytes"},
              [BYTES] = {"bytes", "bytes byte octets kib mib gib",
                         "volume size total sum traffic weight payload value",
                         SUM_WORDS " b kib mib gib tib " DOUBTFUL_UNITS,
                         "bytes byte kib mib gib kb mb gb", NO_SUM_WORDS},
              [MESSAGES] = {"messages", "messages msgs", "count counts calls sends",
                            SUM_WORDS " number", .unless = NO_SUM_WORDS},
              [SIZE] = {"size"}}};

static bool has_word(const table *t, int column, const char *words) {
    return text_has_word(t->names[column].text, t->names[column].length, words);
}

/* In a list of three columns the bytes are what is left, unless its heading has more to say than
 * one word that we do not know. */
static bool may_be_bytes(const table *t, int column) {
    field name = t->names[column];
    const char *at = name.text, *end = at + name.length;
    size_t first = text_next_word(&at, end);
    at += first;
    return !text_next_word(&at, end) && !has_word(t, column, NO_SUM_WORDS " latency " TIME_WORDS);
}

static bool settle_amounts(text_block *head, table *t) {
    int *bytes = &t->columns[BYTES], left = t->index_columns;
    bool asked = table_asked_for(t, BYTES).text;
    if (t->columns[SIZE] >= 0) {
        *bytes = -1;
        return !asked ||
               columns_ask(head, t,
                           "bytes= is a pair's total and size= is each message's, so give one");
    }
    while (column_is_taken(t, left))
        left++;
    if (*bytes < 0 && t->width - t->index_columns == 3 && left < t->width && may_be_bytes(t, left))
        *bytes = left;
    if (*bytes < 0)
        return columns_ask(head, t,
                           "no heading names a row's total bytes (for those of each message, write "
                           "size= in place of bytes=)");
    if (has_word(t, *bytes, "avg average mean per each"))
        return table_fault(
            head, t,
            "'%.*s' is not a row's total; name it as the 'size' of each message in --columns",
            FIELD_TEXT(t->names[*bytes]));
    if (!asked && t->columns[MESSAGES] >= 0 && has_word(t, *bytes, "size msg message") &&
        !has_word(t, *bytes, "total sum"))
        return table_fault(
            head, t,
            "'%.*s' may be each message's or all together; say which with --columns, "
            "naming it as the 'size' of each or as the 'bytes' of all",
            FIELD_TEXT(t->names[*bytes]));
    return true;
}

static bool find_unit(text_block *head, const table *t, int column, double *unit) {
    field below[MAX_TABLE_COLUMNS];
    double second = 1;
    row_split(t->units, below, MAX_TABLE_COLUMNS);
    head->lines = t->line;
    if (!entry_read_unit(head, t->names[column], unit) ||
        !entry_read_unit(head, below[column], &second))
        return false;
    head->lines--;
    *unit = GREATER(*unit, second);
    return true;
}

/* Bytes are whole, so where nothing else says, a mark before three digits groups thousands. */
static decimal_mark decimal_of(text_block rows, const table *t, int column, decimal_mark asked) {
    decimal_mark mark = asked ? asked : fields_guess_decimal(rows, t->separator, column);
    return mark ? mark : t->separator == ';' ? DECIMAL_COMMA : DECIMAL_POINT;
}

static bool read_list_row(const entry_sink *to, const table *t, row line, int amounts,
                          double unit) {
    field f[MAX_TABLE_COLUMNS];
    const int *at = t->columns;
    int64_t source = 0, target = 0, bytes = 0, messages = -1;
    int count = row_split(line, f, MAX_TABLE_COLUMNS);
    if (t->heading.at && !field_is_numeric(f[at[SOURCE]]) && row_hash(line) == row_hash(t->heading))
        return true;
    if (count <= GREATER(at[SOURCE], GREATER(at[TARGET], amounts)))
        return block_fault(to->block, "expected a source, a target and the bytes");
    /* A unit may follow the number. */
    double own_unit = 1;
    field after = amounts + 1 < LESSER(count, MAX_TABLE_COLUMNS) ? f[amounts + 1] : (field){"", 0};
    if (text_is_listed(after.text, after.length, "kib mib gib tib " DOUBTFUL_UNITS) &&
        !entry_read_unit(to->block, after, &own_unit))
        return false;
    unit = GREATER(unit, own_unit);
    if (!entry_read_rank(to, f[at[SOURCE]], "source", &source) ||
        !entry_read_rank(to, f[at[TARGET]], "target", &target) ||
        !entry_read_bytes(to, f[amounts], unit, &bytes) ||
        (at[MESSAGES] >= 0 &&
         !field_to_count(to->block, f[at[MESSAGES]], "message count", &messages)))
        return false;
    if (at[SIZE] >= 0 && messages >= 0 && __builtin_mul_overflow(bytes, messages, &bytes))
        return block_fault(to->block, "the row passes the limit of 2^61 bytes");
    entry_add(to, source, target, GREATER(messages, bytes > 0), bytes);
    return true;
}

static bool read_list(entry_sink *to, table *t, decimal_mark asked) {
    double unit = 1;
    if (!columns_settle_ends(to->block, t) || !settle_amounts(to->block, t))
        return false;
    int amounts = GREATER(t->columns[BYTES], t->columns[SIZE]);
    if (!find_unit(to->block, t, amounts, &unit))
        return false;
    to->decimal = decimal_of(*to->block, t, amounts, asked);
    for (row line; !to->ctx->failure.status && next_data_row(to->block, t->separator, &line);)
        if (!read_list_row(to, t, line, amounts, unit))
            return false;
    return true;
}

static bool first_row_counts_columns(const table *t) {
    const int64_t *cells = t->sample.cells[0];
    for (int column = 0; column < LESSER(t->width, SAMPLE_COLUMNS); column++)
        if (cells[column] != cells[0] + column || cells[0] > 1)
            return false;
    return true;
}

/* Three columns without a heading are a list, unless there are three rows that fit a square better.
 */
static bool tell_list_from_square(const entry_sink *to, const table *t, int64_t rows,
                                  bool *is_list) {
    const table_sample *s = &t->sample;
    bool empty_diagonal = !s->cells[0][0] && !s->cells[1][1] && !s->cells[2][2];
    bool could_be_ranks = GREATER(sample_largest(s, 0, 0), sample_largest(s, 1, 0)) < 64;
    if (rows == 4 && first_row_counts_columns(t))
        return table_fault(to->block, t,
                           "the line may head a square table, or begin a list; pass over it with "
                           "--skip-rows %lld, or put 'source,target,bytes' above it",
                           (long long)t->line);
    if (rows == 3 && !empty_diagonal && could_be_ranks)
        return table_fault(to->block, t,
                           "three rows of three may be a list or a square table; put "
                           "'source,target,bytes' or 'to0,to1,to2' above them");
    *is_list = rows != 3;
    return true;
}

static bool is_list_heading(const table *t) {
    return t->asked || table_has_keys(t) ||
           (t->matches[BYTES] > MATCH_VAGUE && t->width > 2 && !t->numbered);
}

static bool parse_table(entry_sink *to, read_request *file) {
    table t = {&traffic_table, file->columns};
    if (!table_survey(to->block, &t))
        return false;
    if (t.count_line) {
        to->block->lines = t.count_line;
        return block_fault(
            to->block, "the line looks like the count of ranks; pass over it with --skip-rows %lld",
            (long long)t.count_line);
    }
    text_block rest = *to->block;
    row first;
    next_data_row(&rest, t.separator, &first);
    int64_t rows = 1 + count_data_rows(rest, &(text_layout){.separator = t.separator});
    bool is_list = is_list_heading(&t),
         has_three = t.width - t.index_columns == 3 && field_is_numeric(t.first[0]);
    if (!is_list && has_three &&
        (t.heading.at ? rows != 3 : rows != row_count_cells(first) || rows == 3) &&
        !(t.numbered && !t.index_columns)) {
        is_list = t.heading.at;
        if (!is_list && !tell_list_from_square(to, &t, rows, &is_list))
            return false;
        context_warn(
            to->ctx, "%s is read as %s", file->path,
            is_list ? "a list of source, target and bytes; a heading with those words confirms it"
                    : "a square table; head it with source,target,bytes if it is a list");
    }
    if (is_list || t.index_columns > 1) {
        bool done = read_list(to, &t, file->decimal);
        file->found.columns = columns_describe(&t);
        return done;
    }
    if (!t.heading.at && rows == t.width + 1 && first_row_counts_columns(&t)) {
        *to->block = rest;
        sample_take(rest, t.separator, &t.sample);
    }
    to->decimal = decimal_of(*to->block, &t, -1, file->decimal);
    return square_read(to, &t);
}

bool traffic_is_monitoring(const char *first, size_t bytes) {
    const char opening[] = MONITORING_OPENING;
    return bytes >= strlen(opening) && !memcmp(first, opening, strlen(opening));
}

static void read_text(context *ctx, read_request *file, traffic_matrix *p) {
    whole_text text;
    entry_sink to = {ctx, &text.rest, p, DECIMAL_POINT};
    if (whole_text_read(ctx, file->path, file->opened, &text)) {
        size_t bytes = quotes_join_rows(text.bytes, (size_t)(text.rest.end - text.bytes), false);
        skip_rows(&text.rest, file->skip_rows);
        if (traffic_is_monitoring(text.bytes, bytes))
            monitoring_read(&to, file->path);
        else
            parse_table(&to, file);
    }
    file->opened = NULL;
    whole_text_close(&text);
}

int traffic_table_read(context *ctx, read_request *file, traffic_matrix *p) {
    *p = (traffic_matrix){FROM_MATRIX};
    bool is_matrix_market = false;
    if (ctx->rank == 0 && !file->opened)
        file->opened = stream_open(ctx, file->path, file->member, (content_rules){0});
    if (file->opened) {
        memcpy(file->found.member, file->opened->member, MEMBER_NAME_BYTES);
        is_matrix_market = header_glance(file->opened).format == &matrix_market_format;
    }
    if (collective_agree(ctx))
        return ctx->failure.status;
    if (collective_any(ctx, is_matrix_market))
        read_matrix_market(ctx, file, p);
    else if (!columns_check_option(ctx, &traffic_table, file->columns) && ctx->rank == 0)
        read_text(ctx, file, p);
    return pattern_finish_reading(ctx, file->path, p);
}
