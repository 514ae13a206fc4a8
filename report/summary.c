/* The answer at the end of a run: which engine is best, what each costs, and who was slow. */
#include "report/summary.h"

#include <string.h>

#include "report/findings.h"
#include "report/ranking.h"
#include "report/savings.h"

static const column ranking_columns[] = {
    {"size_bytes", "size", UNIT_BYTES, 8},
    {"memory", "memory", UNIT_TEXT, 12},
    {"place", "place", UNIT_PLAIN, 5},
    {"engine", "engine", UNIT_TEXT, 19},
    {"median_us", "median", UNIT_MICROSECONDS, 7},
    {"speedup_over_isend", "speed over isend", UNIT_RATIO, 16},
    {"tied", "tie", UNIT_PLAIN, 3},
    {"merged", "merges", UNIT_PLAIN, 6},
    {NULL},
};

static const column fit_columns[] = {
    {"engine", "engine", UNIT_TEXT, 19},
    {"memory", "memory", UNIT_TEXT, 12},
    {"startup_us", "start-up", UNIT_MICROSECONDS, 8},
    {"per_byte_ns", "per byte", UNIT_NANOSECONDS, 11},
    {"worst_error", "worst error", UNIT_PERCENT, 11, .shown_if = "degrees_of_freedom"},
    {NULL},
};

/* Picks the rows of one memory that deliver: those of one engine, or else those of one size. */
static int pick(const result_rows *r, const char *memory_name, const char *engine_name,
                int64_t size_bytes, standing *picked) {
    int count = 0;
    for (const result *row = r->rows; row < r->rows + r->row_count; row++)
        if (row->delivers && row->messages && row->memory == memory_name &&
            (engine_name ? row->engine == engine_name : row->size_bytes == size_bytes))
            picked[count++] = (standing){.row = row};
    return count;
}

static void put_ranking(value *list, const experiment *e, standing *standings, int count) {
    double baseline = 0;
    ranking_sort(standings, count);
    for (int i = 0; i < count; i++)
        baseline =
            strcmp(standings[i].row->engine, "isend") ? baseline : standings[i].row->seconds.median;
    for (const standing *s = standings; count > 1 && s < standings + count; s++) {
        value *entry = put_object(list, NULL);
        if (!e->mode->recorded)
            put_integer(entry, "size_bytes", s->row->size_bytes);
        put_text(entry, "memory", s->row->memory);
        put_integer(entry, "place", s->place);
        put_text(entry, "engine", s->row->engine);
        put_microseconds(entry, "median_us", s->row->seconds.median);
        if (baseline > 0)
            put_real(entry, "speedup_over_isend", baseline / s->row->seconds.median);
        put_bool(entry, "tied", s->tied);
        put_bool(entry, "merged", s->row->merged);
    }
}

static void put_fit(value *list, const standing *rows, int count) {
    cost_fit fit;
    if (count < 2 || !ranking_fit(rows, count, &fit))
        return;
    value *entry = put_object(list, NULL);
    put_text(entry, "engine", rows->row->engine);
    put_text(entry, "memory", rows->row->memory);
    put_microseconds(entry, "startup_us", fit.startup_seconds);
    put_real(entry, "per_byte_ns", 1e9 * fit.per_byte_seconds);
    put_real(entry, "worst_error", fit.worst_error);
    put_integer(entry, "degrees_of_freedom",
                count - (fit.startup_seconds > 0) - (fit.per_byte_seconds > 0));
}

/* Told for the last case in which an engine sent values once for each node. */
static void explain_wire_bytes(const result_rows *r, output *out) {
    const result *thrifty = NULL;
    for (const result *row = r->rows; row < r->rows + r->row_count; row++)
        if (row->delivers && row->wire_bytes && row->wire_bytes < row->off_node_bytes)
            thrifty = row;
    if (thrifty)
        output_line(out, "note", "at %s, %s sends %s between nodes, where direct sends take %s",
                    experiment_size_text(r->experiment, thrifty->size_bytes).text, thrifty->engine,
                    text_bytes((double)thrifty->wire_bytes).text,
                    text_bytes((double)thrifty->off_node_bytes).text);
}

static void explain_rows(const result_rows *r, output *out) {
    bool merged = false, any_null = false, any_messages = false;
    for (const result *row = r->rows; row < r->rows + r->row_count; row++) {
        merged |= row->merged;
        any_null |= !row->delivers;
        any_messages |= row->messages > 0;
    }
    if (merged)
        output_line(out, "note",
                    "an engine that shows fewer messages merges them; it delivers the same bytes");
    explain_wire_bytes(r, out);
    if (any_null)
        output_line(
            out, "note",
            "null delivers nothing: it shows the cost of the calls alone, and is not ranked");
    if (!any_messages)
        output_line(out, "note", "no edge joins two ranks, so nothing was sent");
}

void summary_add_ranking(const result_rows *r) {
    const experiment *e = r->experiment;
    standing picked[MAX_SIZES];
    value *ranking = put_list(r->output->root, "ranking");
    for (int m = 0; m < e->memory_count; m++)
        for (int i = 0; i < e->size_count; i++)
            put_ranking(ranking, e, picked,
                        pick(r, e->memories[m]->name, NULL, e->sizes[i], picked));
    output_table(r->output, "Ranking", ranking_columns, ranking);
}

void summary_add(result_rows *r) {
    const experiment *e = r->experiment;
    output *out = r->output;
    standing picked[MAX_SIZES];
    explain_rows(r, out);
    value *fits = put_list(out->root, "fits");
    for (int m = 0; m < e->memory_count; m++)
        for (int i = 0; i < e->engine_count; i++)
            put_fit(fits, picked, pick(r, e->memories[m]->name, e->engines[i]->name, 0, picked));
    output_table(out, "Cost of a round: start-up + per byte x all ranks' bytes", fit_columns, fits);
    summary_add_ranking(r);
    findings_add(r);
    savings_add(r);
}
