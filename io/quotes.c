/* Only a pair of quotes that encloses a whole field counts, so a stray one, as in 12" for inches,
 * joins nothing. */
#include "io/quotes.h"

#include <string.h>

#include "io/fields.h"

static bool is_boundary(char c) {
    return c && strchr(",;|\t\r\n", c);
}

/* The next quote that begins a field, or NULL. */
static const char *next_opening(const char *text, const char *at, const char *end) {
    for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *before = at;
        while (before > text && before[-1] == ' ')
            before--;
        if (before == text || is_boundary(before[-1]))
            break;
    }
    return at;
}

static const char *closing_of(const char *opening, const char *end) {
    const char *at = opening + 1;
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at;
}

bool row_has_open_quote(row line) {
    for (const char *at = line.at; (at = next_opening(line.at, at, line.end)); at++)
        if (!(at = closing_of(at, line.end)))
            return true;
    return false;
}

/* Moves the line breaks between the two quotes to the end of the row. Returns the closing quote's
 * new position. */
static size_t join(char *text, size_t opening, size_t closing, size_t bytes) {
    size_t kept = opening, breaks = 0, at = opening, moved = closing;
    for (; at < closing || (at < bytes && !is_line_end(text[at])); at++) {
        breaks += text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
        moved = at == closing ? kept : moved;
        if (!is_line_end(text[at]))
            text[kept++] = text[at];
    }
    memset(text + kept, ' ', at - kept);
    memset(text + kept, '\n', breaks);
    return moved;
}

size_t quotes_join_rows(char *text, size_t bytes, bool more) {
    const char *end = text + bytes;
    for (const char *at = text; (at = next_opening(text, at, end)); at++) {
        const char *closing = closing_of(at, end), *start = at;
        size_t opening = (size_t)(at - text), inside = (size_t)((closing ? closing : end) - at);
        if (closing && next_line_start(at, 0, inside + 1) > inside) {
            at = closing;
            continue;
        }
        while (start > text && !is_line_end(start[-1]))
            start--;
        if (row_is_comment((row){start, at + 1, SEPARATOR_BLANK}))
            continue;
        if (!closing)
            return more && start > text ? (size_t)(start - text) : bytes;
        if (closing + 1 == end || is_boundary(closing[1]))
            at = text + join(text, opening, opening + inside, bytes);
    }
    return bytes;
}
