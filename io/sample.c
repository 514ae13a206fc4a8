/* Takes a sample, and describes its columns. */
#include "io/sample.h"

void sample_take(text_block rows, char separator, table_sample *s) {
    *s = (table_sample){.all_whole = true};
    row line;
    for (; next_data_row(&rows, separator, &line); s->rows++) {
        if (s->rows == SAMPLE_ROWS)
            return;
        s->widths[s->rows] = row_split(line, NULL, 0);
        field f;
        for (int column = 0; row_next(&line, &f); column++) {
            int64_t number = f.length ? field_whole_number(f) : 0;
            s->all_whole &= number >= 0;
            if (column < SAMPLE_COLUMNS)
                s->cells[s->rows][column] = number;
        }
    }
    s->is_all = rows.ends_file;
}

column_trend sample_trend(const table_sample *s, int column) {
    column_trend trend = sample_largest(s, column, 0) < 0 ? TREND_NONE : TREND_COUNTING;
    for (int i = 1; trend && i < s->rows; i++) {
        int64_t step = s->cells[i][column] - s->cells[i - 1][column];
        column_trend allowed = step < 0   ? TREND_NONE
                               : !step    ? TREND_SORTED
                               : step > 1 ? TREND_RISING
                                          : trend;
        trend = LESSER(trend, allowed);
    }
    return trend;
}

bool sample_has_repeats(const table_sample *s, int column) {
    for (int i = 0; i < s->rows; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (s->cells[i][column] == s->cells[earlier][column])
                return true;
    return false;
}

int64_t sample_largest(const table_sample *s, int column, int from_row) {
    int64_t largest = column < SAMPLE_COLUMNS ? 0 : -1;
    for (int i = from_row; largest >= 0 && i < s->rows; i++)
        largest = s->cells[i][column] < 0 ? -1 : GREATER(largest, s->cells[i][column]);
    return largest;
}

bool sample_holds_like_ids(const table_sample *s, int column, int from_row) {
    int64_t own = sample_largest(s, column, from_row),
            before = sample_largest(s, column - 1, from_row);
    /* In a long list, all the sampled rows may be edges of one vertex. */
    bool is_hub = before >= 0 && !s->is_all && own >= 0 && !sample_has_repeats(s, column);
    if (own < 2 || (before < 2 && !is_hub) || own < before / 2)
        return false;
    for (int i = from_row; i < s->rows; i++)
        if (s->cells[i][column] == s->cells[i][column - 1])
            return false;
    /* The first rows of a sorted list have only the smallest sources. */
    return before >= own / 2 || sample_trend(s, column - 1) == TREND_SORTED;
}

bool sample_leads_onward(const table_sample *s) {
    bool lands = false;
    for (int i = 0; i + 1 < s->rows; i++) {
        if (s->cells[i][1] <= s->cells[i][0])
            return false;
        lands |= s->cells[i][1] <= s->cells[s->rows - 1][0];
    }
    return lands;
}
