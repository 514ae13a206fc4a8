/* Reads the nodes' names as schedulers and launchers list them: with Slurm's ranges, with counts of
 * slots, under a heading, or once for each core. */
#include <ctype.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "io/table.h"
#include "io/whole_text.h"
#include "traffic/placement/placement.h"

/* Repeated names do not fill the list, so a huge range of them needs a limit of its own. */
enum { MOST_NAMES = 1 << 24 };

static const column_role host_role = {
    "host",
    "nodelist hostname hostnames host hosts nodename node nodes machine machines server servers",
    "name",
    "list name names reason",
    "nodelist",
    .ranked = true};

typedef struct host_reader {
    context *ctx;
    text_block *block;
    host_list *hosts;
    int needed, met;
    bool has_words; /* some word is not a number, so numbers are indices or counts */
    bool has_lines; /* several lines: unlike words on one line may be columns */
    void *seen;     /* a tree of the names in `hosts` */
    char name[HOST_NAME_BYTES];
} host_reader;

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

static void keep_name(void *name) {
    (void)name;
}

static bool is_full(const host_reader *r) {
    return r->hosts->count == r->needed || r->ctx->failure.status;
}

static bool add_name(host_reader *r) {
    char *name = r->hosts->names[r->hosts->count];
    memcpy(name, r->name, sizeof r->name);
    char **found = tsearch(name, &r->seen, compare_names);
    if (!found)
        context_fail(r->ctx, STATUS_NO_MEMORY, "out of memory for the hosts' names");
    r->hosts->count += found && *found == name;
    return ++r->met < MOST_NAMES ||
           block_fault(r->block, "the list passes the limit of 2^24 names");
}

static bool read_digits(const char **at, const char *end, int64_t *number, int *width) {
    const char *start = *at;
    while (*at < end && isdigit((unsigned char)**at))
        ++*at;
    *width = (int)(*at - start);
    return *width < 19 && (*number = field_whole_number((field){start, (size_t)*width})) >= 0;
}

/* Expands the ranges in the rest of the word, after the `used` bytes already in r->name, and adds
 * each name. Each range adds at least a byte to the name, which bounds the recursion. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool expand(host_reader *r, size_t used, const char *at, const char *end) {
    for (; at < end && *at != '['; at++) {
        if (used + 1 >= HOST_NAME_BYTES ||
            !(isalnum((unsigned char)*at) || (*at && strchr("-_.", *at))))
            return false;
        r->name[used++] = *at;
    }
    r->name[used] = '\0';
    if (at == end)
        return used && add_name(r);
    const char *close = memchr(at, ']', (size_t)(end - at));
    while (close && at < close && !is_full(r)) {
        int64_t low = 0, high = 0;
        int width = 0;
        at++;
        if (!read_digits(&at, close, &low, &width))
            return false;
        high = low;
        if (*at == '-' && (at++, !read_digits(&at, close, &high, &(int){0})))
            return false;
        if (high < low || (at < close && *at != ','))
            return false;
        for (int64_t number = low; number <= high && !is_full(r); number++) {
            size_t grown = used + (size_t)snprintf(r->name + used, HOST_NAME_BYTES - used, "%0*lld",
                                                   width, (long long)number);
            if (grown >= HOST_NAME_BYTES || !expand(r, grown, close + 1, end))
                return false;
        }
    }
    return close;
}

/* A comma between brackets is part of a range. */
static bool next_word(row *line, field *word) {
    if (!row_split_words(*line, word, 1) || word->text[0] == '#')
        return false;
    const char *end = word->text + word->length;
    for (const char *open = NULL, *close = NULL;
         (open = memrchr(word->text, '[', (size_t)(end - word->text))) &&
         (close = memchr(open, ']', (size_t)(line->end - open))) && close >= end;) {
        field tail;
        row_split_words((row){close, line->end, SEPARATOR_BLANK}, &tail, 1);
        end = tail.text + tail.length;
    }
    word->length = (size_t)(end - word->text);
    line->at = end;
    return true;
}

/* MPICH writes a host's slots after a colon. */
static bool read_host(host_reader *r, field word) {
    const char *colon = memchr(word.text, ':', word.length), *end = word.text + word.length;
    bool has_slots = colon && field_whole_number((field){colon + 1, (size_t)(end - colon - 1)}) > 0;
    return expand(r, 0, word.text, has_slots ? colon : end) ||
           (!r->block->fault[0] &&
            block_fault(r->block, "'%.*s' is no host name, and no range such as n[01-04]",
                        FIELD_TEXT(word)));
}

static size_t leading_letters(field word) {
    size_t letters = 0;
    while (letters < word.length && isalpha((unsigned char)word.text[letters]))
        letters++;
    return letters;
}

/* Open MPI writes "slots=2" after a name. */
static bool read_words(host_reader *r, row line) {
    field word, first = {0};
    while (!is_full(r) && next_word(&line, &word)) {
        if ((r->has_words && field_whole_number(word) >= 0) ||
            (first.text && memchr(word.text, '=', word.length)))
            continue;
        first = first.text ? first : word;
        size_t letters = leading_letters(first);
        if (r->has_lines &&
            (letters != leading_letters(word) || strncmp(first.text, word.text, letters) != 0))
            return block_fault(r->block,
                               "'%.*s' and '%.*s' may be two hosts or two columns; put one name on "
                               "each line, or head its column 'hostname'",
                               FIELD_TEXT(first), FIELD_TEXT(word));
        if (!read_host(r, word))
            return false;
    }
    return true;
}

/* Skips a first line that has a word such as "hostname". Returns the column of the names, or -1 if
 * the lines are not in columns. */
static int read_heading(text_block *block, char *separator) {
    text_block rest = *block;
    field names[MAX_TABLE_COLUMNS];
    row heading, first;
    if (!next_data_row(&rest, SEPARATOR_BLANK, &heading))
        return -1;
    text_block below = rest;
    bool has_index = *heading.at == ',' || !strncmp(heading.at, "\"\",", 3);
    *separator = heading.separator = (char)(has_index ? ',' : row_guess_separator(heading));
    int count = row_split(heading, names, MAX_TABLE_COLUMNS);
    int column = headings_find(&host_role, names, LESSER(count, MAX_TABLE_COLUMNS)).column;
    column = column < 0 && count == 2 && !names[0].length ? 1 : column;
    if (column < 0 || !next_data_row(&below, heading.separator, &first))
        return -1;
    *block = rest;
    return count > 1 && row_split(first, NULL, 0) >= count ? column : -1;
}

static void read_hosts(host_reader *r) {
    char separator = SEPARATOR_BLANK;
    int column = read_heading(r->block, &separator), lines = 0;
    text_block ahead = *r->block;
    row line;
    for (field word; lines < 2 && next_data_row(&ahead, SEPARATOR_BLANK, &line); lines++)
        while (next_word(&line, &word))
            r->has_words |= field_whole_number(word) < 0;
    r->has_lines = lines > 1 && column < 0;
    while (!is_full(r) && next_data_row(r->block, separator, &line)) {
        field fields[MAX_TABLE_COLUMNS];
        row_split(line, fields, column + 1);
        if (column >= 0)
            line = (row){fields[column].text, fields[column].text + fields[column].length};
        line.separator = SEPARATOR_BLANK;
        if (!read_words(r, line))
            return;
    }
}

int host_list_read(context *ctx, const char *given, int needed, host_list *hosts) {
    *hosts = (host_list){0, context_allocate(ctx, (size_t)needed, HOST_NAME_BYTES)};
    whole_text text = {ctx, "--hosts"};
    size_t length = strlen(given);
    if (strchr(given, '/') || !access(given, F_OK)) {
        whole_text_open(ctx, given, &text);
    } else if ((text.bytes = NEW(ctx, char, length + 1 + BLOCK_PADDING))) {
        memcpy(text.bytes, given, length + 1);
        text.rest = (text_block){text.bytes, text.bytes + end_last_line(text.bytes, length)};
    }
    host_reader r = {ctx, &text.rest, hosts, needed};
    if (!ctx->failure.status)
        read_hosts(&r);
    tdestroy(r.seen, keep_name);
    if (!whole_text_close(&text) && hosts->count < needed)
        context_fail(ctx, STATUS_BAD_INPUT, "--hosts names %d hosts, and the placement needs %d",
                     hosts->count, needed);
    return ctx->failure.status;
}
