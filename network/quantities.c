/* Each kind of value has a reader and a writer. */
#include "network/quantities.h"

#include <math.h>
#include <string.h>

#define PRINT(out, ...) text_append((out)->text, sizeof(out)->text, __VA_ARGS__)

/* Twelve digits hide rounding error, so 100ns and 0.1us are written alike, and without a tail of
 * stray digits. */
#define DIGITS "%.12g"

enum { WORD_BYTES = 64 };

/* Copies up to the next of `separators`, and moves past it. False after the last word. */
static bool next_word(const char **text, const char *separators, char word[WORD_BYTES]) {
    if (!*text)
        return false;
    size_t length = strcspn(*text, separators);
    snprintf(word, WORD_BYTES, "%.*s", length < WORD_BYTES ? (int)length : 0, *text);
    *text = (*text)[length] ? *text + length + 1 : NULL;
    return true;
}

static bool read_count(const char *text, void *field) {
    int64_t count = 0;
    if (!text_to_count(text, strlen(text), &count) || count < 1 || count > MOST_NODES)
        return false;
    *(int *)field = (int)count;
    return true;
}

static void write_count(const void *field, quantity_text *out) {
    if (*(const int *)field)
        PRINT(out, "%d", *(const int *)field);
}

static bool read_ratio(const char *text, void *field) {
    double *ratio = field, divisor = 1;
    size_t length = strcspn(text, ":/");
    const char *rest = text + length;
    if (!text_to_real(text, length, ratio) ||
        (*rest && !text_to_real(rest + 1, strlen(rest + 1), &divisor)) || divisor <= 0)
        return false;
    *ratio /= divisor;
    return *ratio >= 1 && *ratio <= MOST_PORTS;
}

static void write_number(const void *field, quantity_text *out) {
    PRINT(out, DIGITS, *(const double *)field);
}

static bool read_sides(const char *text, void *field) {
    torus_sides *sides = field;
    *sides = (torus_sides){0};
    for (char word[WORD_BYTES]; next_word(&text, "xX", word);)
        if (sides->dimensions == MOST_DIMENSIONS ||
            !read_count(word, &sides->length[sides->dimensions++]))
            return false;
    return true;
}

static void write_sides(const void *field, quantity_text *out) {
    const torus_sides *sides = field;
    for (int i = 0; i < sides->dimensions; i++)
        PRINT(out, "%s%d", i ? "x" : "", sides->length[i]);
}

static const char *const routing_names[] = {[ROUTING_MINIMAL] = "minimal",
                                            [ROUTING_STATIC] = "static",
                                            [ROUTING_VALIANT] = "valiant",
                                            [ROUTING_ADAPTIVE] = "adaptive"};

static bool read_routing(const char *text, void *field) {
    for (int i = 0; i < (int)COUNT_OF(routing_names); i++) {
        if (text_equals(text, strlen(text), routing_names[i])) {
            *(int *)field = i;
            return true;
        }
    }
    return false;
}

static void write_routing(const void *field, quantity_text *out) {
    PRINT(out, "%s", routing_names[*(const int *)field]);
}

/* The bytes a second of a unit such as GB/s, Gb/s, GiB/s, Gbit/s or Gbps. A bare prefix such as G
 * could mean bits or bytes, so it gives 0, like any unknown unit. */
static double rate_unit_bytes(const char *unit) {
    const char *prefixes = "KMGTP", *prefix = *unit == 'k' ? prefixes : strchr(prefixes, *unit);
    if (!*unit)
        return 1;
    int power = prefix ? (int)(prefix - prefixes) + 1 : 0;
    unit += power > 0;
    bool binary = power && *unit == 'i';
    double scale = pow(binary ? 1024 : 1000, power);
    static const char *const in_bytes[] = {"B/s", "Bps"}, *const in_bits[] = {"b/s", "bps"};
    unit += binary;
    for (size_t i = 0; i < COUNT_OF(in_bytes); i++) {
        if (!strcmp(unit, in_bytes[i]))
            return scale;
        if (!strcmp(unit, in_bits[i]) || !strcmp(unit, "bit/s"))
            return scale / 8;
    }
    return 0;
}

static bool read_rate(const char *text, void *field) {
    double *rate = field;
    size_t digits = strspn(text, "0123456789.eE+-");
    if (!text_to_real(text, digits, rate))
        return false;
    *rate *= rate_unit_bytes(text + digits + (text[digits] == ' '));
    return *rate >= 1e3 && *rate <= 1e18;
}

static void write_rate(const void *field, quantity_text *out) {
    double rate = *(const double *)field;
    int power = rate >= 1e12 ? 4 : rate >= 1e9 ? 3 : rate >= 1e6 ? 2 : 1;
    PRINT(out, DIGITS "%cB/s", rate / pow(1000, power), " kMGT"[power]);
}

static bool read_bytes(const char *text, void *field) {
    int64_t count = 0;
    bool valid = text_to_count(text, strlen(text), &count);
    *(double *)field = (double)count;
    return valid && count <= (int64_t)1 << 40;
}

static void write_bytes(const void *field, quantity_text *out) {
    int64_t bytes = (int64_t) * (const double *)field;
    const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    PRINT(out, "%lld%s", (long long)bytes, units[unit]);
}

static bool is_none(const char *text) {
    return text_equals(text, strlen(text), "none");
}

static bool read_limit(const char *text, void *field) {
    *(double *)field = INFINITY;
    return is_none(text) || read_bytes(text, field);
}

static void write_limit(const void *field, quantity_text *out) {
    if (isinf(*(const double *)field))
        PRINT(out, "none");
    else
        write_bytes(field, out);
}

static bool read_curve(const char *text, void *field) {
    rate_curve *curve = field;
    *curve = (rate_curve){0};
    if (is_none(text))
        return true;
    for (char word[WORD_BYTES]; next_word(&text, ":", word);) {
        int i = curve->points++;
        char *size = strchr(word, '@');
        if (size)
            *size++ = '\0';
        if (i == MOST_CURVE_POINTS || !read_rate(word, &curve->bytes_per_second[i]))
            return false;
        if (!size)
            return !i && !text;
        if (!read_bytes(size, &curve->bytes[i]) || curve->bytes[i] <= (i ? curve->bytes[i - 1] : 0))
            return false;
    }
    return true;
}

static void write_curve(const void *field, quantity_text *out) {
    const rate_curve *curve = field;
    if (!curve->points)
        PRINT(out, "none");
    for (int i = 0; i < curve->points; i++) {
        PRINT(out, "%s", i ? ":" : "");
        write_rate(&curve->bytes_per_second[i], out);
        if (curve->points > 1) {
            PRINT(out, "@");
            write_bytes(&curve->bytes[i], out);
        }
    }
}

/* A bare number would be seconds, which nobody means by `latency=100`. */
static bool read_time(const char *text, void *field) {
    double *seconds = field;
    return text_to_seconds(text, seconds) && *seconds <= 1 &&
           (*seconds == 0 || text_ends_with(text, "s"));
}

static void write_time(const void *field, quantity_text *out) {
    double seconds = *(const double *)field;
    int power = seconds >= 1e-3 ? 1 : seconds >= 1e-6 ? 2 : 3;
    PRINT(out, DIGITS "%cs", seconds * pow(1000, power), " mun"[power]);
}

static bool read_percent(const char *text, void *field) {
    return text_to_real(text, strlen(text) - text_ends_with(text, "%"), field) &&
           *(double *)field <= 1e6;
}

static void write_percent(const void *field, quantity_text *out) {
    if (*(const double *)field >= 0)
        PRINT(out, DIGITS "%%", *(const double *)field);
}

static bool read_words(const char *text, void *field) {
    snprintf(field, NETWORK_TEXT_BYTES, "%s", text);
    text_make_printable(field);
    return strlen(text) < NETWORK_TEXT_BYTES;
}

static void write_words(const void *field, quantity_text *out) {
    PRINT(out, "%s", (const char *)field);
    text_make_printable(out->text);
}

const quantity count_quantity = {"a whole number from 1 to 16,777,216", sizeof(int), read_count,
                                 write_count};
const quantity ratio_quantity = {"a ratio from 1 to 1024, as in 2 or 3:2", sizeof(double),
                                 read_ratio, write_number};
const quantity sides_quantity = {"up to 6 lengths of 1 or more, as in 8x8x8", sizeof(torus_sides),
                                 read_sides, write_sides};
const quantity routing_quantity = {"minimal, static, valiant or adaptive", sizeof(int),
                                   read_routing, write_routing};
const quantity rate_quantity = {"a rate from 1kB/s to 1000PB/s, as in 25GB/s or 200Gb/s",
                                sizeof(double), read_rate, write_rate};
const quantity curve_quantity = {
    "none, a rate, or up to 16 rates at rising sizes, as in 20GB/s@32K:8GB/s@16M",
    sizeof(rate_curve), read_curve, write_curve};
const quantity time_quantity = {"a time up to 1s with its unit, as in 100ns or 1.5us",
                                sizeof(double), read_time, write_time};
const quantity bytes_quantity = {"a size, as in 64 or 8K", sizeof(double), read_bytes, write_bytes};
const quantity limit_quantity = {"a size such as 8K, or none", sizeof(double), read_limit,
                                 write_limit};
const quantity percent_quantity = {"a percentage, as in 7.5%", sizeof(double), read_percent,
                                   write_percent};
const quantity words_quantity = {"fewer than 400 bytes of text", NETWORK_TEXT_BYTES, read_words,
                                 write_words};
