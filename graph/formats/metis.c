/* METIS and Chaco: "N M [FMT [NCON]]", then a line for each vertex, blank if it has no edges. */
#include "base/random.h"
#include "base/text.h"
#include "graph/formats/digits.h"
#include "graph/formats/format.h"
#include "io/fields.h"

enum { HEADER_FIELDS = 4, MAX_TITLE_LINES = 20, MAX_CONSTRAINTS = 1 << 20 };

static bool read_format_code(text_block *head, const field *fields, int count,
                             text_layout *layout) {
    int64_t code = 0, constraints = 0;
    if ((count > 2 && !field_to_count(head, fields[2], "METIS fmt", &code)) ||
        (count > 3 && !field_to_count(head, fields[3], "METIS ncon", &constraints)))
        return false;
    if (code > 111 || code % 10 > 1 || code / 10 % 10 > 1)
        return block_fault(head,
                           "METIS's fmt is up to three digits, each 0 or 1, not %lld; for an edge "
                           "list, use --input-format edges",
                           (long long)code);
    if (constraints > MAX_CONSTRAINTS)
        return block_fault(head, "METIS's ncon is above the limit of %d", MAX_CONSTRAINTS);
    layout->edge_weights = code % 10;
    layout->leading_numbers = (int)(code / 100 + code / 10 % 10 * GREATER(constraints, 1));
    return true;
}

static bool read_header(text_block *head, text_layout *layout, const char *columns) {
    (void)columns;
    row line;
    field fields[HEADER_FIELDS];
    int count = 0;
    for (int titles = 0; !count || !field_is_numeric(fields[0]); titles++) {
        if (titles > MAX_TITLE_LINES || !next_data_row(head, SEPARATOR_BLANK, &line))
            return block_fault(head, "found no METIS header, 'VERTICES EDGES [FMT [NCON]]'");
        layout->separator = line.separator = row_guess_separator(line);
        count = row_split(line, fields, HEADER_FIELDS);
    }
    if (count < 2 || count > HEADER_FIELDS)
        return block_fault(head, "expected a METIS header, 'VERTICES EDGES [FMT [NCON]]'");
    int64_t edges = 0;
    if (!field_to_count(head, fields[0], "vertex count", &layout->vertices) ||
        !field_to_count(head, fields[1], "edge count", &edges))
        return false;
    layout->entries = 2 * LESSER(edges, INT64_MAX / 2);
    layout->positional = layout->both_ways = true;
    return read_format_code(head, fields, count, layout);
}

static bool next_vertex_row(text_block *block, const text_layout *layout, row *line) {
    while (next_row(block, layout->separator, line))
        if (!row_is_comment(*line))
            return true;
    return false;
}

static int64_t count_records(text_block block, const text_layout *layout) {
    int64_t count = 0;
    for (row line; next_vertex_row(&block, layout, &line);)
        count++;
    return count;
}

/* Spreadsheets pad short rows with empty cells. */
static bool next_number(row *line, field *next) {
    while (row_next(line, next))
        if (next->length)
            return true;
    return false;
}

/* Takes one plainly written neighbour, and the space after it. */
SPECIALISED bool quick_neighbor(row *line, const text_layout *layout, uint64_t *neighbor,
                                double *weight) {
    const char *at = quick_integer(line->at, neighbor);
    if (at && layout->edge_weights)
        at = *at == ' ' ? quick_real(at + 1, weight) : NULL;
    if (!at || (at < line->end && *at != ' ') || --*neighbor >= (uint64_t)layout->vertices)
        return false;
    line->at = at + (at < line->end);
    return true;
}

/* A count and a sum of random_of_arc over the arcs among the first `vertices` vertices. The sum is
 * 0 if each arc has its reverse. */
typedef struct arc_balance {
    uint64_t vertices, sum, arcs;
} arc_balance;

SPECIALISED bool parse_vertex(text_block *block, row line, const text_layout *layout,
                              uint64_t vertex, arc_balance *balance) {
    field next;
    for (int i = 0; i < layout->leading_numbers; i++)
        if (!next_number(&line, &next) || !field_is_numeric(next))
            return block_fault(
                block, "the header's fmt promises %d numbers before each vertex's neighbours",
                layout->leading_numbers);
    for (;; block->entries++) {
        uint64_t neighbor = 0;
        double weight = 1;
        if (layout->separator != SEPARATOR_BLANK ||
            !quick_neighbor(&line, layout, &neighbor, &weight)) {
            if (!next_number(&line, &next))
                return true;
            if (!field_to_vertex(block, next, layout->vertices, &neighbor))
                return false;
            if (layout->edge_weights && !next_number(&line, &next))
                return block_fault(
                    block, "neighbour %llu has no weight, though the header's fmt promises one",
                    (unsigned long long)neighbor + 1);
            if (layout->edge_weights && !layout->ignore_weights &&
                !field_to_weight(block, next, layout->decimal, &weight))
                return false;
        }
        if (!balance) {
            edges_add(block->edges, vertex, neighbor, layout->ignore_weights ? 1 : weight);
        } else if (neighbor < balance->vertices && neighbor != vertex) {
            balance->sum += random_of_arc(vertex, neighbor);
            balance->arcs++;
        }
    }
}

SPECIALISED bool parse_rows(text_block *block, const text_layout *layout, arc_balance *balance) {
    for (row line; next_vertex_row(block, layout, &line); block->records++) {
        int64_t vertex = block->first_record + block->records;
        if (vertex < layout->vertices &&
            !parse_vertex(block, line, layout, (uint64_t)vertex, balance))
            return false;
        if (vertex >= layout->vertices && !row_is_blank(line))
            return block_fault(
                block,
                "there are more lines than the header's %s vertices; in a METIS file a blank line "
                "is a "
                "vertex without edges, and for an edge list, use --input-format edges",
                text_count(layout->vertices).text);
    }
    return true;
}

static bool parse(text_block *block, const text_layout *layout) {
    const char *start = block->at;
    bool parsed = parse_rows(block, layout, NULL);
    /* The fast path does not note its decimal points. */
    if (layout->edge_weights && !layout->ignore_weights && !layout->decimal)
        block->has_points |= memchr(start, '.', (size_t)(block->end - start)) != NULL;
    return parsed;
}

/* Editors drop blank last lines, so vertices may be missing at the end if every arc is there. Some
 * writers list each edge once instead of twice, which is accepted too. */
static bool check_totals(text_block *totals, const text_layout *layout) {
    bool all_rows = totals->records >= layout->vertices;
    if ((totals->entries == layout->entries && (all_rows || !layout->leading_numbers)) ||
        (all_rows && 2 * totals->entries == layout->entries))
        return true;
    if (!all_rows)
        return block_fault(totals,
                           "the file ends early: its header promises %s vertices, and it holds %s",
                           text_count(layout->vertices).text, text_count(totals->records).text);
    return block_fault(totals, "%s: its header's %s edges make %s neighbours, and it holds %s",
                       totals->entries < layout->entries
                           ? "the file ends early, or its header is wrong"
                           : "the header is wrong",
                       text_count(layout->entries / 2).text, text_count(layout->entries).text,
                       text_count(totals->entries).text);
}

/* METIS has no signature, so it is recognised by consistency. If the head is the whole file, the
 * counts must match the header and every arc must have its reverse.
 *
 * Otherwise one sign is enough: the lines are longer or more varied than an edge list's; the arcs
 * among the vertices seen so far all have their reverses; or, if there are no such arcs, the mean
 * line length matches the header's counts. */
static bool recognise(text_block head) {
    text_layout layout = {.ignore_weights = true};
    if (!read_header(&head, &layout, NULL))
        return false;
    text_block body = head;
    arc_balance balance = {head.ends_file ? UINT64_MAX : (uint64_t)count_records(head, &layout)};
    if (!parse_rows(&body, &layout, &balance))
        return false;
    if (head.ends_file)
        return body.entries > 0 && body.entries == layout.entries && !balance.sum &&
               check_totals(&body, &layout);
    int least = INT32_MAX, most = 0;
    for (row line; next_data_row(&head, layout.separator, &line);) {
        int count = row_split(line, NULL, 0);
        least = LESSER(least, count);
        most = GREATER(most, count);
    }
    bool is_regular = balance.arcs
                          ? !balance.sum
                          : body.records && (double)body.entries * (double)layout.vertices ==
                                                (double)layout.entries * (double)body.records;
    return body.entries <= layout.entries && (most > 5 || most - least > 1 || is_regular);
}

const graph_format metis_format = {.name = "metis",
                                   .suffixes = {".graph", ".mgraph", ".metis", ".chaco"},
                                   .recognise = recognise,
                                   .read_header = read_header,
                                   .count_records = count_records,
                                   .parse = parse,
                                   .check_totals = check_totals,
                                   .max_line_bytes = (size_t)256 << 20,
                                   .declares_merged_edges = true};
