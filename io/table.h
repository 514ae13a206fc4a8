/* The one reader of tables: edge lists, traffic tables and partition files. io/survey.h finds the
 * heading, the index and the first row, and io/columns.h then says which column is which.
 * docs/inputs.md gives the rules. */
#pragma once

#include "io/columns_taken.h"
#include "io/headings.h"
#include "io/sample.h"

enum { MAX_TABLE_COLUMNS = 64 };

#define TOTAL_WORDS "total totals sum all grandtotal"

typedef struct table_kind {
    /* Wording for errors, such as "edges", "an edge", "a vertex id", a description of a valid row,
     * and an example of --columns. */
    const char *rows_name, *row_name, *key_name, *expected, *example;
    int keys;           /* how many of the first roles need a number in every row */
    bool may_be_square; /* it may be a square matrix, whose rows may begin with a label */
    column_role roles[MAX_ROLES];
} table_kind;

typedef struct table {
    const table_kind *kind;
    const char *asked; /* --columns, or NULL */
    char separator;
    row heading; /* `at` is NULL if there is none */
    row units;   /* a row of units below the heading, or likewise none */
    bool in_comment;
    bool numbered; /* the heading is numbers, as pandas and spreadsheets write */
    int name_count, width, index_columns;
    field names[MAX_TABLE_COLUMNS], first[MAX_TABLE_COLUMNS];
    int columns[MAX_ROLES]; /* of each role, or -1 */
    heading_match matches[MAX_ROLES];
    int tied_role;      /* a role that two headings match equally well, or -1 */
    int64_t line;       /* of the first row */
    int64_t count_line; /* the last line above it that holds just one number, or 0 */
    int64_t title_line; /* the last line above it that holds text, or 0 */
    table_sample sample;
} table;

/* For io/survey.c, which offers each line above the data as the heading. The choice is settled once
 * the first row is known. */
void table_offer_comment(table *t, row line);
void table_offer_title(table *t, row line, bool numbered);
void table_split_heading(table *t);
void table_settle_heading(table *t, row first);

/* Whether every key's column was found by its heading, and not by a column number. */
bool table_names_keys(const table *t);
bool table_heading_is_prose(const table *t);
/* How many keys are numbers in the first row. With `by_name` it looks in the keys' own columns, and
 * otherwise in the leading ones. */
int table_numeric_keys(const table *t, bool by_name);

static inline bool table_has_keys(const table *t) {
    return t->columns[0] >= 0 && t->columns[t->kind->keys - 1] >= 0;
}

/* Notes a fault at the first row, and returns false. */
bool table_fault(text_block *head, const table *t, const char *format, ...) PRINTF_LIKE(3);

/* For an error about too few rows: says which line was taken for a title, unless that is 0. */
typedef struct title_hint {
    char text[96];
} title_hint;

title_hint table_title_hint(int64_t line);

/* The column that --columns gives for the role; its `text` is NULL if there is none. */
field table_asked_for(const table *t, int role);
