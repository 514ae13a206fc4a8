/* Turns fields into ids and weights, or says exactly why not. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/fields.h"

enum { LONGEST_NUMBER = 400 };

/* [sign] whole [mark fraction] [exponent] */
typedef struct decimal {
    bool negative, has_exponent;
    field whole, fraction;
    char mark;
    long exponent;
} decimal;

static field take_digits(const char **at, const char *end) {
    const char *start = *at;
    while (*at < end && isdigit((unsigned char)**at))
        ++*at;
    return (field){start, (size_t)(*at - start)};
}

static bool take_sign(const char **at, const char *end) {
    if (end - *at >= 3 && !memcmp(*at, "\xe2\x88\x92", 3)) {
        *at += 3;
        return true;
    }
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool split_decimal(field f, decimal *number) {
    const char *at = f.text, *end = at + f.length;
    *number = (decimal){.negative = take_sign(&at, end), .fraction = {"", 0}};
    number->whole = take_digits(&at, end);
    if (at < end && (*at == '.' || *at == ',')) {
        number->mark = *at++;
        number->fraction = take_digits(&at, end);
    }
    /* Fortran writes D for a double's exponent. */
    if (at < end && (tolower((unsigned char)*at) == 'e' || tolower((unsigned char)*at) == 'd')) {
        at++;
        bool negative = take_sign(&at, end);
        field digits = take_digits(&at, end);
        if (!digits.length || digits.length > 4)
            return false;
        for (size_t i = 0; i < digits.length; i++)
            number->exponent =
                10 * number->exponent + (negative ? -1 : 1) * (long)(digits.text[i] - '0');
        number->has_exponent = true;
    }
    return at == end && number->whole.length + number->fraction.length > 0 &&
           f.length <= LONGEST_NUMBER;
}

bool field_is_numeric(field f) {
    const char *at = f.text, *end = at + f.length;
    take_sign(&at, end);
    at += at < end && (*at == '.' || *at == ',');
    if (at == end || !isdigit((unsigned char)*at))
        return false;
    while (at < end && *at && strchr("0123456789.,eEdD+-", *at))
        at++;
    return at == end;
}

/* Whether the mark could separate thousands: "1,234" and "1.234" mean 1234 in some countries, and a
 * little over 1 in others. */
static bool may_be_grouped(const decimal *number, char mark) {
    return number->mark == mark && !number->has_exponent && number->fraction.length == 3 &&
           number->whole.length >= 1 && number->whole.length <= 3 && number->whole.text[0] != '0';
}

bool field_to_integer(text_block *block, field f, const char *what, uint64_t *value) {
    decimal number;
    if (!f.length)
        return block_fault(block, "the %s is missing", what);
    if (!split_decimal(f, &number))
        return block_fault(block, "'%.*s' is not a %s, which is a whole number from 0 to 2^63 - 1",
                           FIELD_TEXT(f), what);
    if ((may_be_grouped(&number, ',') && block->decimal != DECIMAL_COMMA) ||
        (may_be_grouped(&number, '.') && block->decimal != DECIMAL_POINT))
        return block_fault(block,
                           "the mark in %s '%.*s' may stand for decimals or thousands; save the "
                           "file with plain whole numbers, or give --decimal",
                           what, FIELD_TEXT(f));
    long digits = (long)(number.whole.length + number.fraction.length),
         point = (long)number.whole.length + number.exponent;
    /* R writes 100000 as 1e+05, which is exact; a spreadsheet's 1.23457E+11 is not. */
    if (point > digits && number.fraction.length)
        return block_fault(block,
                           "%s '%.*s' has been rounded, as spreadsheets do to long numbers; save "
                           "it with all its digits",
                           what, FIELD_TEXT(f));
    *value = 0;
    for (long i = 0; i < GREATER(digits, point); i++) {
        size_t at = (size_t)i;
        unsigned digit = i >= digits
                             ? 0
                             : (unsigned)((at < number.whole.length
                                               ? number.whole.text[at]
                                               : number.fraction.text[at - number.whole.length]) -
                                          '0');
        if (i >= point && digit)
            return block_fault(block, "%s '%.*s' is not a whole number", what, FIELD_TEXT(f));
        if (i<point && * value>((uint64_t)INT64_MAX - digit) / 10)
            return block_fault(block, "%s '%.*s' is above the limit of 2^63 - 1", what,
                               FIELD_TEXT(f));
        if (i < point)
            *value = 10 * *value + digit;
    }
    return !number.negative || !*value ||
           block_fault(block, "%s '%.*s' is negative", what, FIELD_TEXT(f));
}

int64_t field_whole_number(field f) {
    text_block unused;
    unused.decimal = DECIMAL_AUTO;
    uint64_t value = 0;
    return f.length && field_is_numeric(f) && field_to_integer(&unused, f, "", &value)
               ? (int64_t)value
               : -1;
}

bool field_to_count(text_block *block, field f, const char *what, int64_t *value) {
    uint64_t count = 0;
    bool valid = field_to_integer(block, f, what, &count);
    *value = (int64_t)count;
    return valid;
}

bool field_to_vertex(text_block *block, field f, int64_t vertices, uint64_t *vertex) {
    if (!field_to_integer(block, f, "vertex id", vertex))
        return false;
    if (*vertex < 1 || *vertex > (uint64_t)vertices)
        return block_fault(block, "vertex %llu is outside 1..%lld%s", (unsigned long long)*vertex,
                           (long long)vertices, *vertex ? "" : "; this format counts from 1");
    --*vertex;
    return true;
}

/* The value in NetworkX's {'weight': 4} or {'weight': np.float64(4)}, or 1 if there is none. */
static field dictionary_weight(field f) {
    const char *end = f.text + f.length, *at = memmem(f.text, f.length, "'weight':", 9);
    if (!at)
        at = memmem(f.text, f.length, "\"weight\":", 9);
    if (!at)
        return (field){"1", 1};
    for (at += 9; at < end && *at == ' ';)
        at++;
    const char *stop = at;
    while (stop < end && *stop != ',' && *stop != '}')
        stop++;
    const char *call = memchr(at, '(', (size_t)(stop - at));
    if (call && !strncmp(at, "np.", 3) && stop[-1] == ')')
        return (field){call + 1, (size_t)(stop - call - 2)};
    return (field){at, (size_t)(stop - at)};
}

/* Drops thousands separators, if they are where they should be: after 1 to 3 digits, then every 3.
 */
static field without_groups(field f, char group, char copy[LONGEST_NUMBER]) {
    size_t kept = 0, run = 0, groups = 0, i = 0;
    if (f.length > LONGEST_NUMBER)
        return f;
    if (f.length && (f.text[0] == '-' || f.text[0] == '+'))
        copy[kept++] = f.text[i++];
    if (i < f.length && f.text[i] == '0')
        return f;
    for (; i < f.length && (isdigit((unsigned char)f.text[i]) || f.text[i] == group); i++) {
        if (f.text[i] != group) {
            copy[kept++] = f.text[i];
            run++;
            continue;
        }
        if (groups++ ? run != 3 : run < 1 || run > 3)
            return f;
        run = 0;
    }
    if (!groups || run != 3)
        return f;
    memcpy(copy + kept, f.text + i, f.length - i);
    return (field){copy, kept + f.length - i};
}

/* With both marks in one number, the later is the decimal one. */
static decimal_mark later_mark(field f) {
    const char *comma = memrchr(f.text, ',', f.length), *point = memrchr(f.text, '.', f.length);
    return !comma || !point ? DECIMAL_AUTO : comma > point ? DECIMAL_COMMA : DECIMAL_POINT;
}

static bool refuse_mark(text_block *block, field f, decimal_mark mark) {
    bool comma = mark == DECIMAL_COMMA;
    return block_fault(block,
                       "'%.*s' has a decimal %s, but --decimal or the first rows give this file a "
                       "decimal %s; write all its numbers one way",
                       FIELD_TEXT(f), comma ? "point" : "comma", comma ? "comma" : "point");
}

bool field_to_weight(text_block *block, field f, decimal_mark mark, double *weight) {
    char ungrouped[LONGEST_NUMBER], text[LONGEST_NUMBER + 32];
    decimal number;
    if (f.length && f.text[0] == '{' && f.text[f.length - 1] == '}') {
        f = dictionary_weight(f);
        mark = DECIMAL_POINT;
    }
    if (!f.length)
        return block_fault(block, "the weight is missing; fill it in, or use --ignore-weights");
    decimal_mark own = later_mark(f);
    if (own && mark && own != mark)
        return refuse_mark(block, f, mark);
    mark = own ? own : mark;
    if (!split_decimal(mark == DECIMAL_AUTO
                           ? f
                           : without_groups(f, mark == DECIMAL_COMMA ? '.' : ',', ungrouped),
                       &number))
        return block_fault(
            block, "weight '%.*s' is not a finite number; correct it, or use --ignore-weights",
            FIELD_TEXT(f));
    if (mark && number.mark == (mark == DECIMAL_COMMA ? '.' : ','))
        return refuse_mark(block, f, mark);
    block->has_points |= number.mark == '.';
    block->has_commas |= number.mark == ',';
    if (mark == DECIMAL_AUTO && may_be_grouped(&number, ','))
        return block_fault(
            block,
            "the comma in weight '%.*s' may mark decimals or thousands; say which with "
            "--decimal comma or --decimal point",
            FIELD_TEXT(f));
    snprintf(text, sizeof text, "%s%.*s.%.*se%ld", number.negative ? "-" : "",
             (int)number.whole.length, number.whole.text, (int)number.fraction.length,
             number.fraction.text, number.exponent);
    *weight = strtod(text, NULL);
    return isfinite(*weight) ||
           block_fault(block, "weight '%.*s' is too large for a double", FIELD_TEXT(f));
}

decimal_mark fields_guess_decimal(text_block head, char separator, int weight_column) {
    enum { ROWS_SEEN = 1000 };
    bool grouped_commas = false, points = false;
    row line;
    for (int rows = 0; rows < ROWS_SEEN && next_data_row(&head, separator, &line); rows++) {
        field f;
        decimal number;
        for (int column = 0; row_next(&line, &f); column++) {
            if (weight_column >= 0 && column != weight_column)
                continue;
            if (field_is_numeric(f) && later_mark(f))
                return later_mark(f);
            if (!split_decimal(f, &number) || !number.mark)
                continue;
            if (!may_be_grouped(&number, number.mark))
                return number.mark == ',' ? DECIMAL_COMMA : DECIMAL_POINT;
            *(number.mark == '.' ? &points : &grouped_commas) = true;
        }
    }
    if (grouped_commas && points != (separator == ';'))
        return points ? DECIMAL_POINT : DECIMAL_COMMA;
    return DECIMAL_AUTO;
}
