/* Aligned tables with readable units. Widths are fixed, so that rows can appear as they finish. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/writers.h"

static bool is_shown(const column *c, unsigned has) {
    return c->heading && (c->needs & has) == c->needs;
}

/* Both ends in the upper one's unit and digits. The lower is rounded down, since so few digits
 * could otherwise put it above the median. */
static void spell_interval(char *text, size_t capacity, const value *v) {
    short_text high = text_seconds(v->last->real * 1e-6);
    const char *blank = strchr(high.text, ' '), *unit = blank ? blank + 1 : high.text,
               *point = strchr(high.text, '.');
    double scale = *unit == 'n' ? 1e3 : *unit == 'u' ? 1 : *unit == 'm' ? 1e-3 : 1e-6;
    int decimals = point ? (int)(unit - point - 2) : 0;
    double exact = v->first->real * scale;
    /* A wide interval's lower end still gets a digit. */
    if (exact > 0)
        decimals = GREATER(decimals, (int)fmin(ceil(-log10(exact)), 6));
    double steps = pow(10, decimals), low = floor(exact * steps + 1e-6) / steps;
    snprintf(text, capacity, "%.*f-%s", decimals, low, high.text);
}

static short_text spell_quantity(column_unit unit, const value *v) {
    short_text out = {""};
    switch (unit) {
    case UNIT_COUNT:
        return text_count(v->integer);
    case UNIT_BYTES:
        return text_bytes(v->real);
    case UNIT_MICROSECONDS:
        return text_seconds(v->real * 1e-6);
    case UNIT_BYTE_RATE:
        return text_rate(v->real, "B");
    case UNIT_RATE:
        return text_rate(v->real, "");
    case UNIT_NANOSECONDS:
        snprintf(out.text, sizeof out.text, "%.3g ns", v->real);
        return out;
    case UNIT_RATIO:
        snprintf(out.text, sizeof out.text, v->real < 0.1 ? "%.2gx" : "%.2fx", v->real);
        return out;
    case UNIT_PERCENT:
        snprintf(out.text, sizeof out.text, "%.0f%%", 100 * v->real);
        return out;
    default:
        if (v->kind == VALUE_INTEGER)
            snprintf(out.text, sizeof out.text, "%lld", (long long)v->integer);
        else
            snprintf(out.text, sizeof out.text, "%.4g", v->real);
        return out;
    }
}

/* A list that does not fit ends in dots. */
static void spell_list(char *text, size_t capacity, const value *list) {
    text[0] = '\0';
    for (const value *item = list->first; item; item = item->next) {
        short_text number = spell_quantity(UNIT_PLAIN, item);
        const char *word = item->kind == VALUE_TEXT ? item->text : number.text;
        if (strlen(text) + strlen(word) + 5 >= capacity) {
            text_append(text, capacity, " ...");
            return;
        }
        text_append(text, capacity, "%s%s", item == list->first ? "" : " ", word);
    }
}

void table_spell(char *text, size_t capacity, column_unit unit, const value *v) {
    if (!v || v->kind == VALUE_NULL)
        snprintf(text, capacity, "-");
    else if (v->kind == VALUE_TEXT)
        snprintf(text, capacity, "%s", v->text);
    else if (v->kind == VALUE_BOOL)
        snprintf(text, capacity, "%s",
                 unit == UNIT_CHECK ? (v->integer ? "ok" : "none")
                 : v->integer       ? "yes"
                                    : "no");
    else if (unit == UNIT_INTERVAL && v->first)
        spell_interval(text, capacity, v);
    else if (v->kind == VALUE_LIST)
        spell_list(text, capacity, v);
    else
        snprintf(text, capacity, "%s", spell_quantity(unit, v).text);
    text_make_printable(text);
}

static void write_cell(FILE *out, const column *c, unsigned has, const char *text) {
    const column *next = c + 1;
    while (next->key && !is_shown(next, has))
        next++;
    int width = c->unit != UNIT_TEXT ? c->width : next->key ? -c->width : 0;
    fprintf(out, "%*s%s", width, text, next->key ? "  " : "\n");
}

void table_write_heading(FILE *out, const column *columns, unsigned has) {
    for (const column *c = columns; c->key; c++)
        if (is_shown(c, has))
            write_cell(out, c, has, c->heading);
}

void table_write_row(FILE *out, const column *columns, unsigned has, const value *row) {
    const value *skipped = value_find(row, "skipped"), *note = value_find(row, "note");
    char text[MESSAGE_BYTES];
    for (const column *c = columns; c->key; c++) {
        const value *v = value_find(row, c->key);
        if (!is_shown(c, has))
            continue;
        if (skipped && !v && c->unit != UNIT_BYTES) {
            table_spell(text, sizeof text, UNIT_TEXT, skipped);
            fprintf(out, "skipped: %s\n", text);
            return;
        }
        /* A row with a note has no rates worth reading. */
        if (note && c->unit == UNIT_BYTE_RATE) {
            fprintf(out, "%s\n", note->text);
            return;
        }
        table_spell(text, sizeof text, c->unit,
                    !c->shown_if || value_real(row, c->shown_if, 0) > 0 ? v : NULL);
        write_cell(out, c, has, text);
    }
}
