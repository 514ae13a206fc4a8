/* Splits text into lines and fields. */
#include "io/fields.h"

#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"

size_t next_line_start(const char *text, size_t from, size_t end) {
    /* Search a short stretch at a time. Otherwise, in a file with no LF, every line would search to
     * the end of the text for one. */
    enum { STRETCH_BYTES = 512 };
    for (const char *found = NULL; !found && from < end;) {
        size_t bytes = LESSER(end - from, (size_t)STRETCH_BYTES);
        const char *feed = memchr(text + from, '\n', bytes),
                   *cr = memchr(text + from, '\r', feed ? (size_t)(feed - text) - from : bytes);
        found = cr ? cr : feed;
        from = found ? (size_t)(found - text) : from + bytes;
    }
    if (from + 1 < end && text[from] == '\r' && text[from + 1] == '\n')
        from++;
    return LESSER(from + 1, end);
}

size_t whole_lines_bytes(const char *text, size_t bytes) {
    /* A last CR may be half of a CRLF. */
    if (bytes && text[bytes - 1] == '\r')
        bytes--;
    while (bytes && !is_line_end(text[bytes - 1]))
        bytes--;
    return bytes;
}

size_t end_last_line(char *text, size_t bytes) {
    if (bytes && !is_line_end(text[bytes - 1]))
        text[bytes++] = '\n';
    return bytes;
}

bool block_fault(text_block *block, const char *format, ...) {
    FORMAT_ARGUMENTS(block->fault, format);
    return false;
}

bool next_row(text_block *block, char separator, row *line) {
    if (block->at >= block->end)
        return false;
    const char *start = block->at;
    block->at += next_line_start(start, 0, (size_t)(block->end - start));
    block->lines++;
    *line = (row){start, block->at, separator};
    while (line->end > start && is_line_end(line->end[-1]))
        line->end--;
    return true;
}

void skip_rows(text_block *block, int64_t count) {
    for (row line; count > 0 && next_row(block, SEPARATOR_BLANK, &line);)
        count--;
}

bool next_data_row(text_block *block, char separator, row *line) {
    while (next_row(block, separator, line))
        if (!row_is_blank(*line) && !row_is_comment(*line))
            return true;
    return false;
}

/* Blanks include the no-break space, a byte-order mark and DOS's end-of-file mark. */
static size_t blank_bytes(const char *at, const row *line) {
    size_t left = (size_t)(line->end - at);
    if (!left || (*at == '\t' && line->separator == '\t'))
        return 0;
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == '\x1a' || *at == '\xa0')
        return 1;
    if (*at >= '!' && *at <= '~')
        return 0;
    return left >= 2 && !memcmp(at, "\xc2\xa0", 2)       ? 2
           : left >= 3 && !memcmp(at, "\xef\xbb\xbf", 3) ? 3
                                                         : 0;
}

static const char *skip_blanks(const char *at, const row *line) {
    for (size_t bytes = 0; (bytes = blank_bytes(at, line));)
        at += bytes;
    return at;
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static const char *skip_punctuation(const char *at, const row *line, const char *set) {
    while ((at = skip_blanks(at, line)) < line->end && is_one_of(*at, set))
        at++;
    return at;
}

#define SPREADSHEET_PUNCTUATION "\t,;|\""

bool row_is_blank(row line) {
    return skip_punctuation(line.at, &line, SPREADSHEET_PUNCTUATION) == line.end;
}

/* A spreadsheet's error value, such as #N/A, begins like a comment but must be reported as a bad
 * cell. */
static bool is_error_value(const char *at, const row *line) {
    const char *values[] = {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if ((size_t)(line->end - at) >= strlen(values[i]) &&
            !memcmp(at, values[i], strlen(values[i])))
            return true;
    return false;
}

static bool begins_comment(const char *at, const row *line) {
    return *at == '%' || (*at == '#' && !is_error_value(at, line));
}

bool row_is_comment(row line) {
    const char *at = skip_punctuation(line.at, &line, "\t\"");
    return at < line.end && (begins_comment(at, &line) || (*at == '/' && at[1] == '/'));
}

char row_guess_separator(row line) {
    /* Only what follows the first field counts: further on, a comma may be a decimal mark or part
     * of a label. */
    line.separator = SEPARATOR_BLANK;
    const char *at = skip_punctuation(line.at, &line, "\"'");
    for (bool quoted = at > line.at && is_one_of(at[-1], "\"'"); at < line.end; at++) {
        if (quoted) {
            quoted = !is_one_of(*at, "\"'");
            continue;
        }
        const char *after = skip_blanks(at, &line);
        if (after < line.end && is_one_of(*after, ";|"))
            return *after;
        if (after < line.end && *after == ',') {
            /* In "12,0;13,0" the comma is a decimal mark within an id, and no separator. */
            size_t zeros = strspn(after + 1, "0");
            const char *next = after + 1 + zeros;
            if (!zeros || !is_one_of(*next, "; \t") || !isdigit((unsigned char)next[1]))
                return ',';
        } else if (after > at) {
            break;
        }
    }
    return SEPARATOR_BLANK;
}

static field trimmed(const char *start, const char *end, const row *line) {
    const row inside = {start, end, line->separator};
    start = skip_blanks(start, &inside);
    const char *last = start;
    for (const char *at = start; at < end; at = skip_blanks(at, &inside))
        last = ++at;
    return (field){start, (size_t)(last - start)};
}

static bool ends_field(const char *at, const row *line) {
    if (at == line->end || *at == line->separator)
        return true;
    if (!blank_bytes(at, line))
        return false;
    /* Blanks then '#' begin a comment under any separator. */
    return line->separator == SEPARATOR_BLANK || (at + 1 < line->end && at[1] == '#');
}

/* The closing quote, or NULL. A doubled quote stands for itself. */
static const char *closing_quote(const char *open, const row *line) {
    for (const char *at = open + 1; at < line->end; at++)
        if (*at == *open && (++at == line->end || *at != *open))
            return ends_field(at, line) || ends_field(skip_blanks(at, line), line) ? at - 1 : NULL;
    return NULL;
}

bool row_next(row *line, field *next) {
    const char *start = skip_blanks(line->at, line);
    bool after_blank = start > line->at || line->separator == SEPARATOR_BLANK;
    if (start == line->end || (after_blank && begins_comment(start, line)))
        return false;
    const char *quote = *start == '"' || *start == '\'' ? closing_quote(start, line) : NULL;
    /* NetworkX writes an edge's attributes as a dictionary, with blanks and commas in it. */
    const char *end = quote ? quote + 1 : *start == '{' ? line->end : start;
    while (!ends_field(end, line))
        end++;
    *next = quote ? trimmed(start + 1, quote, line) : trimmed(start, end, line);
    line->at = end + (end < line->end && *end == line->separator);
    return true;
}

int row_split(row line, field *fields, int capacity) {
    int count = 0, seen = 0;
    for (int i = 0; i < capacity; i++)
        fields[i] = (field){"", 0};
    for (field next; row_next(&line, &next); seen++) {
        if (seen < capacity)
            fields[seen] = next;
        count = next.length ? seen + 1 : count;
    }
    return count;
}

int row_count_cells(row line) {
    int cells = 0;
    for (field next; row_next(&line, &next);)
        cells++;
    return cells + (cells && line.separator != SEPARATOR_BLANK && line.at[-1] == line.separator);
}

bool field_is(field f, const char *word) {
    return text_equals(f.text, f.length, word);
}

int row_split_words(row line, field *fields, int capacity) {
    int count = 0;
    for (int i = 0; i < capacity; i++)
        fields[i] = (field){"", 0};
    for (const char *at = line.at;
         (at = skip_punctuation(at, &line, SPREADSHEET_PUNCTUATION)) < line.end; count++) {
        const char *start = at;
        while (at < line.end && !blank_bytes(at, &line) && !is_one_of(*at, SPREADSHEET_PUNCTUATION))
            at++;
        if (count < capacity)
            fields[count] = (field){start, (size_t)(at - start)};
    }
    return count;
}

uint64_t row_hash(row line) {
    field whole = trimmed(line.at, line.end, &line);
    uint64_t hash = 1;
    for (size_t i = 0; i < whole.length; i++)
        hash = random_at(hash, (unsigned char)whole.text[i]);
    return hash;
}
