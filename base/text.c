/* Quantities to and from text, and small string helpers. */
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int decimals_for_three_digits(double value) {
    return value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

short_text text_bytes(double bytes) {
    const char *units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    short_text out;
    int decimals = bytes == floor(bytes) ? 0 : decimals_for_three_digits(bytes);
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, bytes, units[unit]);
    return out;
}

short_text text_seconds(double seconds) {
    const char *units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; fabs(seconds) < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals_for_three_digits(fabs(seconds)),
             seconds, units[unit]);
    return out;
}

short_text text_rate(double per_second, const char *unit) {
    const char *prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; per_second >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        per_second /= 1000;
    short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s%s/s",
             per_second == 0 ? 0 : decimals_for_three_digits(per_second), per_second,
             prefixes[prefix], unit);
    return out;
}

short_text text_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%lld", (long long)count);
    short_text out = {""};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

short_text text_real(double value) {
    short_text out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

/* Reads a leading plain decimal number; strtod alone would take "nan", signs and hexadecimal. */
static size_t leading_number(const char *text, size_t length, long double *value) {
    char copy[64], *end = NULL;
    size_t used = 0;
    while (used < length && used + 1 < sizeof copy && text[used] &&
           strchr("0123456789.eE+-", text[used]))
        used++;
    memcpy(copy, text, used);
    copy[used] = '\0';
    if (!isdigit((unsigned char)copy[0]) && copy[0] != '.')
        return 0;
    *value = strtold(copy, &end);
    return isfinite((double)*value) ? (size_t)(end - copy) : 0;
}

bool text_to_count(const char *text, size_t length, int64_t *count) {
    long double value = 0;
    size_t used = leading_number(text, length, &value);
    if (!used)
        return false;
    const char *prefixes = "KMG";
    const char *prefix =
        used < length && text[used] ? strchr(prefixes, toupper((unsigned char)text[used])) : NULL;
    if (prefix) {
        value = ldexpl(value, 10 * (int)(prefix - prefixes + 1));
        used++;
    }
    const char *rest = text + used;
    length -= used;
    if (length && !text_equals(rest, length, "B") && !(prefix && text_equals(rest, length, "iB")))
        return false;
    if (value != floorl(value) || value >= 0x1p63L)
        return false;
    *count = (int64_t)value;
    return true;
}

bool text_to_real(const char *text, size_t length, double *value) {
    long double number = 0;
    if (!length || leading_number(text, length, &number) != length)
        return false;
    *value = (double)number;
    return true;
}

bool text_to_seconds(const char *text, double *seconds) {
    const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},      {"s", 1},     {"ms", 1e-3}, {"us", 1e-6},
                 {"µs", 1e-6}, {"ns", 1e-9}, {"min", 60}};
    long double number = 0;
    size_t used = leading_number(text, strlen(text), &number);
    for (size_t i = 0; used && i < COUNT_OF(units); i++) {
        if (!strcmp(text + used, units[i].name)) {
            *seconds = (double)number * units[i].seconds;
            return true;
        }
    }
    return false;
}

void text_append(char *text, size_t capacity, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && !strcasecmp(text + length - wanted, suffix);
}

bool text_equals(const char *text, size_t length, const char *word) {
    return strlen(word) == length && !strncasecmp(text, word, length);
}

const char *text_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A byte beyond ASCII is part of a letter. */
static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || (unsigned char)c > 127;
}

size_t text_next_word(const char **text, const char *end) {
    while (*text < end && !is_in_word(**text))
        ++*text;
    const char *at = *text + (*text < end);
    for (; at < end && is_in_word(*at); at++) {
        unsigned char before = (unsigned char)at[-1], now = (unsigned char)*at;
        if (!isdigit(before) != !isdigit(now) || (islower(before) && isupper(now)))
            break;
    }
    return (size_t)(at - *text);
}

bool text_is_listed(const char *word, size_t length, const char *list) {
    for (size_t listed = 0; *list; list += listed + (list[listed] == ' '))
        if ((listed = strcspn(list, " ")) == length && !strncasecmp(word, list, length))
            return true;
    return false;
}

bool text_has_word(const char *text, size_t length, const char *list) {
    const char *end = text + length;
    for (size_t word = 0; (word = text_next_word(&text, end)); text += word)
        if (text_is_listed(text, word, list))
            return true;
    return false;
}

int text_character_bytes(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    int length = bytes[0] >= 0xf8   ? 0
                 : bytes[0] >= 0xf0 ? 4
                 : bytes[0] >= 0xe0 ? 3
                 : bytes[0] >= 0xc0 ? 2
                                    : 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void text_make_printable(char *text) {
    while (*text) {
        int length = text_character_bytes(text);
        if (*text == '\n' || *text == '\t')
            *text = ' ';
        else if (!length || iscntrl((unsigned char)*text))
            *text = '?';
        text += GREATER(length, 1);
    }
}

/* Levenshtein's distance, over at most the first 32 letters of each word. */
static size_t edit_distance(const char *a, const char *b) {
    size_t row[33], a_length = strnlen(a, 32), b_length = strnlen(b, 32);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            size_t stretched = LESSER(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = LESSER(replaced, stretched);
        }
    }
    return row[b_length];
}

void name_hint_offer(name_hint *hint, const char *name) {
    size_t distance = edit_distance(hint->typed, name), typed_length = strlen(hint->typed);
    if (typed_length >= 3 && !strncasecmp(hint->typed, name, typed_length))
        distance = LESSER(distance, 1);
    if (!hint->nearest || distance < hint->distance) {
        hint->nearest = name;
        hint->distance = distance;
    }
    text_append(hint->text, sizeof hint->text, "%s%s", hint->text[0] ? ", " : "choose from ", name);
}

const char *name_hint_text(name_hint *hint) {
    if (hint->nearest && hint->distance <= (strlen(hint->nearest) + 2) / 3)
        snprintf(hint->text, sizeof hint->text, "did you mean '%s'?", hint->nearest);
    return hint->text;
}
