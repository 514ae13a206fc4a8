/* A table's first rows as numbers, from which its shape is guessed. */
#pragma once

#include "io/fields.h"

enum { SAMPLE_ROWS = 200, SAMPLE_COLUMNS = 6 };

/* A cell is -1 if it is not a whole number, and 0 if it is empty. */
typedef struct table_sample {
    int rows, widths[SAMPLE_ROWS];
    int64_t cells[SAMPLE_ROWS][SAMPLE_COLUMNS];
    bool is_all;    /* the file has no more rows */
    bool all_whole; /* no cell is -1, even beyond SAMPLE_COLUMNS */
} table_sample;

void sample_take(text_block rows, char separator, table_sample *s);

/* How a column changes from row to row: it never falls (sorted), always rises, or rises by exactly
 * 1 (counting). Each implies the one before. */
typedef enum { TREND_NONE, TREND_SORTED, TREND_RISING, TREND_COUNTING } column_trend;

column_trend sample_trend(const table_sample *s, int column);

bool sample_has_repeats(const table_sample *s, int column);

/* The column's largest value from `from_row` on, or -1 if a cell is not a whole number. */
int64_t sample_largest(const table_sample *s, int column, int from_row);

/* Whether this column and the one before it could be the two ends of edges: their values have a
 * similar range, and no row would be a self-loop. */
bool sample_holds_like_ids(const table_sample *s, int column, int from_row);

/* Whether the second column points to later rows, as in a path or a sorted tree. */
bool sample_leads_onward(const table_sample *s);
