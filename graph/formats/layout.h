/* What rank 0 learns from the start of a file. It is broadcast, so it holds no pointers. */
#pragma once

#include "io/columns_taken.h"
#include "io/text_block.h"

typedef struct text_layout {
    int64_t body_position, header_lines;
    int64_t vertices;         /* -1 for an edge list */
    int64_t records, entries; /* as declared, or -1 */
    char separator;
    decimal_mark decimal, asked_decimal;
    bool ignore_weights;
    bool positional;        /* a line's meaning depends on how many records come before it */
    bool both_ways;         /* each entry also stands for the reverse arc */
    int parts;              /* for a partition file */
    char note[FAULT_BYTES]; /* a warning about a guess that was made, or "" */

    /* Formats with one edge a line. */
    char line_prefix;
    bool has_comment_letter; /* lines that begin with c are comments, as in DIMACS */
    int source_column, target_column, weight_column; /* the last is -1 if there is none */
    int least_columns, most_columns;
    bool complex_weights;

    /* Tables. */
    columns_taken columns;
    uint64_t heading_hash;       /* to skip the heading where concatenated files repeat it */
    int64_t title_line;          /* the last line of text above the rows, or 0 */
    int64_t suspected_counts[3]; /* first-row cells that may be a count of the other rows, or 0 */
    bool may_be_lists;           /* it may be an adjacency list, so extra fields may be vertices */
    bool rows_are_joined;        /* multi-line rows were joined, so an open quote is plain text */

    /* A dense matrix is stored by columns. If triangular, each column starts `diagonal_gap` rows
     * below the diagonal. */
    bool dense, triangular;
    int diagonal_gap;

    int leading_numbers; /* METIS: vertex sizes and weights */
    bool edge_weights;
} text_layout;
