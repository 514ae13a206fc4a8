/* SNAP, KONECT, CSV and TSV edge lists: what their comments promise, and which column is the
 * weight. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "graph/formats/edge_rows.h"
#include "graph/formats/shapes.h"

#define ID_WORDS "id node vertex index idx no number"

enum { SOURCE, TARGET, WEIGHT };

static const table_kind edge_table = {
    "edges",
    "an edge",
    "a vertex id",
    "two vertex ids, whole numbers from 0 to 2^63 - 1, or a Matrix Market, METIS, DIMACS or Vite "
    "file",
    "source=A,target=B",
    .keys = 2,
    .roles = {[SOURCE] = {"source", "source src from", "node1 id1 vertex1 u sender", ID_WORDS,
                          "source src from start origin", NO_ID_WORDS},
              [TARGET] = {"target", "target dst to dest destination tgt",
                          "node2 id2 vertex2 v receiver", ID_WORDS,
                          "target dst to dest destination tgt end", NO_ID_WORDS},
              [WEIGHT] = {"weight", "weight weights w", "value cost length distance rating",
                          "edge link", "weight", .ranked = true}}};

/* SNAP's "# Nodes: 7115 Edges: 103689" and KONECT's "% sym unweighted" then "% 6594 4941 4941"
 * let a shortened download be noticed. */
static bool read_comment(text_block *head, row line, text_layout *layout, int64_t *konect_line) {
    field words[6];
    int count = row_split_words(line, words, (int)COUNT_OF(words));
    field *declared = NULL;
    if (head->lines == 1 && count == 3 && field_is(words[0], "%")) {
        if (field_is(words[1], "bip"))
            return block_fault(head, "this KONECT graph is bipartite: its two columns number "
                                     "different sets of vertices");
        layout->both_ways = field_is(words[1], "sym");
        if (layout->both_ways || field_is(words[1], "asym"))
            *konect_line = head->lines + 1;
    } else if (head->lines == *konect_line && count == 4) {
        declared = &words[1];
    } else if (count == 5 && field_is(words[1], "Nodes:") && field_is(words[3], "Edges:")) {
        declared = &words[4];
    }
    layout->both_ways |= field_is(words[1], "Undirected") && field_is(words[2], "graph:");
    if (declared)
        layout->records = field_whole_number(*declared);
    return true;
}

static bool read_comments(text_block *head, text_layout *layout) {
    text_block rest = *head;
    int64_t konect_line = 0;
    field first;
    for (row line; next_row(&rest, SEPARATOR_BLANK, &line);) {
        if (row_is_comment(line) && !read_comment(&rest, line, layout, &konect_line)) {
            *head = rest;
            return false;
        }
        if (!row_is_comment(line) && row_split_words(line, &first, 1) && field_is_numeric(first))
            break;
    }
    return true;
}

static bool is_date(field f) {
    const char *dash = f.length ? memchr(f.text + 1, '-', f.length - 1) : NULL;
    return dash && dash[-1] >= '0' && dash[-1] <= '9';
}

static bool could_be_weight(const table *t, int column) {
    if (column >= MAX_TABLE_COLUMNS || table_asked_for(t, WEIGHT).text ||
        text_has_word(t->names[column].text, t->names[column].length,
                      "id timestamp date year valid port lat lon") ||
        heading_is_one_of(t->names[column], TIME_WORDS " edgeid linkid label type key"))
        return false;
    field f = t->first[column];
    return (field_is_numeric(f) && !is_date(f)) || (f.length && f.text[0] == '{') ||
           field_is(f, "nan") || field_is(f, "inf");
}

/* Without a heading of its own, the weight is the number after the ids. */
static void place_weight(table *t, text_layout *layout) {
    int after = GREATER(t->columns[SOURCE], t->columns[TARGET]) + 1, *weight = &t->columns[WEIGHT];
    bool headed = t->heading.at && !t->in_comment, blanks = t->separator == SEPARATOR_BLANK;
    if (*weight < 0 && could_be_weight(t, after))
        *weight = after;
    layout->weight_column = *weight;
    layout->least_columns =
        *weight >= 0 && !t->heading.at && !t->asked ? t->width : GREATER(after, *weight + 1);
    layout->most_columns = headed && !blanks ? t->name_count : GREATER(t->name_count, t->width);
    /* Do not limit the number of fields if --columns picks from a table without a heading, or if a
     * label follows the ids, since it may contain blanks. */
    if ((t->asked && !headed) ||
        (*weight < 0 && t->width > after && (!headed || blanks) &&
         !field_is_numeric(t->first[LESSER(after, MAX_TABLE_COLUMNS - 1)])))
        layout->most_columns = INT_MAX;
    if (layout->ignore_weights)
        *weight = -1;
    if (!t->heading.at && !t->asked && t->separator == ',' && t->width > 3 && *weight >= 0)
        snprintf(layout->note, sizeof layout->note,
                 "%d columns without headings; the third is taken as the weight and the rest "
                 "are ignored (a decimal comma must be quoted)",
                 t->width);
}

static bool read_header(text_block *head, text_layout *layout, const char *columns) {
    table t = {&edge_table, columns};
    if (!read_comments(head, layout) || !table_survey(head, &t) ||
        !shape_is_edge_list(head, &t, layout) || !columns_settle_ends(head, &t))
        return false;
    place_weight(&t, layout);
    layout_take_table(layout, &t);
    layout->source_column = t.columns[SOURCE];
    layout->target_column = t.columns[TARGET];
    layout->may_be_lists = !t.heading.at && t.sample.all_whole;
    if (layout->weight_column >= 0)
        layout_settle_decimal(*head, layout);
    return true;
}

/* More lines than declared is normal: some files count an edge once and list it both ways. */
static bool check_totals(text_block *totals, const text_layout *layout) {
    if (totals->records < layout->records)
        return block_fault(
            totals,
            "the file ends early: its opening comment promises %s edges, and it holds "
            "%s; if it was shortened on purpose, delete that comment",
            text_count(layout->records).text, text_count(totals->records).text);
    return layout->records >= 0 || shape_check_counts(totals, layout);
}

const graph_format edge_list_format = {.name = "edges",
                                       .table = &edge_table,
                                       .read_header = read_header,
                                       .parse = parse_edge_rows,
                                       .check_totals = check_totals};
