/* A run's own tables: its diagnosis, a recording's exchanges, its conditions and all its figures.
 */
#include <math.h>
#include <string.h>

#include "report/html/parts.h"
#include "report/html/svg.h"
#include "report/writers.h"

enum { MOST_COLUMNS = 48 };

static column_unit unit_of(const char *key) {
    if (text_ends_with(key, "_us"))
        return !strcmp(key, "ci95_us") ? UNIT_INTERVAL : UNIT_MICROSECONDS;
    return text_ends_with(key, "bytes_per_second") ? UNIT_BYTE_RATE
           : text_ends_with(key, "_per_second")    ? UNIT_RATE
           : text_ends_with(key, "bytes")          ? UNIT_BYTES
           : text_ends_with(key, "share")          ? UNIT_PERCENT
                                                   : UNIT_PLAIN;
}

/* A field's name as words, less the unit that its cells show. */
static void write_key(FILE *out, const char *key) {
    char words[128];
    snprintf(words, sizeof words, "%.*s", (int)strlen(key) - (text_ends_with(key, "_us") ? 3 : 0),
             key);
    for (char *at = words; words[0] >= 'a' && (at = strchr(at, '_'));)
        *at = ' ';
    html_element(out, "th", "%s",
                 !strcmp(words, "ci95")  ? "95% interval"
                 : !strcmp(words, "mpi") ? "MPI"
                                         : words);
}

/* A number that names something, such as a seed, is copied as it stands. */
static bool is_count(const value *v) {
    const char *last_word = strrchr(v->key, '_') ? strrchr(v->key, '_') + 1 : v->key;
    return (v->kind == VALUE_INTEGER || v->kind == VALUE_REAL) && unit_of(v->key) == UNIT_PLAIN &&
           fabs(v->real) < 1e15 && v->real == floor(v->real) &&
           !text_is_listed(last_word, strlen(last_word), "seed rank root vertex node neighborhood");
}

static void write_cell(FILE *out, const value *v, bool aligned) {
    char text[MESSAGE_BYTES] = "";
    if (v && is_count(v))
        snprintf(text, sizeof text, "%s", text_count((int64_t)v->real).text);
    else if (v)
        table_spell(text, sizeof text, unit_of(v->key), v);
    html_element(out, aligned && v && v->kind != VALUE_TEXT ? "td class=n" : "td", "%s", text);
}

static bool is_nested(const value *v) {
    return v->kind == VALUE_OBJECT ||
           (v->kind == VALUE_LIST && (!v->first || v->first->kind == VALUE_OBJECT));
}

static void write_rows(FILE *out, const char *title, const value *list, bool open) {
    const char *keys[MOST_COLUMNS];
    int count = 0;
    const value *rows = list && list->kind == VALUE_LIST ? list->first : NULL;
    for (const value *row = rows; row; row = row->next) {
        for (const value *v = row->first; v && v->key; v = v->next) {
            int known = 0;
            while (known < count && strcmp(keys[known], v->key) != 0)
                known++;
            if (known == count && count < MOST_COLUMNS && !is_nested(v))
                keys[count++] = v->key;
        }
    }
    if (!count)
        return;
    fprintf(out, "<details%s><summary>%s</summary><table><tr>", open ? " open" : "", title);
    for (int i = 0; i < count; i++)
        write_key(out, keys[i]);
    for (const value *row = rows; row; row = row->next) {
        fputs("</tr><tr>", out);
        for (int i = 0; i < count; i++)
            write_cell(out, value_find(row, keys[i]), true);
    }
    fputs("</tr></table></details>\n", out);
}

static void write_facts(FILE *out, const char *title, const value *object) {
    if (!object || !object->first)
        return;
    fprintf(out, "<table class=facts><caption>%s</caption>", title);
    for (const value *v = object->first; v && v->key; v = v->next) {
        if (is_nested(v))
            continue;
        fputs("<tr>", out);
        write_key(out, v->key);
        write_cell(out, v, false);
    }
    fputs("</table>", out);
}

void html_write_diagnosis(FILE *out, const value *root) {
    const value *slow = value_find(root, "straggler"), *busy = value_find(root, "imbalance");
    if (slow && !slow->first)
        html_element(out, "p", "No rank, node or link was found slow.");
    write_facts(out, "What is slow", slow);
    write_facts(out, "What is not slow, but has more to do", busy);
    write_rows(out, "The hosts' links", value_find(root, "links"), true);
    write_facts(out, "What the recorded program could save", value_find(root, "savings"));
    write_rows(out, "The recording's exchanges",
               value_find(value_find(root, "pattern"), "exchanges"), true);
}

void html_write_figures(FILE *out, const value *root) {
    const char *const objects[][2] = {{"run", "The run"},         {"graph", "The graph"},
                                      {"pattern", "The pattern"}, {"partition", "The partition"},
                                      {"network", "The network"}, {"placement", "The placement"},
                                      {"clocks", "The clocks"}};
    fputs("<details open><summary>Conditions</summary>", out);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        write_facts(out, objects[i][1], value_find(root, objects[i][0]));
    write_facts(out, "The MPI's settings", value_find(value_find(root, "run"), "environment"));
    fputs("</details>\n", out);
    write_rows(out, "All figures", value_find(root, "results"), false);
}
