/* Text and charts. A chart has only presentation attributes, so it stands alone when it is saved.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/text.h"

/* Fit for an element's content or a quoted attribute, in HTML and XML alike. */
void html_text(FILE *out, const char *text);
void html_element(FILE *out, const char *tag, const char *format, ...) PRINTF_LIKE(3);

void svg_begin(FILE *out, const char *title, double width, double height);
void svg_end(FILE *out);

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END, ANCHOR_UPRIGHT } anchor;

/* Centred on `y`. Upright text reads from bottom to top. */
void svg_label(FILE *out, double x, double y, anchor at, const char *text);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *color);

/* Colour, marker and dashes all follow from a series' number, so no one of them is needed. */
const char *series_color(int series);
void svg_marker(FILE *out, int series, double x, double y, const char *tip);
/* Writes the attributes of a series' line. */
void svg_stroke(FILE *out, int series);
void svg_legend_entry(FILE *out, int series, double x, double y, const char *label);

typedef enum { AXIS_COUNT, AXIS_BYTES, AXIS_MICROSECONDS, AXIS_BYTE_RATE } axis_unit;

/* `from` and `to` are the pixels of its two ends. */
typedef struct axis {
    axis_unit unit;
    bool logarithmic;
    double from, to;
    double least, most; /* start as 0 */
    bool of_cells;      /* whole number i covers i to i + 1, and its tick is in the middle */
    bool has_zero;      /* on a logarithmic axis, it then gets a place before the least */
    bool has_own_ticks; /* the caller writes them */
} axis;

void axis_cover(axis *a, double number);
/* Call once all numbers are covered. */
void axis_round(axis *a);
double axis_place(const axis *a, double number);
short_text axis_spell(axis_unit unit, double number);

/* One tick with its grid line. */
void svg_tick(FILE *out, const axis *a, bool horizontal, const double across[2], double tick);

/* Ticks, a grid across the other axis, and a caption. `across` is where that one begins and ends.
 */
void svg_axis(FILE *out, const axis *a, bool horizontal, double across_from, double across_to,
              const char *caption);
