/* Splits a table's heading, and finds what its names say. */
#include "io/table.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

bool table_fault(text_block *head, const table *t, const char *format, ...) {
    FORMAT_ARGUMENTS(head->fault, format);
    head->lines = t->line;
    return false;
}

title_hint table_title_hint(int64_t line) {
    title_hint hint = {""};
    if (line)
        snprintf(hint.text, sizeof hint.text,
                 "; line %lld begins with no number, and was taken for a title", (long long)line);
    return hint;
}

field table_asked_for(const table *t, int role) {
    const char *name = t->kind->roles[role].name;
    for (const char *at = t->asked; name && at && *at; at += *at == ',') {
        size_t length = strcspn(at, ","), key = strlen(name);
        if (!strncmp(at, name, key) && at[key] == '=')
            return (field){at + key + 1, length - key - 1};
        at += length;
    }
    return (field){0};
}

static int asked_column(const table *t, field asked) {
    int64_t number = field_whole_number(asked);
    if (number >= 0)
        return number <= MAX_TABLE_COLUMNS ? (int)number - 1 : -1;
    int found = -1, count = 0;
    for (int column = 0; column < LESSER(t->name_count, MAX_TABLE_COLUMNS); column++) {
        if (t->names[column].length == asked.length &&
            !strncasecmp(t->names[column].text, asked.text, asked.length)) {
            found = column;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

static void find_roles(table *t) {
    t->tied_role = -1;
    for (int role = 0; role < MAX_ROLES; role++) {
        field asked = table_asked_for(t, role);
        found_heading found =
            asked.text
                ? (found_heading){asked_column(t, asked), MATCH_EXACT}
                : headings_find(&t->kind->roles[role], t->names,
                                t->kind->roles[role].name ? LESSER(t->name_count, MAX_TABLE_COLUMNS)
                                                          : 0);
        t->columns[role] = found.column;
        t->matches[role] = found.match;
        if (found.tied && t->tied_role < 0)
            t->tied_role = role;
    }
}

/* "size (KiB)" is one heading, even where blanks separate. */
static void join_brackets(table *t) {
    for (int column = LESSER(t->name_count, MAX_TABLE_COLUMNS) - 1; column > 0; column--) {
        field *name = &t->names[column];
        if (!name->length || (name->text[0] != '(' && name->text[0] != '['))
            continue;
        name[-1].length = (size_t)(name->text + name->length - name[-1].text);
        memmove(name, name + 1, (size_t)(MAX_TABLE_COLUMNS - column - 1) * sizeof *name);
        t->name_count--;
    }
}

void table_split_heading(table *t) {
    t->heading.separator = t->separator;
    t->name_count = row_split(t->heading, t->names, MAX_TABLE_COLUMNS);
    bool by_words = t->in_comment && t->name_count != t->width;
    if (by_words)
        t->name_count = row_split_words(t->heading, t->names, MAX_TABLE_COLUMNS);
    if (by_words || t->separator == SEPARATOR_BLANK)
        join_brackets(t);
    find_roles(t);
}

static void drop_heading(table *t) {
    t->heading = (row){0};
    t->in_comment = t->numbered = false;
    table_split_heading(t);
}

static bool is_known(const table *t, field name) {
    bool known = heading_is_one_of(name, "id index time timestamp date label type");
    for (int role = 0; role < MAX_ROLES && t->kind->roles[role].name; role++)
        known |= headings_find(&t->kind->roles[role], &name, 1).match > MATCH_PARTIAL;
    return known;
}

/* Whether each is a heading that we know, or a single letter. */
static bool names_are_known(const table *t) {
    for (int column = 0; column < LESSER(t->name_count, MAX_TABLE_COLUMNS); column++) {
        field name = t->names[column];
        if (name.length && !(name.length == 1 && isalpha((unsigned char)name.text[0])) &&
            !is_known(t, name))
            return false;
    }
    return t->name_count >= 2;
}

/* "source -> target" and "from A to B" contain the words of headings, but are only descriptions. */
bool table_heading_is_prose(const table *t) {
    int a = t->columns[0], b = t->columns[t->kind->keys - 1];
    if (t->asked || !table_has_keys(t))
        return !t->asked && t->in_comment && !names_are_known(t);
    for (int column = LESSER(a, b) + 1; column < GREATER(a, b); column++) {
        field name = t->names[column];
        bool is_sign =
            name.length && !text_next_word(&(const char *){name.text}, name.text + name.length);
        if (is_sign ||
            (t->in_comment &&
             (name.length < 2 || heading_is_one_of(name, "and or then to id node vertex rank"))))
            return true;
    }
    return t->in_comment && ((t->tied_role >= 0 && t->matches[t->tied_role] == MATCH_EXACT) ||
                             heading_is_one_of(t->names[0], "edges links arcs format columns"));
}

bool table_names_keys(const table *t) {
    for (int role = 0; role < t->kind->keys; role++)
        if (t->columns[role] < 0 || field_whole_number(table_asked_for(t, role)) >= 0)
            return false;
    return true;
}

void table_offer_comment(table *t, row line) {
    if (t->heading.at && !t->in_comment)
        return;
    row earlier = t->heading;
    const char *colon = memchr(line.at, ':', (size_t)(line.end - line.at));
    line.at = colon ? colon + 1 : line.at + strcspn(line.at, "#%/");
    while (line.at < line.end && *line.at && strchr("#%/ ", *line.at))
        line.at++;
    t->heading = line;
    t->in_comment = true;
    t->width = -1;
    table_split_heading(t);
    if (!table_names_keys(t) && !names_are_known(t))
        t->heading = earlier;
    t->in_comment = t->heading.at;
}

/* A ruled line such as "-----", or a row of units, may come between a heading and its rows. */
void table_offer_title(table *t, row line, bool numbered) {
    row earlier = t->heading;
    int width = t->heading.at && !t->in_comment && table_names_keys(t) ? t->name_count : -1;
    if (!text_next_word(&(const char *){line.at}, line.end))
        return;
    t->heading = line;
    t->units = (row){0};
    t->in_comment = false;
    t->numbered = numbered;
    t->separator = row_guess_separator(line);
    table_split_heading(t);
    if (!table_names_keys(t) && width >= 0 && row_count_cells(t->heading) == width) {
        t->units = t->heading;
        t->heading = earlier;
        table_split_heading(t);
    }
}

int table_numeric_keys(const table *t, bool by_name) {
    int numbers = 0;
    for (int key = 0; key < t->kind->keys; key++)
        numbers += field_is_numeric(t->first[by_name ? t->columns[key] : key]);
    return numbers;
}

/* Whether the heading lacks a cell for the index column, as R and pandas may write it. The signs
 * are that R quotes the index, and that pandas indents the heading. */
static bool lacks_corner(const table *t, row first) {
    if (t->in_comment || t->name_count + 1 != t->width || t->width <= t->kind->keys)
        return false;
    if (t->numbered || (*t->heading.at == ' ' && *first.at != ' ') ||
        (*first.at == '"' && *t->heading.at == '"' && t->first[1].text[-1] != '"'))
        return true;
    return (table_names_keys(t) || t->kind->may_be_square) &&
           (!field_is_numeric(t->first[0]) ||
            (table_names_keys(t) && t->sample.rows > 2 &&
             sample_trend(&t->sample, 0) == TREND_COUNTING && !sample_leads_onward(&t->sample) &&
             sample_largest(&t->sample, t->width - 1, 0) >= 0));
}

static bool is_heading(const table *t) {
    if (table_heading_is_prose(t))
        return false;
    if (t->in_comment)
        return t->name_count == t->width
                   ? table_names_keys(t) || names_are_known(t)
                   : t->name_count < t->width && table_names_keys(t) && names_are_known(t);
    bool blanks = t->separator == SEPARATOR_BLANK;
    if (table_names_keys(t))
        return table_numeric_keys(t, true) == t->kind->keys || !blanks || t->name_count == t->width;
    return t->name_count == t->width || (!blanks && t->name_count > t->width);
}

/* Read in and saved again, an index is "Unnamed: 0" in pandas, and "X" or "...1" in R. */
static bool is_index(const table *t, int column) {
    field name = t->names[column];
    return !name.length || text_has_word(name.text, name.length, "unnamed") ||
           field_is(name, "...1") ||
           (column && name.length == 1 && name.text[0] == 'X' &&
            t->width > column + t->kind->keys) ||
           (t->numbered && field_is(name, "index"));
}

void table_settle_heading(table *t, row first) {
    if (t->heading.at && lacks_corner(t, first)) {
        memmove(t->names + 1, t->names, sizeof t->names - sizeof *t->names);
        t->names[0] = (field){"", 0};
        t->name_count++;
        find_roles(t);
    }
    if (!is_heading(t))
        drop_heading(t);
    while (t->index_columns < LESSER(t->name_count, MAX_TABLE_COLUMNS) &&
           is_index(t, t->index_columns))
        t->index_columns++;
}
