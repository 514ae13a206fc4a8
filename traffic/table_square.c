/* A square table of traffic. Ranks are taken from the row and column labels where possible, since a
 * pivot table leaves out ranks that send or receive nothing. Otherwise they are taken from the
 * positions. */
#include <string.h>

#include "base/text.h"
#include "traffic/table_entries.h"

/* The rows or the columns, without any totals after them. */
typedef struct side {
    int count;
    field *labels; /* NULL if there are none */
    int64_t *ranks;
} side;

typedef struct square {
    const entry_sink *to;
    const table *t;
    side rows, columns;
    int skipped; /* 1 if each row begins with its label */
    int width;   /* the most fields that a row may have */
    double unit;
    field *fields;
} square;

/* The one number in a label such as "3", "r3" or "rank 3", or -1. */
static int64_t number_in(field label) {
    int64_t number = field_whole_number(label);
    const char *end = label.text + label.length;
    int found = 0;
    if (number >= 0)
        return number;
    for (size_t word = 0; (word = text_next_word(&label.text, end)); label.text += word) {
        int64_t here = field_whole_number((field){label.text, word});
        number = here >= 0 ? here : number;
        found += here >= 0;
    }
    return found == 1 ? number : -1;
}

static void drop_total(side *s) {
    s->count -=
        s->labels && s->count > 1 && heading_is_one_of(s->labels[s->count - 1], TOTAL_WORDS);
}

static bool measure(square *q) {
    const table *t = q->t;
    text_block rest = *q->to->block;
    bool named_rows = false;
    for (row line; next_data_row(&rest, t->separator, &line); q->rows.count++) {
        field first;
        q->width = GREATER(q->width, row_split(line, &first, 1));
        named_rows |= first.length && !field_is_numeric(first);
        if (q->rows.count == MAX_PATTERN_RANKS || q->width > MAX_PATTERN_RANKS)
            return block_fault(q->to->block, "a traffic matrix has from 1 to 1,048,576 ranks");
    }
    q->width = GREATER(q->width, t->name_count);
    bool has_total = t->name_count && t->name_count <= MAX_TABLE_COLUMNS &&
                     heading_is_one_of(t->names[t->name_count - 1], TOTAL_WORDS);
    q->skipped =
        named_rows || t->index_columns || t->numbered ||
        (q->width - has_total == q->rows.count + 1 && sample_trend(&t->sample, 0) >= TREND_RISING);
    q->columns.count = t->heading.at ? q->width - q->skipped : q->rows.count;
    q->width = q->columns.count + q->skipped;
    return true;
}

static bool collect_labels(square *q) {
    context *ctx = q->to->ctx;
    const table *t = q->t;
    q->fields = NEW(ctx, field, q->width + 1);
    q->rows.labels = q->skipped ? NEW(ctx, field, q->rows.count) : NULL;
    q->columns.labels = t->heading.at ? NEW(ctx, field, q->width + 1) : NULL;
    q->rows.ranks = NEW(ctx, int64_t, q->rows.count);
    q->columns.ranks = NEW(ctx, int64_t, q->columns.count);
    if (ctx->failure.status)
        return false;
    text_block rest = *q->to->block;
    row line;
    for (int i = 0; q->rows.labels && next_data_row(&rest, t->separator, &line); i++)
        row_split(line, &q->rows.labels[i], 1);
    if (q->columns.labels) {
        int count = row_split(t->heading, q->fields, q->width),
            corner = q->skipped && count == t->name_count;
        memcpy(q->columns.labels, q->fields + corner, (size_t)q->columns.count * sizeof(field));
    }
    drop_total(&q->rows);
    drop_total(&q->columns);
    return true;
}

/* Reads a rank from each label. Returns the largest, or -1 if a label has no number. */
static int64_t number_labels(side *s, int64_t *least) {
    int64_t most = 0;
    for (int i = 0; s->labels && i < s->count && most >= 0; i++) {
        s->ranks[i] = number_in(s->labels[i]);
        most = s->ranks[i] < 0 ? -1 : GREATER(most, s->ranks[i]);
        *least = LESSER(*least, s->ranks[i]);
    }
    return most;
}

static void settle_ranks(side *s, bool by_label, int64_t base) {
    for (int i = 0; i < s->count; i++)
        s->ranks[i] = by_label && s->labels ? s->ranks[i] - base : i;
}

static bool is_same(field a, field b) {
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

/* If ranks are taken from positions, the rows and the columns must have their labels in the same
 * order. */
static bool check_order(const square *q) {
    const field *rows = q->rows.labels, *columns = q->columns.labels;
    int i = 0;
    while (rows && columns && i < q->rows.count && is_same(rows[i], columns[i]))
        i++;
    for (int other = 0; rows && columns && i < q->rows.count && other < q->columns.count; other++)
        if (is_same(rows[i], columns[other]))
            return table_fault(
                q->to->block, q->t,
                "'%.*s' is row %d and column %d; sort the rows and the columns alike",
                FIELD_TEXT(rows[i]), i + 1, other + 1);
    return true;
}

static bool labels_differ_or_say_rank(const square *q) {
    /* R numbers the rows from 1, whatever the columns are called. */
    return (field_is_numeric(*q->rows.labels) == field_is_numeric(*q->columns.labels) &&
            memcmp(q->rows.ranks, q->columns.ranks, (size_t)q->rows.count * sizeof(int64_t)) !=
                0) ||
           text_has_word(q->rows.labels->text, q->rows.labels->length, "rank");
}

static bool find_ranks(square *q) {
    int count = q->rows.count;
    int64_t least = INT64_MAX, of_rows = number_labels(&q->rows, &least),
            of_columns = number_labels(&q->columns, &least), most = GREATER(of_rows, of_columns);
    bool is_square = count == q->columns.count, numbered = LESSER(of_rows, of_columns) >= 0;
    bool from_one = is_square && least == 1 && most == count;
    bool name_ranks = q->rows.labels && q->columns.labels &&
                      (q->t->numbered || !is_square || labels_differ_or_say_rank(q));
    bool by_label = numbered && most < MAX_PATTERN_RANKS &&
                    (name_ranks || from_one || (is_square && most == count - 1));
    for (int i = 0; q->t->numbered && of_rows < 0 && q->rows.labels && i < count; i++)
        if (field_is_numeric(q->rows.labels[count - 1 - i]))
            return table_fault(q->to->block, q->t,
                               "some rows are labelled with a rank, and some are not");
    if (!by_label && !is_square)
        return table_fault(q->to->block, q->t,
                           "the table has %d rows and %d columns; make it square, or for a list, "
                           "name its source, target and bytes with --columns",
                           count, q->columns.count);
    if (by_label && from_one && q->t->numbered)
        context_warn(q->to->ctx, "the table's labels begin at 1, which is taken for rank 0");
    settle_ranks(&q->rows, by_label, from_one);
    settle_ranks(&q->columns, by_label, from_one);
    q->to->p->ranks = by_label ? (int)(most + 1 - from_one) : count;
    return by_label || check_order(q);
}

/* A spreadsheet may leave the cells of zeros empty, but never leaves out their separators. */
static bool read_rows(const square *q) {
    const entry_sink *to = q->to;
    double all = 0, last_row = 0;
    int64_t bytes = 0;
    row line;
    for (int i = 0; i < q->rows.count && !to->ctx->failure.status &&
                    next_data_row(to->block, q->t->separator, &line);
         i++) {
        if (row_split(line, q->fields, q->width) > q->width || row_count_cells(line) < q->width)
            return block_fault(to->block,
                               "the table has %d rows, so each needs %d entries; or for a list, "
                               "name its source, target and bytes with --columns",
                               q->rows.count, q->columns.count);
        last_row = 0;
        for (int column = 0; column < q->columns.count; column++) {
            if (!entry_read_bytes(to, q->fields[q->skipped + column], q->unit, &bytes))
                return false;
            entry_add(to, q->rows.ranks[i], q->columns.ranks[column], bytes > 0, bytes);
            last_row += (double)bytes;
        }
        all += last_row;
    }
    if (q->rows.count > 2 && bytes && all == 4 * (double)bytes && last_row == 2 * (double)bytes)
        return block_fault(to->block,
                           "the last row and column look like totals; label them 'total'");
    return true;
}

/* The top left cell may give a unit. It may also show that the rows are the receivers, which is
 * refused. */
static bool read_corner(square *q) {
    field corner = q->skipped ? q->t->names[0] : (field){"", 0};
    if (heading_is_one_of(corner, "dst dest destination target to receiver dstrank destrank"))
        return table_fault(
            q->to->block, q->t,
            "the rows are headed '%.*s', and in a square table they are the senders; transpose it",
            FIELD_TEXT(corner));
    return entry_read_unit(q->to->block, corner, &q->unit);
}

bool square_read(const entry_sink *to, const table *t) {
    square q = {to, t};
    bool done =
        measure(&q) && read_corner(&q) && collect_labels(&q) && find_ranks(&q) && read_rows(&q);
    void *blocks[] = {q.fields, q.rows.labels, q.rows.ranks, q.columns.labels, q.columns.ranks};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        alloc_free(blocks[i]);
    return done;
}
