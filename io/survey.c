/* Rows of text above the first row of numbers are titles, and one of them may be the heading. */
#include "io/survey.h"

#include <string.h>

#include "base/text.h"

/* If more than MAX_ROW_LIKE_TITLES rows of text are as wide as a row of numbers, they are not
 * titles but data with names for ids. */
enum { MAX_TEXT_ROWS = 100, MAX_ROW_LIKE_TITLES = 2, NEAREST_COMMENTS = 8 };

typedef enum { TEXT_ROW, DOUBTFUL_ROW, DATA_ROW } row_kind;

typedef struct title {
    int64_t line;
    row text;
    row_kind kind;
} title;

static int count_numeric(const field *fields, int count) {
    int numbers = 0;
    for (int column = 0; column < LESSER(count, MAX_TABLE_COLUMNS); column++)
        numbers += field_is_numeric(fields[column]);
    return numbers;
}

/* Whether a row is data although it may begin with text: it has enough numbers, and its width
 * agrees with the heading and the next row. */
static bool fits_heading(const table *t, row next) {
    next.separator = t->separator;
    return t->heading.at && count_numeric(t->first, t->width) >= t->kind->keys &&
           (t->numbered || !count_numeric(t->names, t->name_count)) &&
           (t->width == t->name_count || t->width == t->name_count + 1) &&
           (!next.at || row_split(next, NULL, 0) == t->width);
}

static row_kind classify(table *t, row line, row next) {
    t->separator = line.separator;
    t->width = row_split(line, t->first, MAX_TABLE_COLUMNS);
    table_split_heading(t);
    bool by_name = table_has_keys(t) && !table_heading_is_prose(t) &&
                   (t->name_count > t->width
                        ? !t->in_comment
                        : GREATER(t->columns[0], t->columns[t->kind->keys - 1]) < t->width);
    int numbers = table_numeric_keys(t, by_name);
    if (numbers == t->kind->keys || fits_heading(t, next))
        return DATA_ROW;
    if (t->kind->may_be_square && !by_name && row_count_cells(line) > 1 &&
        (field_is_numeric(t->first[1]) ||
         (!t->first[1].length && (t->width > 1 || field_is_numeric(t->first[0])))))
        return DATA_ROW;
    /* The supposed heading may be a sentence that happens to contain "from" and "to". If the row
     * begins with numbers, it is data all the same. */
    if (by_name && !t->asked && t->name_count > t->width &&
        table_numeric_keys(t, false) == t->kind->keys &&
        (t->in_comment || t->separator == SEPARATOR_BLANK))
        return DATA_ROW;
    return numbers ? DOUBTFUL_ROW : TEXT_ROW;
}

static bool row_holds(row line, const char *text) {
    return line.at && memmem(line.at, (size_t)(line.end - line.at), text, strlen(text));
}

/* Blanks inside the first field make a row look blank-separated, so first try the separators that
 * the heading has too. Splitting at tabs alone keeps empty cells, and blanks within a cell. */
static row_kind find_separator(table *t, row line, row next) {
    const char *const marks[] = {"\t", ";", ",", "|"};
    char guess = row_guess_separator(line);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        line.separator = marks[i][0];
        if ((guess == SEPARATOR_BLANK || guess == marks[i][0]) && row_holds(line, marks[i]) &&
            row_holds(t->heading, marks[i]) && !row_holds(line, "\t\t") &&
            classify(t, line, next) == DATA_ROW)
            return DATA_ROW;
    }
    line.separator = guess;
    return classify(t, line, next);
}

/* Whether the line is a heading of column numbers, as pandas and spreadsheets write. The "corner"
 * is any cells before those numbers, above the row labels. */
static bool is_numbered_heading(const table *t, row line, row next) {
    int corner = 0, labels = 0;
    int64_t first = -1, last = -1;
    bool named_corner = false, indented = *line.at == ' ' || *line.at == '\t' || *line.at == '"';
    field f, below[2];
    next.separator = line.separator = row_guess_separator(next);
    while (row_next(&line, &f)) {
        int64_t number = field_whole_number(f);
        if (!labels && !field_is_numeric(f)) {
            named_corner |= f.length > 0;
            corner++;
        } else if (number > last) {
            first = labels++ ? first : number;
            last = number;
        } else if (f.length && !heading_is_one_of(f, TOTAL_WORDS)) {
            return false;
        }
    }
    int width = row_split(next, below, 2);
    bool counts =
        labels && last - first == labels - 1 && (first == 0 || (first == 1 && labels > 3));
    if (!corner)
        return counts && indented && width == labels + 1 &&
               below[0].text == next.at + (*next.at == '"');
    if (!named_corner && counts)
        return true;
    return corner == 1 && labels > 1 && field_is_numeric(below[0]) &&
           (counts || (t->kind->may_be_square && (named_corner || below[1].length)));
}

/* Lines above the first row are skipped as titles. Refuses one that could as well be a damaged row
 * of data. */
static bool check_titles(text_block *head, table *t, const title *titles, int count) {
    for (int i = 0, alike = 0; i < count; i++) {
        field fields[3];
        row line = titles[i].text;
        line.separator = t->separator;
        int width = row_split(line, fields, 3);
        if (width == 1 && field_is_numeric(fields[0])) {
            t->count_line = titles[i].line;
            continue;
        }
        t->title_line = titles[i].line;
        alike += width == t->width;
        if (alike > MAX_ROW_LIKE_TITLES ||
            (titles[i].kind == DOUBTFUL_ROW &&
             (width == t->width || (width == t->width + 1 && field_is_numeric(fields[2]))))) {
            t->line = titles[i].line;
            return table_fault(head, t, "'%.*s' is not %s; if the line is a title, put # before it",
                               FIELD_TEXT(fields[field_is_numeric(fields[0])]), t->kind->key_name);
        }
    }
    return true;
}

static bool refuse_text(text_block *head, const table *t, const title *titles, int count) {
    if (!count)
        return block_fault(head, "the file has no %s", t->kind->rows_name);
    const title *culprit = &titles[count > 1];
    head->lines = culprit->line;
    if (count == MAX_TEXT_ROWS)
        head->at = culprit->text.at;
    field whole = {culprit->text.at, (size_t)(culprit->text.end - culprit->text.at)};
    return block_fault(head, "'%.*s' is not %s, and none follows: expected %s%s", FIELD_TEXT(whole),
                       t->kind->row_name, t->kind->expected,
                       t->asked ? "; --columns must name columns of numbers"
                       : t->kind->keys > 1 && t->width > 2 && culprit->kind == DOUBTFUL_ROW
                           ? "; --columns takes them from other columns"
                           : "");
}

bool table_survey(text_block *head, table *t) {
    title titles[MAX_TEXT_ROWS];
    row comments[NEAREST_COMMENTS];
    int count = 0, met = 0;
    t->separator = SEPARATOR_BLANK;
    row line;
    for (text_block before = *head; count < MAX_TEXT_ROWS && next_row(head, SEPARATOR_BLANK, &line);
         before = *head) {
        if (row_is_comment(line))
            comments[met++ % NEAREST_COMMENTS] = line;
        if (row_is_comment(line) || row_is_blank(line))
            continue;
        for (int i = GREATER(met - NEAREST_COMMENTS, 0); i < met; i++)
            table_offer_comment(t, comments[i % NEAREST_COMMENTS]);
        met = 0;
        row next = {0};
        text_block rest = *head;
        bool has_next = next_data_row(&rest, SEPARATOR_BLANK, &next);
        bool numbered = has_next && !t->numbered &&
                        !(t->heading.at && !t->in_comment && table_names_keys(t)) &&
                        is_numbered_heading(t, line, next);
        row_kind kind = numbered ? TEXT_ROW : find_separator(t, line, has_next ? next : (row){0});
        if (kind != DATA_ROW) {
            titles[count++] = (title){head->lines, line, kind};
            table_offer_title(t, line, numbered);
            continue;
        }
        t->line = head->lines;
        *head = before;
        sample_take(*head, t->separator, &t->sample);
        table_settle_heading(t, line);
        return check_titles(head, t, titles, count);
    }
    return refuse_text(head, t, titles, count);
}
