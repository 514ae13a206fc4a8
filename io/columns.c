/* An edge's ends are its source and target. Unless headings name them, they are the first two
 * columns, provided nothing suggests that the first is something else, such as a row number. */
#include "io/columns.h"

#include <string.h>

#include "base/text.h"

enum { SOURCE, TARGET };

int columns_check_option(context *ctx, const table_kind *kind, const char *asked) {
    for (const char *at = asked; at && *at && !ctx->failure.status; at += *at == ',') {
        char name[32];
        size_t length = strcspn(at, ","), key = strcspn(at, ",=");
        snprintf(name, sizeof name, "%.*s", (int)LESSER(key, sizeof name), at);
        name_hint hint = {.typed = name};
        int role = 0;
        for (; role < MAX_ROLES && kind->roles[role].name &&
               strcmp(name, kind->roles[role].name) != 0;
             role++)
            name_hint_offer(&hint, kind->roles[role].name);
        if (key + 1 >= length)
            context_fail(ctx, STATUS_USAGE,
                         "--columns takes headings or numbers, as in %s, not '%s'", kind->example,
                         asked);
        else if (role == MAX_ROLES || !kind->roles[role].name)
            context_fail(ctx, STATUS_USAGE, "a table of %s has no '%s' for --columns; %s",
                         kind->rows_name, name, name_hint_text(&hint));
        else if (table_asked_for(&(table){kind, asked}, role).text != at + key + 1)
            context_fail(ctx, STATUS_USAGE, "--columns names the %s twice", name);
        else if (!field_whole_number((field){at + key + 1, length - key - 1}))
            context_fail(ctx, STATUS_USAGE, "--columns counts from 1, so there is no column 0");
        at += length;
    }
    return ctx->failure.status;
}

bool columns_ask(text_block *head, const table *t, const char *doubt, ...) {
    char cause[FAULT_BYTES / 2], listed[FAULT_BYTES / 2] = "";
    FORMAT_ARGUMENTS(cause, doubt);
    const field *shown = t->heading.at ? t->names : t->first;
    for (int column = 0; column < LESSER(GREATER(t->width, t->name_count), MAX_TABLE_COLUMNS);
         column++)
        text_append(listed, sizeof listed, "%s%d '%.*s'", column ? ", " : "", column + 1,
                    FIELD_TEXT(shown[column]));
    return table_fault(head, t, "%s; say which is which, %s%s. The columns %s %s", cause,
                       t->kind->keys > 1 ? "as in --columns " : "with the headings ",
                       t->kind->example, t->heading.at ? "are" : "begin with", listed);
}

bool column_is_taken(const table *t, int column) {
    for (int role = 0; role < MAX_ROLES; role++)
        if (t->columns[role] == column)
            return true;
    return false;
}

/* If roles `a` and `b` want the same column, one keeps it: the one that --columns named, or else
 * the one that its heading matches better. */
static bool share_out(text_block *head, table *t, int a, int b) {
    bool asked_a = table_asked_for(t, a).text, asked_b = table_asked_for(t, b).text;
    if (t->columns[a] < 0 || t->columns[a] != t->columns[b])
        return true;
    if (asked_a && asked_b)
        return columns_ask(head, t, "the %s and the %s cannot be one column",
                           t->kind->roles[a].name, t->kind->roles[b].name);
    t->columns[asked_a || (!asked_b && t->matches[a] >= t->matches[b]) ? b : a] = -1;
    return true;
}

bool columns_check(text_block *head, table *t) {
    for (int role = 0; role < MAX_ROLES; role++) {
        field asked = table_asked_for(t, role);
        if (asked.text && role >= t->kind->keys && field_is(asked, "none"))
            t->columns[role] = -1;
        else if (asked.text &&
                 (t->columns[role] < 0 || t->columns[role] >= GREATER(t->width, t->name_count)))
            return columns_ask(head, t, "there is no one column '%.*s'", FIELD_TEXT(asked));
        for (int other = 0; other < role; other++)
            if (!share_out(head, t, other, role))
                return false;
    }
    return t->tied_role < 0 ||
           columns_ask(head, t, "two headings could be the %s", t->kind->roles[t->tied_role].name);
}

static bool is_no_end(const table *t, int column) {
    return !field_is_numeric(t->first[column]) || heading_is_one_of(t->names[column], TIME_WORDS) ||
           (column_is_taken(t, column) && column != t->columns[SOURCE] &&
            column != t->columns[TARGET]);
}

static bool is_row_number(field name) {
    return heading_is_one_of(name,
                             "index idx no nr rowid rownum rownumber edge edgeid link linkid");
}

/* Whether the rows look like "child parent weight" or "vertex partner weight". There the first
 * column counts the rows and is still a vertex. */
static bool is_tree_or_matching(const table_sample *s) {
    bool is_tree = true, ascends = sample_trend(s, 1);
    for (int i = 0; i < s->rows; i++) {
        is_tree &= s->cells[i][1] < s->cells[i][0];
        ascends &= s->cells[i][2] > s->cells[i][1];
    }
    return (is_tree && !ascends) || (s->is_all && !sample_has_repeats(s, 1));
}

/* Why the first of three columns may not be a vertex, or NULL. */
static const char *doubt_about_first(const table *t) {
    const table_sample *s = &t->sample;
    const field name = t->names[0];
    if (t->width < 3 || column_is_taken(t, 2) || sample_largest(s, 2, 0) < 0 || s->rows < 3 ||
        sample_leads_onward(s))
        return NULL;
    column_trend trend = sample_trend(s, 0);
    bool pair_follows = sample_holds_like_ids(s, 2, 0);
    int64_t ids = GREATER(sample_largest(s, 1, 0), sample_largest(s, 2, 0));
    bool is_shuffled = s->is_all && s->rows >= 16 && !sample_has_repeats(s, 0) &&
                       sample_largest(s, 0, 0) - ids > ids / 2;
    if ((trend >= TREND_RISING || is_shuffled) && pair_follows && s->rows >= 8 &&
        !is_tree_or_matching(s))
        return "the first column counts the rows, and may be an index or the sources";
    if (trend >= TREND_RISING && text_has_word(name.text, name.length, "id") &&
        !heading_is_one_of(t->names[2], TIME_WORDS))
        return "the first column may number the rows or the sources";
    if (trend && pair_follows && ids < s->cells[0][0] / 16)
        return "the first column looks like times";
    return NULL;
}

/* Whether two headings differ in only a character or two, like node_a and node_b, or V1 and V2. */
static bool are_alike(field a, field b) {
    size_t differences = 0;
    for (size_t i = 0; a.length == b.length && i < a.length; i++)
        differences += a.text[i] != b.text[i];
    return a.length && a.length == b.length && differences <= (a.length > 4 ? 2U : 1U);
}

/* Whether two headings end in the same word, like pickup_zone and dropoff_zone. */
static bool end_alike(field a, field b) {
    for (size_t back = 1; back < LESSER(a.length, b.length); back++) {
        char letter = a.text[a.length - back];
        if (letter != b.text[b.length - back])
            return false;
        if (letter == '_' || letter == ' ')
            return true;
    }
    return false;
}

/* Whether a later heading is as likely to name a source or target as those of columns `start` and
 * `start` + 1. */
static bool has_later_end(const table *t, int start) {
    for (int column = start + 2; !are_alike(t->names[start], t->names[start + 1]) &&
                                 column < LESSER(t->width, MAX_TABLE_COLUMNS);
         column++) {
        field name = t->names[column];
        if (field_whole_number(t->first[column]) < 0 || column_is_taken(t, column) ||
            is_row_number(name) || field_is(name, "id"))
            continue;
        if (text_has_word(name.text, name.length, "id node vertex head tail parent child") ||
            (!is_no_end(t, column - 1) && (are_alike(t->names[column - 1], name) ||
                                           (end_alike(t->names[column - 1], name) &&
                                            !end_alike(t->names[start], t->names[start + 1])))))
            return true;
    }
    return false;
}

static bool take_unnamed_ends(text_block *head, table *t) {
    int first = t->index_columns, width = LESSER(t->width, MAX_TABLE_COLUMNS - 1), start = first;
    bool only_numbering = true;
    for (; start < width && (is_row_number(t->names[start]) || is_no_end(t, start)); start++)
        only_numbering &= is_row_number(t->names[start]) || !field_is_numeric(t->first[start]);
    bool pair_follows = start + 1 < width && field_is_numeric(t->first[start + 1]) &&
                        (start + 1 == t->columns[TARGET] || !column_is_taken(t, start + 1));
    start = pair_follows ? start : first;
    if (start + 1 >= width || !field_is_numeric(t->first[start]))
        return columns_ask(head, t, "beside the index, there are no two columns of ids");
    if ((!only_numbering && start > first &&
         t->names[start].length != t->names[start + 1].length) ||
        (t->heading.at && !t->asked && has_later_end(t, start)))
        return columns_ask(head, t, "no headings name the source and the target");
    for (int end = SOURCE; end <= TARGET; end++) {
        int named = t->columns[end];
        if (named >= 0 && named != start + end && t->matches[end] > MATCH_VAGUE &&
            field_is_numeric(t->first[named]))
            return columns_ask(head, t, "no heading names the %s", t->kind->roles[!end].name);
    }
    const char *doubt = start || t->columns[SOURCE] == 0 ? NULL : doubt_about_first(t);
    if (doubt)
        return columns_ask(head, t, "%s", doubt);
    for (int role = 0; role < MAX_ROLES; role++)
        if (role <= TARGET || t->columns[role] == start || t->columns[role] == start + 1)
            t->columns[role] = role <= TARGET ? start + role : -1;
    return true;
}

/* If one end has only a vague heading, the other takes a vague one too, if there is one: beside
 * node1 and node2, a column headed "target" is something else. */
static void prefer_vague_pair(table *t) {
    for (int end = SOURCE; end <= TARGET && !t->asked; end++) {
        column_role vague = t->kind->roles[end];
        vague.words = NULL;
        found_heading found =
            headings_find(&vague, t->names, LESSER(t->name_count, MAX_TABLE_COLUMNS));
        if (t->matches[!end] == MATCH_VAGUE && found.match == MATCH_VAGUE && !found.tied)
            t->columns[end] = found.column;
    }
}

bool columns_settle_ends(text_block *head, table *t) {
    prefer_vague_pair(t);
    if (!columns_check(head, t))
        return false;
    if (!table_has_keys(t))
        return take_unnamed_ends(head, t);
    if (t->matches[SOURCE] > MATCH_PARTIAL && t->matches[TARGET] > MATCH_PARTIAL)
        return true;
    const column_role *roles = t->kind->roles;
    if (!headings_are_twins(t->names[t->columns[SOURCE]], &roles[SOURCE],
                            t->names[t->columns[TARGET]], &roles[TARGET]))
        return take_unnamed_ends(head, t);
    int rivals = 0;
    for (int column = t->index_columns; column < LESSER(t->columns[SOURCE], t->columns[TARGET]);
         column++)
        rivals += !is_row_number(t->names[column]) && !is_no_end(t, column);
    return rivals < 2 || columns_ask(head, t, "two pairs of columns could be the ends");
}

columns_taken columns_describe(const table *t) {
    columns_taken all = {.among_others =
                             t->width > t->kind->keys || (t->heading.at && !t->in_comment)};
    for (int role = 0; role < MAX_ROLES; role++) {
        int column = t->columns[role];
        if (column < 0)
            continue;
        snprintf(all.taken[all.count].role, sizeof all.taken->role, "%s",
                 t->kind->roles[role].name);
        snprintf(all.taken[all.count].heading, sizeof all.taken->heading, "%.*s",
                 FIELD_TEXT(t->names[column]));
        text_make_printable(all.taken[all.count].heading);
        all.taken[all.count++].number = column + 1;
    }
    return all;
}
