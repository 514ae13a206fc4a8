/* Escaping, the styles of series, and axes. */
#include "report/html/svg.h"

#include <math.h>
#include <string.h>

void html_text(FILE *out, const char *text) {
    for (int length = 0; *text; text += GREATER(length, 1)) {
        length = text_character_bytes(text);
        /* XML has no control characters, and no U+FFFE or U+FFFF. */
        if (!length || (unsigned char)*text < ' ' ||
            (!strncmp(text, "\xef\xbf", 2) && (unsigned char)text[2] >= 0xbe))
            fputs("\xef\xbf\xbd", out);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)length, out);
    }
}

void html_element(FILE *out, const char *tag, const char *format, ...) {
    char text[2048];
    FORMAT_ARGUMENTS(text, format);
    fprintf(out, "<%s>", tag);
    html_text(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void svg_begin(FILE *out, const char *title, double width, double height) {
    fprintf(out,
            "<figure><svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%.0f\" "
            "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, "
            "sans-serif\" font-size=\"12\">",
            width, height, width, height);
    html_element(out, "title", "%s", title);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>", out);
    html_element(out, "text x=\"12\" y=\"20\" font-size=\"14\" font-weight=\"bold\"", "%s", title);
}

void svg_end(FILE *out) {
    fputs("</svg><button>Save as SVG</button></figure>\n", out);
}

void svg_label(FILE *out, double x, double y, anchor at, const char *text) {
    const char *anchors[] = {"start", "middle", "end", "middle"};
    fprintf(out, "<text transform=\"translate(%.1f %.1f)%s\" y=\"4\" text-anchor=\"%s\">", x, y,
            at == ANCHOR_UPRIGHT ? " rotate(-90)" : "", anchors[at]);
    html_text(out, text);
    fputs("</text>\n", out);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *color) {
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>", x1, y1, x2, y2, color);
}

/* Okabe and Ito's palette (2008), less its yellow, which is faint on white. */
const char *series_color(int series) {
    static const char *const colors[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                         "#000000", "#e69f00", "#56b4e9"};
    return colors[(size_t)series % COUNT_OF(colors)];
}

void svg_marker(FILE *out, int series, double x, double y, const char *tip) {
    static const char *const shapes[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                                         "m-3.2-3.2h6.4v6.4h-6.4z", "m0-4.2l4 7h-8z",
                                         "m0-4.5l4.2 4.5l-4.2 4.5l-4.2-4.5z", "m0 4.2l4-7h-8z"};
    size_t shape = (size_t)series % (2 * COUNT_OF(shapes));
    fprintf(out, "<path d=\"M%.1f %.1f%s\" stroke=\"%s\" fill=\"%s\">", x, y,
            shapes[shape % COUNT_OF(shapes)], series_color(series),
            shape < COUNT_OF(shapes) ? series_color(series) : "#fff");
    if (tip)
        html_element(out, "title", "%s", tip);
    fputs("</path>", out);
}

void svg_stroke(FILE *out, int series) {
    const char *dashes[] = {"none", "6 3", "2 2"};
    fprintf(out, " fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" stroke-dasharray=\"%s\"",
            series_color(series), dashes[(size_t)series / 7 % COUNT_OF(dashes)]);
}

void svg_legend_entry(FILE *out, int series, double x, double y, const char *label) {
    fprintf(out, "<path d=\"M%.1f %.1fh28\"", x, y);
    svg_stroke(out, series);
    fputs("/>", out);
    svg_marker(out, series, x + 14, y, NULL);
    svg_label(out, x + 34, y, ANCHOR_START, label);
}

void axis_cover(axis *a, double number) {
    a->has_zero |= number <= 0;
    if (number > 0) {
        number = fmin(fmax(number, 1e-9), 1e21);
        a->least = a->least > 0 ? fmin(a->least, number) : number;
        a->most = fmax(a->most, number);
    }
}

/* The number of the form 1, 2 or 5 times a power of ten that is next at or above, or at or below.
 */
static double round_number(double number, bool upward) {
    double unit = pow(10, floor(log10(number) + 1e-9)), digit = number / unit;
    if (upward)
        return unit * (digit <= 1.000001 ? 1 : digit <= 2.000001 ? 2 : digit <= 5.000001 ? 5 : 10);
    return unit * (digit >= 4.999999 ? 5 : digit >= 1.999999 ? 2 : 1);
}

static double linear_step(const axis *a) {
    return fmax(round_number(a->most / 6, true), a->unit == AXIS_COUNT ? 1 : 0);
}

static bool doubles(const axis *a) {
    return a->unit == AXIS_BYTES || a->unit == AXIS_COUNT;
}

void axis_round(axis *a) {
    if (a->most <= 0)
        a->least = a->most = 1;
    if (!a->logarithmic) {
        a->least = 0;
    } else if (doubles(a)) {
        a->least = exp2(floor(log2(a->least))) / (a->has_zero ? 4 : 1);
        a->most = fmax(exp2(ceil(log2(a->most))), 2 * a->least);
    } else {
        a->least = round_number(a->least / 1.05, false);
        a->most = round_number(a->most * 1.05, true);
    }
}

double axis_place(const axis *a, double number) {
    number = fmin(fmax(number, a->least), a->most);
    double share =
        a->logarithmic ? log(number / a->least) / log(a->most / a->least) : number / a->most;
    return a->from + share * (a->to - a->from);
}

short_text axis_spell(axis_unit unit, double number) {
    short_text spelled = unit == AXIS_BYTES          ? text_bytes(number)
                         : unit == AXIS_MICROSECONDS ? text_seconds(number * 1e-6)
                         : unit == AXIS_BYTE_RATE    ? text_rate(number, "B")
                                                     : text_count((int64_t)fmin(number, 9e18));
    /* "2.50 us" stays, and "2.00 us" becomes "2 us". */
    char *point = strchr(spelled.text, '.'),
         *after = point ? point + 1 + strspn(point + 1, "0") : NULL;
    if (after && *after == ' ')
        memmove(point, after, strlen(after) + 1);
    return spelled;
}

static double next_tick(const axis *a, double tick) {
    if (!a->logarithmic)
        return tick + linear_step(a);
    if (doubles(a))
        return tick * exp2(ceil(log2(a->most / a->least) / 8));
    double decades = log10(a->most / a->least);
    return decades <= 2.5 ? round_number(tick * 1.5, true)
                          : pow(10, floor(log10(tick) + 1e-9) + ceil(decades / 9));
}

void svg_tick(FILE *out, const axis *a, bool horizontal, const double across[2], double tick) {
    double at = axis_place(a, tick + 0.5 * a->of_cells);
    svg_line(out, horizontal ? at : across[0], horizontal ? across[0] : at,
             horizontal ? at : across[1], horizontal ? across[1] : at, "#ddd");
    svg_label(out, horizontal ? at : across[0] - 6, horizontal ? across[0] + 14 : at,
              horizontal ? ANCHOR_MIDDLE : ANCHOR_END,
              tick > 0 ? axis_spell(a->unit, tick).text : "0");
}

static void write_round_ticks(FILE *out, const axis *a, bool horizontal, const double across[2]) {
    double tick = a->least;
    if (a->logarithmic && doubles(a) && a->has_zero) {
        svg_tick(out, a, horizontal, across, 0);
        tick *= 4;
    } else if (a->logarithmic && !doubles(a) && a->most / a->least > pow(10, 2.5)) {
        tick = pow(10, ceil(log10(tick) - 1e-9));
    }
    while (tick <= (a->most - a->of_cells) * 1.000001) {
        svg_tick(out, a, horizontal, across, tick);
        tick = next_tick(a, tick);
    }
}

void svg_axis(FILE *out, const axis *a, bool horizontal, double across_from, double across_to,
              const char *caption) {
    if (!a->has_own_ticks)
        write_round_ticks(out, a, horizontal, (double[]){across_from, across_to});
    if (horizontal) {
        svg_line(out, a->from, across_from, a->to, across_from, "#444");
        svg_label(out, (a->from + a->to) / 2, across_from + 34, ANCHOR_MIDDLE, caption);
    } else {
        svg_line(out, across_from, a->from, across_from, a->to, "#444");
        svg_label(out, 14, (a->from + a->to) / 2, ANCHOR_UPRIGHT, caption);
    }
}
