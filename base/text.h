/* Quantities to and from text, and small string helpers. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/compiler.h"

/* Returned by value, so that `text_bytes(n).text` can be an argument of printf. */
typedef struct short_text {
    char text[48];
} short_text;

short_text text_bytes(double bytes);                       /* 1.5 KiB */
short_text text_seconds(double seconds);                   /* 2.50 us */
short_text text_count(int64_t count);                      /* 45,878 */
short_text text_rate(double per_second, const char *unit); /* 38.4 MB/s, in powers of 1000 */
short_text text_real(double value); /* the shortest form that reads back exactly */

/* A whole number with an optional K, M or G (powers of 1024), then an optional "B" or "iB". */
bool text_to_count(const char *text, size_t length, int64_t *count);
/* A number of 0 or more, and nothing else. */
bool text_to_real(const char *text, size_t length, double *value);
/* A number with a unit: ns, us, ms, s or min. A bare number is in seconds. */
bool text_to_seconds(const char *text, double *seconds);

/* Writes the digits, then `after`, and returns the end. */
static inline char *text_put_integer(char *out, uint64_t number, char after) {
    int digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    for (int i = digits - 1; i >= 0; i--, number /= 10)
        out[i] = (char)('0' + number % 10);
    out[digits] = after;
    return out + digits + 1;
}

void text_append(char *text, size_t capacity, const char *format, ...) PRINTF_LIKE(3);
bool text_ends_with(const char *text, const char *suffix);           /* ignoring case */
bool text_equals(const char *text, size_t length, const char *word); /* ignoring case */
const char *text_base_name(const char *path);

/* A word is a run of letters or of digits, and a capital after a small letter begins a new one.
 * text_next_word moves `*text` to the next word and returns its length, or 0 if there is none. A
 * `list` is words separated by blanks, and is matched ignoring case. */
size_t text_next_word(const char **text, const char *end);
bool text_is_listed(const char *word, size_t length, const char *list);
bool text_has_word(const char *text, size_t length, const char *list);

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
int text_character_bytes(const char *text);
/* Replaces control characters and invalid UTF-8, which could break a line or act on a terminal. */
void text_make_printable(char *text);

/* Collects the valid names for an error about a wrong one. Set `typed`, then offer each name. */
typedef struct name_hint {
    const char *typed;
    const char *nearest;
    size_t distance;
    char text[400];
} name_hint;

void name_hint_offer(name_hint *hint, const char *name);
/* "did you mean 'x'?" if a name is close, or else the list of names. */
const char *name_hint_text(name_hint *hint);

/* In a variadic function, prints its arguments into the array `buffer`. */
#define FORMAT_ARGUMENTS(buffer, format)                      \
    do {                                                      \
        va_list arguments;                                    \
        va_start(arguments, format);                          \
        vsnprintf(buffer, sizeof(buffer), format, arguments); \
        va_end(arguments);                                    \
    } while (0)
