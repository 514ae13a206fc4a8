/* SNAP, KONECT, CSV and TSV edge lists: finds the first edge, and which column is which. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "graph/formats/edge_rows.h"

/* More rows of text than this, each as wide as an edge, are edges between names. */
enum { MAX_TEXT_ROWS = 100, MAX_EDGE_LIKE_TITLES = 2 };

static const char *const source_names[] = {"source",   "src",       "from",  "fromnodeid",
                                           "sourceid", "source_id", "node1", "node_1",
                                           "id1",      "u",         NULL};
static const char *const target_names[] = {
    "target", "dst", "to", "tonodeid", "targetid",    "target_id", "node2",
    "node_2", "id2", "v",  "dest",     "destination", NULL};
static const char *const weight_names[] = {"weight", "weights",  "w",      "value", "cost",
                                           "length", "distance", "rating", NULL};
static const char *const other_names[] = {"time",  "timestamp", "date", "year", "id",
                                          "label", "type",      "key",  NULL};

static int find_column(const field *headings, int count, const char *const *names) {
    for (; *names; names++)
        for (int column = 0; column < LESSER(count, MAX_NAMED_COLUMNS); column++)
            if (text_equals(headings[column].text, headings[column].length, *names))
                return column;
    return -1;
}

/* SNAP's "# Nodes: 7115 Edges: 103689" and KONECT's "% sym unweighted" then "% 6594 4941 4941"
 * let a shortened download be noticed. */
static bool read_comment(text_block *head, row line, text_layout *layout, int64_t *konect_line) {
    field words[6];
    int count = row_split_words(line, words, (int)COUNT_OF(words));
    field *declared = NULL;
    if (head->lines == 1 && count == 3 && text_equals(words[0].text, words[0].length, "%")) {
        if (text_equals(words[1].text, words[1].length, "bip"))
            return block_fault(head, "this KONECT graph is bipartite: its two columns number "
                                     "different sets of vertices");
        if (text_equals(words[1].text, words[1].length, "sym") ||
            text_equals(words[1].text, words[1].length, "asym"))
            *konect_line = head->lines + 1;
    } else if (head->lines == *konect_line && count == 4) {
        declared = &words[1];
    } else if (count == 5 && text_equals(words[1].text, words[1].length, "Nodes:") &&
               text_equals(words[3].text, words[3].length, "Edges:")) {
        declared = &words[4];
    }
    if (declared && !field_to_count(head, *declared, "count", &layout->records))
        layout->records = -1;
    return true;
}

static void columns_from_heading(row heading, row first, text_layout *layout) {
    /* Strict tabs keep empty cells, and blanks in a heading or a label, in their place. */
    if (layout->separator == SEPARATOR_BLANK &&
        memchr(heading.at, '\t', (size_t)(heading.end - heading.at)) &&
        memchr(first.at, '\t', (size_t)(first.end - first.at)) &&
        !memmem(first.at, (size_t)(first.end - first.at), "\t\t", 2))
        layout->separator = '\t';
    heading.separator = layout->separator;
    field names[MAX_NAMED_COLUMNS];
    int count = row_split(heading, names, MAX_NAMED_COLUMNS);
    int source = find_column(names, count, source_names),
        target = find_column(names, count, target_names);
    bool named = source >= 0 && target >= 0;
    if (!named &&
        (count < 2 || (layout->separator == SEPARATOR_BLANK && count != layout->most_columns)))
        return;
    if (!named) {
        /* pandas and R write the row number under an empty heading. */
        source = count > 2 && !names[0].length;
        target = source + 1;
    }
    layout->source_column = source;
    layout->target_column = target;
    int weight = find_column(names, count, weight_names), after = GREATER(source, target) + 1;
    if (weight >= 0 && weight != source && weight != target) {
        layout->weight_column = weight;
        layout->least_columns = GREATER(after, weight + 1);
    } else {
        bool is_other = after >= LESSER(count, MAX_NAMED_COLUMNS) ||
                        find_column(&names[after], 1, other_names) == 0;
        layout->weight_column = is_other ? -1 : -2 - after;
        layout->least_columns = after;
    }
    layout->most_columns =
        layout->separator == SEPARATOR_BLANK ? GREATER(count, layout->most_columns) : count;
}

static void choose_columns(row heading, row first, text_layout *layout) {
    field fields[MAX_NAMED_COLUMNS];
    int count = row_split(first, fields, MAX_NAMED_COLUMNS);
    /* A weight column of -2 - c means: column c, if it holds a number. */
    layout->weight_column = -2 - 2;
    layout->least_columns = -1;
    layout->most_columns = count;
    if (heading.at) {
        layout->heading_hash = row_hash(heading);
        columns_from_heading(heading, first, layout);
        first.separator = layout->separator;
        count = row_split(first, fields, MAX_NAMED_COLUMNS);
    }
    bool unnamed = layout->least_columns < 0;
    if (layout->weight_column < -1) {
        int column = -2 - layout->weight_column;
        field f = fields[column];
        bool is_weight = field_is_numeric(f) || (f.length && f.text[0] == '{') ||
                         text_equals(f.text, f.length, "nan") ||
                         text_equals(f.text, f.length, "inf");
        layout->weight_column = is_weight ? column : -1;
        layout->least_columns = !is_weight ? column : unnamed ? count : column + 1;
        if (!is_weight && f.length && (unnamed || layout->separator == SEPARATOR_BLANK))
            layout->most_columns = INT_MAX;
    }
    if (unnamed && layout->separator == ',' && count > 3 && layout->weight_column >= 0 &&
        !layout->ignore_weights)
        snprintf(layout->note, sizeof layout->note,
                 "%d columns without headings; the third is taken as the weight and the rest "
                 "are ignored (a decimal comma must be quoted)",
                 count);
}

typedef enum { TEXT_ROW, DOUBTFUL_ROW, EDGE_ROW } row_kind;

/* Under a heading that names the ids' columns, other columns may come first and hold text. */
static row_kind classify(row line, row heading, int *count) {
    field fields[MAX_NAMED_COLUMNS], names[MAX_NAMED_COLUMNS];
    *count = row_split(line, fields, MAX_NAMED_COLUMNS);
    int source = 0, target = 1;
    if (heading.at) {
        heading.separator = line.separator;
        int headings = row_split(heading, names, MAX_NAMED_COLUMNS);
        int named_source = find_column(names, headings, source_names),
            named_target = find_column(names, headings, target_names);
        if (named_source >= 0 && named_target >= 0) {
            source = named_source;
            target = named_target;
        }
    }
    int numbers = field_is_numeric(fields[source]) + field_is_numeric(fields[target]);
    return numbers == 2 ? EDGE_ROW : numbers ? DOUBTFUL_ROW : TEXT_ROW;
}

typedef struct text_row {
    int64_t line;
    row text;
    row_kind kind;
} text_row;

/* A row above the first edge is a title, unless it could as well be a damaged edge. */
static bool check_titles(text_block *head, const text_row *rows, int count,
                         const text_layout *layout, int width) {
    int alike = 0;
    for (int i = 0; i < count; i++) {
        field fields[3];
        row line = rows[i].text;
        line.separator = layout->separator;
        int columns = row_split(line, fields, 3);
        alike += columns == width;
        bool doubtful = rows[i].kind == DOUBTFUL_ROW &&
                        (columns == width || (columns == 1 && field_is_numeric(fields[0])) ||
                         (columns == width + 1 && field_is_numeric(fields[2])));
        if (doubtful || alike > MAX_EDGE_LIKE_TITLES) {
            head->lines = rows[i].line;
            head->at = line.at;
            field bad = fields[columns > 1 && field_is_numeric(fields[0])];
            return block_fault(head, "'%.*s' %s; if the line is a title, put # before it",
                               FIELD_TEXT(bad),
                               columns == 1 ? "is not a pair of vertex ids" : "is not a vertex id");
        }
    }
    return true;
}

static bool refuse_text(text_block *head, const text_row *rows, int count) {
    if (!count)
        return block_fault(head, "the file has no edges");
    const text_row *culprit = &rows[count > 1];
    head->lines = culprit->line;
    if (count == MAX_TEXT_ROWS)
        head->at = culprit->text.at;
    field whole = {culprit->text.at, (size_t)(culprit->text.end - culprit->text.at)};
    return block_fault(head,
                       "'%.*s' is not an edge, and no edge follows: expected two vertex ids, whole "
                       "numbers from 0 to "
                       "2^63 - 1, or a Matrix Market, METIS, DIMACS or Vite file",
                       FIELD_TEXT(whole));
}

static bool read_header(text_block *head, text_layout *layout) {
    text_row above[MAX_TEXT_ROWS];
    int titles = 0, width = 0;
    int64_t konect_line = 0;
    row line, heading = {0};
    for (text_block before = *head;
         titles < MAX_TEXT_ROWS && next_row(head, SEPARATOR_BLANK, &line); before = *head) {
        if (row_is_comment(line) && !read_comment(head, line, layout, &konect_line))
            return false;
        if (row_is_comment(line) || row_is_blank(line))
            continue;
        /* A label with blanks in it may come first, and then only the heading shows the separator.
         */
        line.separator = heading.separator;
        if (!heading.at || heading.separator == SEPARATOR_BLANK ||
            classify(line, heading, &width) != EDGE_ROW)
            line.separator = row_guess_separator(line);
        row_kind kind = classify(line, heading, &width);
        if (kind != EDGE_ROW) {
            above[titles++] = (text_row){head->lines, line, kind};
            heading = line;
            continue;
        }
        layout->separator = line.separator;
        if (!check_titles(head, above, titles, layout, width))
            return false;
        choose_columns(heading, line, layout);
        *head = before;
        if (layout->weight_column >= 0)
            layout_settle_decimal(*head, layout);
        return true;
    }
    return refuse_text(head, above, titles);
}

/* More lines than declared is normal: some files count an edge once and list it both ways. */
static bool check_totals(text_block *totals, const text_layout *layout) {
    return totals->records >= layout->records ||
           block_fault(totals,
                       "the file ends early: its opening comment promises %s edges, and it holds "
                       "%s; if it was "
                       "shortened on purpose, delete that comment",
                       text_count(layout->records).text, text_count(totals->records).text);
}

const graph_format edge_list_format = {.name = "edges",
                                       .read_header = read_header,
                                       .parse = parse_edge_rows,
                                       .check_totals = check_totals};
