/* Names each figure of a kernel, once, for every format. */
#include "report/kernels/kernel_rows.h"

#include <math.h>
#include <string.h>

#include "comm/context.h"
#include "report/kernels/repeat_rows.h"

enum { HAS_ENGINE = 1, HAS_STREAMS = 2, HAS_ROOT = 4 };

static const column kernel_columns[] = {
    {"kernel", "kernel", UNIT_TEXT, 8},
    {"device", "device", UNIT_TEXT, 6},
    {"engine", "engine", UNIT_TEXT, 19, HAS_ENGINE},
    {"memory"},
    {"setup_us", "set-up", UNIT_MICROSECONDS, 7},
    REPEAT_COLUMNS,
    {"compute_us", "compute", UNIT_MICROSECONDS, 7},
    {"communication_us", "comm.", UNIT_MICROSECONDS, 7},
    {"bytes"},
    {"bytes_per_second", "data rate", UNIT_BYTE_RATE, 9, HAS_STREAMS},
    {"limit_bytes_per_second", "limit", UNIT_BYTE_RATE, 9, HAS_STREAMS},
    {"share_of_limit", "share", UNIT_PERCENT, 5, HAS_STREAMS},
    {"fits_in_cache"},
    {"traversed_edges"},
    {"teps", "edges", UNIT_RATE, 8, HAS_ROOT},
    {"verified", "check", UNIT_CHECK, 5},
    {"root"},
    {"reached"},
    {"depth"},
    {"max_distance"},
    {"top_vertex"},
    {"top_score"},
    {"sweeps"},
    {"checksum"},
    {"found", "found", UNIT_TEXT, 0},
    {"skipped"},
    {"chosen"},
    {"on_stream"},
    {"caveat"},
    {NULL},
};

static const column mean_columns[] = {
    {"kernel", "kernel", UNIT_TEXT, 8},
    {"roots", "roots", UNIT_COUNT, 5},
    {"harmonic_mean_teps", "edges", UNIT_RATE, 8},
    {NULL},
};

void kernel_rows_begin(output *out, const kernel *const *kernels, int count) {
    unsigned has = 0;
    for (int i = 0; i < count; i++)
        has |= (kernels[i]->has_halo ? HAS_ENGINE : 0U) | (kernels[i]->streams ? HAS_STREAMS : 0U) |
               (kernels[i]->has_root ? HAS_ROOT : 0U);
    output_list(out, "results", kernel_columns, has);
}

static void put_findings(value *row, const kernel_findings *f, double seconds) {
    char found[200] = "";
    if (f->root >= 0) {
        put_integer(row, "root", f->root);
        put_integer(row, "reached", f->reached);
        put_integer(row, "traversed_edges", f->traversed_edges);
        put_real(row, "teps", (double)f->traversed_edges / seconds);
        text_append(found, sizeof found, "root %lld reaches %s", (long long)f->root,
                    text_count(f->reached).text);
    }
    if (f->depth >= 0) {
        put_integer(row, "depth", f->depth);
        text_append(found, sizeof found, " within %lld steps", (long long)f->depth);
    } else if (f->max_distance >= 0) {
        put_exact(row, "max_distance", f->max_distance);
        text_append(found, sizeof found, " within %g", f->max_distance);
    } else if (f->top_vertex >= 0) {
        put_integer(row, "top_vertex", f->top_vertex);
        put_exact(row, "top_score", f->top_score);
        put_integer(row, "sweeps", f->iterations);
        text_append(found, sizeof found, "vertex %lld leads after %lld sweeps",
                    (long long)f->top_vertex, (long long)f->iterations);
    } else {
        put_exact(row, "checksum", f->checksum);
        text_append(found, sizeof found, "sum %.10g", f->checksum);
    }
    put_text(row, "found", found);
}

static void put_figures(value *row, const kernel_case *c, double limit, bool fits_in_cache) {
    const kernel_findings *f = &c->job.findings;
    double median = c->times.whole.median, computing = fmin(c->times.phases[0], median);
    put_microseconds(row, "setup_us", c->setup_seconds);
    put_repeated(row, &c->times);
    put_microseconds(row, "compute_us", computing);
    put_microseconds(row, "communication_us", median - computing);
    if (c->job.halo && c->job.memory.gpu) {
        const char *caveat = devices_caveat(c->devices, c->engine->name);
        put_bool(row, "on_stream", c->job.on_stream);
        if (caveat)
            put_text(row, "caveat", caveat);
    }
    if (c->job.kernel->streams) {
        put_integer(row, "bytes", (int64_t)f->bytes);
        put_real(row, "bytes_per_second", f->bytes / computing);
        put_real(row, "limit_bytes_per_second", limit);
        put_real(row, "share_of_limit", f->bytes / computing / limit);
        put_bool(row, "fits_in_cache", fits_in_cache);
    }
    put_bool(row, "verified", c->times.verified);
    if (c->job.halo && c->engine == &auto_engine)
        put_text(row, "chosen", firn_halo_engine(c->job.halo));
    put_findings(row, f, median);
}

void kernel_rows_add(output *out, const kernel_case *c, double limit, bool fits_in_cache) {
    value *row = output_row_begin(out);
    put_text(row, "kernel", c->job.kernel->name);
    put_text(row, "device", c->job.memory.gpu ? "cuda" : "cpu");
    if (c->job.kernel->has_halo) {
        put_text(row, "engine", c->engine->name);
        put_text(row, "memory", c->kind->name);
    }
    if (c->skipped[0])
        put_text(row, "skipped", c->skipped);
    else
        put_figures(row, c, limit, fits_in_cache);
    output_row_end(out);
}

void kernel_rows_summarise(output *out) {
    value *means = put_list(out->root, "searches");
    for (size_t i = 0; means && kernel_at(i); i++) {
        int roots = 0;
        double inverses = 0;
        for (const value *row = out->rows->first; row; row = row->next) {
            if (value_find(row, "teps") && !strcmp(value_text(row, "kernel"), kernel_at(i)->name)) {
                roots++;
                inverses += 1 / value_real(row, "teps", 0);
            }
        }
        value *mean = roots > 1 ? put_object(means, NULL) : NULL;
        put_text(mean, "kernel", kernel_at(i)->name);
        put_integer(mean, "roots", roots);
        put_real(mean, "harmonic_mean_teps", roots / inverses);
    }
    output_table(out, "Harmonic mean over the roots", mean_columns, means);
}
