/* DIMACS: "p sp N M" then "a U V W" for shortest paths, or "p edge N M" then "e U V". */
#include "base/text.h"
#include "graph/formats/edge_rows.h"

enum { PROBLEM_WORDS = 4, MAX_TITLE_LINES = 20 };

static bool find_problem(text_block *head, field words[PROBLEM_WORDS], row *line) {
    for (int titles = 0; titles < MAX_TITLE_LINES && next_data_row(head, SEPARATOR_BLANK, line);) {
        int count = row_split_words(*line, words, PROBLEM_WORDS);
        if (text_equals(words[0].text, words[0].length, "p"))
            return count == PROBLEM_WORDS;
        if (field_is_numeric(words[0]) || field_is_numeric(words[1]) > (words[0].text[0] == 'c'))
            return false;
        titles += words[0].text[0] != 'c';
    }
    return false;
}

static bool recognise(text_block head) {
    field words[PROBLEM_WORDS];
    row line;
    return find_problem(&head, words, &line) && field_is_numeric(words[2]) &&
           field_is_numeric(words[3]);
}

static bool read_header(text_block *head, text_layout *layout) {
    field words[PROBLEM_WORDS];
    row line;
    if (!find_problem(head, words, &line))
        return block_fault(head, "expected DIMACS's problem line, 'p sp VERTICES ARCS'");
    if (!field_to_count(head, words[2], "vertex count", &layout->vertices) ||
        !field_to_count(head, words[3], "arc count", &layout->records))
        return false;
    layout->separator = row_guess_separator(line);
    bool arcs = text_equals(words[1].text, words[1].length, "sp") ||
                text_equals(words[1].text, words[1].length, "max");
    bool edges = text_equals(words[1].text, words[1].length, "edge") ||
                 text_equals(words[1].text, words[1].length, "col");
    if (!arcs && !edges)
        return block_fault(
            head,
            "the DIMACS problem is '%.*s', and only sp, max, edge and col describe a graph with "
            "at most one weight an edge",
            FIELD_TEXT(words[1]));
    layout->line_prefix = arcs ? 'a' : 'e';
    layout->least_columns = layout->most_columns = arcs ? 3 : 2;
    layout->weight_column = arcs ? 2 : -1;
    return true;
}

const graph_format dimacs_format = {.name = "dimacs",
                                    .suffixes = {".gr", ".dimacs", ".col"},
                                    .recognise = recognise,
                                    .read_header = read_header,
                                    .parse = parse_edge_rows};
