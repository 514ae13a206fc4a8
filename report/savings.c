/* The replayed `isend` stands for what the program does now. What the program took beyond that is
 * mostly waiting for other ranks, which no engine saves. */
#include "report/savings.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/ranking.h"

static const result *find_baseline(const result_rows *r) {
    for (const result *row = r->rows; row < r->rows + r->row_count; row++)
        if (!strcmp(row->engine, "isend"))
            return row;
    return NULL;
}

/* It goes by the ranking, so that the advice never contradicts that table. */
static const result *find_best(const result_rows *r, const result *baseline) {
    standing rivals[MAX_SIZES];
    int count = 0;
    for (const result *row = r->rows; row < r->rows + r->row_count && count < MAX_SIZES; row++)
        if (row->delivers && row->messages && row->memory == baseline->memory)
            rivals[count++] = (standing){.row = row};
    return ranking_choose(rivals, count, baseline);
}

static short_text percent(double share) {
    short_text out;
    snprintf(out.text, sizeof out.text, share < 0.0995 ? "%.1f%%" : "%.0f%%", 100 * share);
    return out;
}

void savings_add(const result_rows *r) {
    if (!r->recording || !r->row_count)
        return;
    output *out = r->output;
    double recorded = recording_exchanged(r->recording).seconds,
           run = fmax(r->recording->run_seconds, fmax(recorded, 1e-9));
    bool whole = r->experiment->keep_percent >= 100 && !r->experiment->max_messages;
    const result *baseline = whole ? find_baseline(r) : NULL;
    value *savings = put_object(out->root, "savings");
    char advice[200];
    snprintf(advice, sizeof advice, "%s to see what another engine would save",
             whole ? "add isend to --engine" : "replay all their messages");
    put_real(savings, "exchange_share", recorded / run);
    output_line(out, "", "%s", "");
    if (baseline) {
        const result *best = find_best(r, baseline);
        double replayed = baseline->seconds.median, waiting = fmax(recorded - replayed, 0),
               saved =
                   fmin(replayed, recorded) * (1 - best->seconds.median / fmax(replayed, 1e-12));
        put_microseconds(savings, "waiting_us", waiting);
        put_text(savings, "engine", best->engine);
        put_microseconds(savings, "saved_us", saved);
        put_real(savings, "saved_share", saved / run);
        output_line(
            out, "fidelity",
            "the program spent %s in these exchanges, and isend replays them in %s%s",
            text_seconds(recorded).text, text_seconds(replayed).text,
            waiting > 0
                ? "; the rest is waiting for other ranks, and caches that its work had cooled"
                : "");
        if (best == baseline)
            snprintf(advice, sizeof advice, "%s",
                     r->row_count > 1
                         ? "none of these engines is clearly faster than isend, in this --time"
                         : "--engine all shows what another engine would save");
        else
            snprintf(advice, sizeof advice, "%s would save %s %s of it", best->engine,
                     saved < 1e-3 * run ? "under" : "about", percent(fmax(saved / run, 1e-3)).text);
    }
    output_line(out, "answer", "these exchanges are %s of the run; %s",
                percent(recorded / run).text, advice);
}
