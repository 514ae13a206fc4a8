/* Each test asks for enough evidence that a small, ordinary edge list passes. */
#include "graph/formats/shapes.h"

#include "base/random.h"
#include "base/text.h"

static int widest(const table_sample *s, int from_row) {
    int width = 0;
    for (int i = from_row; i < s->rows; i++)
        width = GREATER(width, s->widths[i]);
    return width;
}

static int narrowest(const table_sample *s, int from_row) {
    int width = INT32_MAX;
    for (int i = from_row; i < s->rows; i++)
        width = LESSER(width, s->widths[i]);
    return width;
}

/* Whether the table looks like a square matrix. `labels` is 1 if each row begins with a label, and
 * otherwise 0. */
static bool is_square(const table *t, int labels) {
    const table_sample *s = &t->sample;
    int side = GREATER(widest(s, 0), t->name_count) - labels;
    if (t->separator == SEPARATOR_BLANK && narrowest(s, 0) < widest(s, 0))
        return false;
    if (!s->is_all || side >= SAMPLE_COLUMNS)
        return side >= SAMPLE_COLUMNS &&
               (s->is_all ? side == s->rows || side + 1 == s->rows : side >= s->rows);
    bool empty_diagonal = true, has_loop = false;
    for (int i = 0; i < LESSER(side, s->rows); i++) {
        empty_diagonal &= !s->cells[i][labels + i];
        has_loop |= s->cells[i][labels] >= 0 && s->cells[i][labels] == s->cells[i][labels + 1];
    }
    return side == s->rows &&
           ((side >= 3 && empty_diagonal) || (side >= 4 && (has_loop || t->numbered)));
}

static bool check_square(text_block *head, const table *t) {
    const table_sample *s = &t->sample;
    bool labelled = t->index_columns || !field_is_numeric(t->first[0]);
    if (!(t->numbered && !t->index_columns && s->rows <= 2 * t->width) && !is_square(t, labelled) &&
        !(sample_trend(s, 0) == TREND_COUNTING && s->rows >= 4 && is_square(t, 1)))
        return true;
    bool only_bits = true;
    for (int column = 1; column < SAMPLE_COLUMNS; column++)
        only_bits &= sample_largest(s, column, 0) <= 1;
    return table_fault(
        head, t,
        "this looks like a square table, and an edge list has one pair a line; save "
        "an adjacency matrix with scipy.io.mmwrite(OUT, scipy.sparse.coo_matrix(A))%s",
        only_bits ? "" : ", or for the bytes between ranks, give --input-format traffic");
}

static bool refuse_counts(text_block *head, int64_t last_line, bool may_be_edge) {
    head->lines = last_line;
    return block_fault(head,
                       "the line looks like the counts of vertices or edges; pass over it with "
                       "--skip-rows %lld%s",
                       (long long)last_line,
                       may_be_edge ? ", or if it is an edge, put 'source target' above it" : "");
}

/* In a list sorted in descending order the first edge has the highest ids. For a path or a tree
 * those equal the vertex and edge counts, so that edge would be mistaken for a line of counts. */
static bool begins_a_descending_list(const table_sample *s) {
    bool descends = s->widths[0] == s->widths[1] && s->cells[0][1] < s->cells[0][0];
    for (int i = 1; i < s->rows; i++)
        descends &= s->cells[i][0] <= s->cells[i - 1][0];
    return descends;
}

/* Notes each cell of the first row that could be a count of the other rows, because another cell is
 * large enough to be the vertex count. The shapes are "nets vertices", "vertices edges" and "rows
 * columns entries". */
static void suspect_counts(const table_sample *s, text_layout *layout) {
    const int64_t *first = s->cells[0];
    int64_t sources = sample_largest(s, 0, 1), targets = sample_largest(s, 1, 1),
            ids = GREATER(sources, targets);
    if (s->rows < 4 || s->widths[0] > 3 || sources < 0 || targets < 0 ||
        begins_a_descending_list(s))
        return;
    if (first[1] >= ids && first[0] > first[1])
        layout->suspected_counts[0] = first[0];
    if (first[0] >= ids)
        layout->suspected_counts[1] = first[1];
    if (first[0] >= sources && first[1] >= targets && s->widths[0] == 3)
        layout->suspected_counts[2] = first[2];
}

/* Some files count an edge once, and list it both ways. */
static bool is_counted(const text_layout *layout, int cell, int64_t rows, bool at_least) {
    int64_t count = layout->suspected_counts[cell];
    return count > 0 &&
           (at_least ? count >= rows
                     : count == rows || (cell == 1 && rows % 2 == 0 && count == rows / 2));
}

bool shape_check_counts(text_block *totals, const text_layout *layout) {
    int64_t rows = totals->records - 1;
    if (is_counted(layout, 1, rows, false) || is_counted(layout, 2, rows, false))
        return refuse_counts(totals, layout->header_lines + 1, true);
    if (!is_counted(layout, 0, rows, false))
        return true;
    totals->lines = layout->header_lines + 1;
    return block_fault(
        totals,
        "the line looks like a hypergraph's counts of nets and vertices; if each net "
        "is an edge, pass over it with --skip-rows %lld",
        (long long)totals->lines);
}

static bool refuse_lists(text_block *head, const table *t) {
    return table_fault(
        head, t,
        "the lines look like lists of vertices, as in an adjacency list, a mesh or a "
        "hypergraph, and an edge list has one pair a line; convert it with "
        "NetworkX's read_adjlist and write_edgelist, or METIS's m2gmetis");
}

/* Looks for a line of counts: a lone number above the first row, or a first row whose width differs
 * from the rest. */
static bool check_counts_above(text_block *head, const table *t, const text_layout *layout) {
    const table_sample *s = &t->sample;
    int from = t->count_line ? 0 : 1, width = widest(s, from);
    if (!t->count_line && (s->rows < 4 || width != narrowest(s, 1) || width == s->widths[0]))
        return true;
    if (!t->count_line && (is_counted(layout, 1, s->rows - 1, !s->is_all) ||
                           is_counted(layout, 2, s->rows - 1, !s->is_all)))
        return refuse_counts(head, t->line, false);
    if (s->all_whole && width > 2 &&
        (width != narrowest(s, from) || sample_holds_like_ids(s, 2, from)))
        return refuse_lists(head, t);
    return !t->count_line || refuse_counts(head, t->count_line, false);
}

/* Whether the rows, read as a vertex and its neighbours, give each arc among them its reverse. */
static bool lists_agree(const table_sample *s) {
    uint64_t balance = 0;
    int arcs = 0;
    for (int i = 0; i < s->rows; i++) {
        for (int column = 1; column < LESSER(s->widths[i], SAMPLE_COLUMNS); column++) {
            int64_t u = s->cells[i][0], v = s->cells[i][column];
            bool inside = v != u && v >= s->cells[0][0] && v <= s->cells[s->rows - 1][0];
            balance += inside ? random_of_arc((uint64_t)u, (uint64_t)v) : 0;
            arcs += inside;
        }
    }
    return !balance && arcs >= 8 && 2 * arcs > s->rows;
}

static bool looks_like_lists(const table_sample *s) {
    int most = widest(s, 0), least = narrowest(s, 0);
    if (!s->all_whole || s->rows < 4 || most < 3)
        return false;
    if (most > least)
        return most > 4 || (!sample_has_repeats(s, 0) && (most - least > 1 || s->rows >= 8));
    return sample_trend(s, 0) == TREND_COUNTING &&
           (lists_agree(s) ||
            (most > 4 && sample_holds_like_ids(s, 3, 0) && sample_holds_like_ids(s, 4, 0)));
}

static bool check_traffic(text_block *head, const table *t) {
    for (int column = 0; column < LESSER(t->name_count, MAX_TABLE_COLUMNS); column++)
        if (text_has_word(t->names[column].text, t->names[column].length, "bytes nbytes kib mib"))
            return table_fault(head, t,
                               "with its column '%.*s' this looks like a traffic table; give "
                               "--input-format traffic, or if it is a graph, name its source and "
                               "target with --columns",
                               FIELD_TEXT(t->names[column]));
    return true;
}

/* pandas heads unnamed columns "0,1,2", which also reads as an edge of weight 2. It is taken for a
 * heading if few of the other weights are whole numbers. */
static bool begins_with_numbered_columns(const table *t) {
    const table_sample *s = &t->sample;
    bool counts = !t->heading.at && t->separator != SEPARATOR_BLANK && s->rows >= 8 &&
                  field_is(t->first[0], "0") && field_is(t->first[1], "1") &&
                  field_is(t->first[2], "2");
    int whole = 0;
    for (int i = 1; i < s->rows; i++)
        whole += s->cells[i][2] >= 0;
    return counts && 8 * whole < s->rows;
}

bool shape_is_edge_list(text_block *head, const table *t, text_layout *layout) {
    const table_sample *s = &t->sample;
    if (!t->asked && !check_traffic(head, t))
        return false;
    if (t->heading.at && !t->numbered && table_has_keys(t))
        return true;
    if (begins_with_numbered_columns(t))
        return table_fault(
            head, t,
            "the line looks like pandas' numbers for the columns; pass over it with "
            "--skip-rows %lld, or if it is an edge, put 'source,target,weight' above it",
            (long long)t->line);
    if (!t->heading.at || !t->index_columns)
        suspect_counts(s, layout);
    if (!check_counts_above(head, t, layout))
        return false;
    if (table_has_keys(t))
        return true;
    if (s->rows <= 3 && (s->rows > 1 || !s->is_all) && narrowest(s, 0) >= SAMPLE_COLUMNS &&
        !t->heading.at)
        return table_fault(head, t,
                           "these long rows look like an edge list on its side, or like a matrix; "
                           "save the graph with one pair a line");
    if (!check_square(head, t))
        return false;
    /* A KONECT or SNAP comment that gives the edge count shows that this is an edge list. */
    return layout->records >= 0 || t->index_columns || !looks_like_lists(s) ||
           refuse_lists(head, t);
}
