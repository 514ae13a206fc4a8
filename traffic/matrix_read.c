/* A traffic matrix gives the bytes that each row's rank sends to each column's: as Matrix Market,
 * as a square table, or as rows of source, target and bytes. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "comm/collective.h"
#include "graph/formats/format.h"
#include "io/codec.h"
#include "io/whole_text.h"
#include "traffic/pattern_file.h"

#define BYTES_FAULT "%s is not a whole number of bytes from 0 to 2^53"

static bool is_byte_count(double bytes) {
    return bytes >= 0 && bytes <= 0x1p53 && bytes == floor(bytes);
}

/* What a rank sends to itself crosses no network. */
static void add_entry(context *ctx, traffic_matrix *p, uint64_t source, uint64_t target,
                      double bytes) {
    if (source != target && bytes > 0 &&
        context_grow(ctx, &p->flows, (size_t)(p->count + 1) * sizeof(flow)))
        p->flows[p->count++] = (flow){(int32_t)source, (int32_t)target, 1, (int64_t)bytes};
}

static void add_chunk(context *ctx, const read_request *file, const edge_chunk *chunk,
                      traffic_matrix *p) {
    for (size_t i = 0; i < chunk->count && !ctx->failure.status; i++) {
        uint64_t from = chunk_end(chunk->ends, 2 * i, chunk->wide),
                 to = chunk_end(chunk->ends, 2 * i + 1, chunk->wide);
        double bytes = chunk->weights ? chunk->weights[i] : 1;
        if (!is_byte_count(bytes)) {
            context_fail(ctx, STATUS_BAD_INPUT, "%s: " BYTES_FAULT, file->path,
                         text_real(bytes).text);
            return;
        }
        add_entry(ctx, p, from, to, bytes);
        if (file->one_triangle)
            add_entry(ctx, p, to, from, bytes);
    }
}

static void read_matrix_market(context *ctx, const char *path, traffic_matrix *p) {
    read_request file = {path, &matrix_market_format};
    edge_set entries = {0};
    if (!edges_open(ctx, &entries) && !format_read(ctx, &file, &entries) &&
        !edges_seal(ctx, &entries)) {
        if (entries.vertices < 1 || entries.vertices > MAX_PATTERN_RANKS)
            context_fail(ctx, STATUS_BAD_INPUT,
                         "%s has %s rows, and a traffic matrix has 1 to 1,048,576", path,
                         text_count(entries.vertices).text);
        p->ranks = (int)LESSER(entries.vertices, MAX_PATTERN_RANKS);
        for (int i = 0; i < entries.chunk_count; i++)
            add_chunk(ctx, &file, entries.chunks[i], p);
    }
    edges_free(&entries);
    p->spread = true;
    traffic_matrix_gather(ctx, p);
}

enum { SOURCE, TARGET, BYTES, LIST_COLUMNS };

typedef struct table {
    context *ctx;
    text_block *block;
    traffic_matrix *p;
    char separator;
    int columns, cells; /* the most that a row fills; and how many it has, empty ones included */
    int labels;         /* 1 if each row begins with its name */
    int named[LIST_COLUMNS]; /* where a heading puts each column of a list, or -1 */
    field *fields;
} table;

static bool read_bytes(const table *t, field f, double *bytes) {
    *bytes = 0;
    if (f.length &&
        !field_to_weight(t->block, f, t->separator == ';' ? DECIMAL_COMMA : DECIMAL_POINT, bytes))
        return block_fault(t->block, "'%.*s' is not a number of bytes", FIELD_TEXT(f));
    return is_byte_count(*bytes) || block_fault(t->block, BYTES_FAULT, text_real(*bytes).text);
}

static bool read_triple(const table *t, int count) {
    int64_t ends[2] = {0};
    double bytes = 0;
    const field *f = t->fields;
    if (count <= GREATER(t->named[SOURCE], GREATER(t->named[TARGET], t->named[BYTES])))
        return block_fault(t->block, "expected a source, a target and the bytes");
    if (!field_to_count(t->block, f[t->named[SOURCE]], "source", &ends[0]) ||
        !field_to_count(t->block, f[t->named[TARGET]], "target", &ends[1]) ||
        !read_bytes(t, f[t->named[BYTES]], &bytes))
        return false;
    if (GREATER(ends[0], ends[1]) >= MAX_PATTERN_RANKS)
        return block_fault(t->block, "a rank passes the limit of 1,048,575");
    t->p->ranks = (int)GREATER(t->p->ranks, GREATER(ends[0], ends[1]) + 1);
    add_entry(t->ctx, t->p, (uint64_t)ends[0], (uint64_t)ends[1], bytes);
    return true;
}

/* A spreadsheet may leave the cells of zeros empty, but never leaves out their separators. */
static int cells_of(row line) {
    int cells = 1;
    for (const char *at = line.at; line.separator != SEPARATOR_BLANK && at < line.end; at++)
        cells += *at == line.separator;
    return cells;
}

static bool read_square_row(const table *t, row line, int count, int source) {
    if (count > t->columns || GREATER(count, cells_of(line)) < t->columns)
        return block_fault(t->block,
                           "the table has %d rows, so each needs %d entries; or give rows of "
                           "source, target and bytes",
                           t->p->ranks, t->p->ranks);
    for (int column = t->labels; column < count; column++) {
        double bytes = 0;
        if (!read_bytes(t, t->fields[column], &bytes))
            return false;
        add_entry(t->ctx, t->p, (uint64_t)source, (uint64_t)(column - t->labels), bytes);
    }
    return true;
}

static void note_column_names(row line, table *t) {
    static const char *const beginnings[LIST_COLUMNS][6] = {
        {"source", "src", "from", "sender"},
        {"target", "dst", "dest", "to", "receiver"},
        {"byte", "total", "size", "volume", "weight", "traffic"}};
    field f;
    for (int column = 0; row_next(&line, &f); column++) {
        int role = -1;
        for (int i = 0; i < LIST_COLUMNS * 6; i++) {
            const char *word = beginnings[i / 6][i % 6];
            role = word && text_equals(f.text, LESSER(f.length, strlen(word)), word) ? i / 6 : role;
        }
        if (role >= 0 && t->named[role] < 0)
            t->named[role] = column;
    }
}

static bool is_heading(row line) {
    field first[2];
    int count = row_split(line, first, 2);
    field last = first[count > 1];
    return count && last.length && !field_is_numeric(last);
}

/* Leaves the block at the first row of numbers, and returns how many rows there are from it on. */
static int64_t survey(table *t) {
    row line;
    text_block before = *t->block;
    for (; next_data_row(t->block, SEPARATOR_BLANK, &line); before = *t->block) {
        t->separator = line.separator = row_guess_separator(line);
        if (!is_heading(line))
            break;
        memset(t->named, 0xff, sizeof t->named);
        note_column_names(line, t);
    }
    *t->block = before;
    int64_t rows = 0;
    for (field unused; next_data_row(&before, t->separator, &line); rows++) {
        int count = row_split(line, &unused, 1);
        t->columns = GREATER(t->columns, count);
        t->cells = cells_of(line);
        t->labels |= rows && count && unused.length && !field_is_numeric(unused);
    }
    return rows;
}

/* pandas and spreadsheets head the columns with 0, 1, 2... after a corner, and number the rows. */
static bool skip_numbered_heading(table *t, int64_t rows) {
    text_block after = *t->block;
    row line;
    field f;
    if (rows != t->columns || !next_data_row(&after, t->separator, &line) || !row_next(&line, &f) ||
        field_is_numeric(f))
        return false;
    for (int column = 0; column < rows - 1; column++)
        if (!row_next(&line, &f) || !text_equals(f.text, f.length, text_real(column).text))
            return false;
    *t->block = after;
    return true;
}

/* Without a heading, three columns are a list unless the table is square. */
static bool is_list(table *t, int64_t rows, const char *path) {
    if (t->named[SOURCE] >= 0 && t->named[TARGET] >= 0) {
        for (int column = 2; t->named[BYTES] < 0; column--)
            t->named[BYTES] =
                column == t->named[SOURCE] || column == t->named[TARGET] ? -1 : column;
        return true;
    }
    bool list = t->columns == 3 && !t->labels && rows != 3 && rows != t->cells;
    if (t->columns == 3 && !t->labels)
        context_warn(
            t->ctx, "%s is read as %s", path,
            list ? "a list of source, target and bytes; a heading with those words confirms it"
                 : "a square table; head it with source,target,bytes if it is a list");
    memcpy(t->named, (int[]){SOURCE, TARGET, BYTES}, sizeof t->named);
    return list;
}

static bool parse_table(table *t, const char *path) {
    memset(t->named, 0xff, sizeof t->named);
    int64_t rows = survey(t);
    rows -= skip_numbered_heading(t, rows);
    bool triples = is_list(t, rows, path);
    if (!rows || (rows > MAX_PATTERN_RANKS && !triples))
        return block_fault(t->block, "a traffic matrix has from 1 to 1,048,576 ranks");
    t->labels |= t->columns == rows + 1;
    t->p->ranks = triples ? 0 : (int)rows;
    t->columns = triples ? t->columns : (int)rows + t->labels;
    t->fields = NEW(t->ctx, field, t->columns);
    row line;
    for (int source = 0; !t->ctx->failure.status && next_data_row(t->block, t->separator, &line);
         source += !triples) {
        int count = row_split(line, t->fields, t->columns);
        if (!(triples ? read_triple(t, count) : read_square_row(t, line, count, source)))
            return false;
    }
    return true;
}

int traffic_table_read(context *ctx, const char *path, traffic_matrix *p) {
    *p = (traffic_matrix){FROM_MATRIX};
    char name[PATH_NAME_BYTES];
    codec_strip_suffix(path, name);
    if (text_ends_with(name, ".mtx") || text_ends_with(name, ".mm")) {
        read_matrix_market(ctx, path, p);
    } else if (ctx->rank == 0) {
        whole_text text;
        table t = {ctx, &text.rest, p};
        if (whole_text_open(ctx, path, &text))
            parse_table(&t, path);
        alloc_free(t.fields);
        whole_text_close(&text);
    }
    return pattern_finish_reading(ctx, path, p);
}
