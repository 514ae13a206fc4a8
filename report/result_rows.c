/* Names each figure of a result, once, for all three formats. */
#include "report/result_rows.h"

#include <math.h>
#include <string.h>

#include "comm/context.h"

enum {
    HAS_PHASES = 1,
    HAS_WORK = 2,
    HAS_CHOICE = 4,
    HAS_RECORDING = 8,
    HAS_QUEUE = 16,
    HAS_GPU = 32
};

static const column result_columns[] = {
    {"mode"},
    {"engine", "engine", UNIT_TEXT, 19},
    {"memory", "memory", UNIT_TEXT, 12},
    {"size_bytes", "size", UNIT_BYTES, 8},
    {"messages", "messages", UNIT_COUNT, 9},
    {"bytes"},
    {"rounds", "rounds", UNIT_COUNT, 9},
    {"setup_us", "set-up", UNIT_MICROSECONDS, 7},
    {"cold_us", "cold", UNIT_MICROSECONDS, 7},
    {"median_us", "median", UNIT_MICROSECONDS, 7},
    {"ci95_us", "95% interval", UNIT_INTERVAL, 12},
    {"p99_us", "p99", UNIT_MICROSECONDS, 7},
    {"max_us", "max", UNIT_MICROSECONDS, 7},
    {"slowest_rank", "slowest", UNIT_PLAIN, 7, .shown_if = "slowest_is_slow"},
    {"pack_us", "pack", UNIT_MICROSECONDS, 7, HAS_PHASES},
    {"exchange_us", "exchange", UNIT_MICROSECONDS, 8, HAS_PHASES},
    {"unpack_us", "unpack", UNIT_MICROSECONDS, 7, HAS_PHASES},
    {"communication_us", "no work", UNIT_MICROSECONDS, 7, HAS_WORK},
    {"work_us", "work", UNIT_MICROSECONDS, 7, HAS_WORK},
    {"overlap", "overlap", UNIT_PERCENT, 7, HAS_WORK},
    {"bytes_per_second", "data rate", UNIT_BYTE_RATE, 9},
    {"messages_per_second", "msg rate", UNIT_RATE, 8},
    {"verified", "check", UNIT_CHECK, 5},
    {"merged"},
    {"off_node_bytes"},
    {"batch_rounds"},
    {"checked_rounds"},
    {"work_checksum"},
    {"note"},
    {"skipped"},
    {"chosen", "chosen", UNIT_TEXT, 19, HAS_CHOICE},
    {"wire_bytes"},
    {"slowest_is_slow"},
    {"modelled"},
    {"recorded_us", "recorded", UNIT_MICROSECONDS, 8, HAS_RECORDING},
    {"queue", "queue", UNIT_COUNT, 5, HAS_QUEUE},
    {"caveat", "caveat", UNIT_TEXT, 0, HAS_GPU},
    {NULL},
};

static void open_side_file(context *ctx, safe_file *file, const char *path, const char *headings) {
    if (path && !safe_file_open(ctx, file, path))
        fprintf(file->stream, "mode,engine,memory,size_bytes,%s\n", headings);
}

void result_rows_open(result_rows *r, const char *per_rank_path, const char *samples_path) {
    const experiment *e = r->experiment;
    bool chooses = false, on_gpu = false;
    for (int i = 0; i < e->memory_count; i++)
        on_gpu |= e->memories[i]->space != SPACE_HOST;
    for (int i = 0; i < e->engine_count; i++)
        chooses |= e->engines[i] == &auto_engine;
    output_list(r->output, "results", result_columns,
                (e->mode->halo || e->rewrite || e->read_received ? HAS_PHASES : 0U) |
                    (e->work ? HAS_WORK : 0U) | (chooses ? HAS_CHOICE : 0U) |
                    (r->recording ? HAS_RECORDING : 0U) | (e->queue ? HAS_QUEUE : 0U) |
                    (on_gpu ? HAS_GPU : 0U));

    r->fastest = (kept_ranks){-1, NEW(r->ctx, rank_figures, r->ctx->ranks)};
    r->baseline = (kept_ranks){-1, NEW(r->ctx, rank_figures, r->ctx->ranks)};
    open_side_file(r->ctx, &r->per_rank, per_rank_path,
                   "rank,host,messages,bytes,mean_us,late_share");
    open_side_file(r->ctx, &r->samples, samples_path, "round,time_us");
}

void result_rows_close(result_rows *r) {
    safe_file *files[] = {&r->per_rank, &r->samples};
    bool keep = !r->ctx->failure.status || (r->ctx->failure.status > STATUS_SIGNAL && r->row_count);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i]->stream && keep)
            safe_file_commit(r->ctx, files[i]);
        safe_file_discard(files[i]);
    }
    alloc_free(r->rows);
    alloc_free(r->verdicts);
    alloc_free(r->fastest.ranks);
    alloc_free(r->baseline.ranks);
}

static void put_modelling(value *row, const engine *e) {
    put_bool(row, "modelled", e && e->modelled);
    if (e && e->modelled)
        put_text(row, "note", e->modelled);
}

static void put_figures(value *row, const experiment *e, const result *r) {
    const result_times *t = &r->seconds;
    put_integer(row, "messages", r->messages);
    put_integer(row, "bytes", r->bytes);
    put_integer(row, "rounds", r->rounds);
    put_microseconds(row, "setup_us", t->setup);
    put_microseconds(row, "cold_us", t->cold);
    put_microseconds(row, "median_us", t->median);
    put_interval(row, "ci95_us", t->low, t->high);
    put_microseconds(row, "p99_us", t->p99);
    put_microseconds(row, "max_us", t->max);

    if (r->has_phases) {
        put_microseconds(row, "pack_us", t->pack);
        put_microseconds(row, "exchange_us", t->exchange);
        put_microseconds(row, "unpack_us", t->unpack);
    }
    if (r->has_work) {
        put_microseconds(row, "communication_us", t->communication);
        put_microseconds(row, "work_us", t->work);
        put_real(
            row, "overlap",
            fmin(
                fmax((t->communication + t->work - t->median) / fmin(t->communication, t->work), 0),
                1));
        if (port.real_time)
            put_real(row, "work_checksum", r->work_checksum);
    }
    put_real(row, "bytes_per_second", t->median > 0 ? (double)r->bytes / t->median : 0);
    put_real(row, "messages_per_second", t->median > 0 ? (double)r->messages / t->median : 0);
    put_bool(row, "verified", r->delivers && !e->hollow);
    put_integer(row, "off_node_bytes", r->off_node_bytes);
    put_integer(row, "wire_bytes", r->wire_bytes);
    put_bool(row, "merged", r->merged);
    put_integer(row, "batch_rounds", r->batch_rounds);
    put_integer(row, "checked_rounds", r->checked_rounds);
    if (r->chosen)
        put_text(row, "chosen", r->chosen);
    if (r->queue)
        put_integer(row, "queue", r->queue);
    if (r->caveat)
        put_text(row, "caveat", r->caveat);
    if (!r->delivers)
        put_text(row, "note", "delivers nothing");
    if (port.simulator)
        put_modelling(row, engine_named(r->chosen ? r->chosen : r->engine));
}

/* The latest rank among those that there is evidence against, or else among all. */
static void put_slowest(value *shown, const result_rows *r, const result *row, const verdict *v) {
    const topology *t = &r->ctx->topology;
    bool is_slow = v->cause && v->cause != CAUSE_LOAD;
    int slow_host = r->diagnosis->survey.slowest, latest = -1;
    for (int rank = 0; rank < r->ctx->ranks; rank++)
        if ((is_slow ? suspect_includes(t, v->who, rank)
                     : slow_host < 0 || t->host_of[rank] == slow_host) &&
            (latest < 0 || row->ranks[rank].late_seconds > row->ranks[latest].late_seconds))
            latest = rank;
    put_integer(shown, "slowest_rank", t->launch_rank[latest]);
    put_bool(shown, "slowest_is_slow", is_slow);
}

static void write_case(FILE *out, const result *row) {
    fprintf(out, "%s,%s,%s,%lld,", row->mode, row->engine, row->memory, (long long)row->size_bytes);
}

/* A file that has filled the disk goes at once, which makes room for the results. */
static void check_side_file(context *ctx, safe_file *file) {
    if (file->stream && (fflush(file->stream) || ferror(file->stream)))
        safe_file_commit(ctx, file);
}

static void write_side_files(result_rows *r, const result *row) {
    FILE *out = r->per_rank.stream;
    for (int rank = 0; out && rank < r->ctx->ranks; rank++) {
        const rank_figures *f = &row->ranks[rank];
        write_case(out, row);
        fprintf(out, "%d,", r->places[rank].rank);
        csv_write_text(out, r->places[rank].host);
        fprintf(out, ",%lld,%lld,%.9g,%.4f\n", (long long)f->messages, (long long)f->bytes,
                1e6 * f->mean_seconds,
                f->late_seconds * (double)row->rounds / fmax(row->seconds.timed, 1e-12));
    }
    out = r->samples.stream;
    for (int64_t round = 0; out && round < row->rounds; round++) {
        write_case(out, row);
        fprintf(out, "%lld,%.9g\n", (long long)round, 1e6 * row->round_seconds[round]);
    }
    check_side_file(r->ctx, &r->per_rank);
    check_side_file(r->ctx, &r->samples);
}

static void keep_ranks_if_faster(const result_rows *r, kept_ranks *kept, const result *row) {
    const result *before = kept->row < 0 ? NULL : &r->rows[kept->row];
    if (before && before->size_bytes == row->size_bytes &&
        before->seconds.median <= row->seconds.median)
        return;
    memcpy(kept->ranks, row->ranks, (size_t)r->ctx->ranks * sizeof *row->ranks);
    kept->row = r->row_count - 1;
}

void result_rows_take(void *data, const result *row) {
    result_rows *r = data;
    context *ctx = r->ctx;
    value *shown = output_row_begin(r->output);
    put_text(shown, "mode", row->mode);
    put_text(shown, "engine", row->engine);
    put_text(shown, "memory", row->memory);
    if (row->size_bytes >= 0 && !r->experiment->mode->recorded)
        put_integer(shown, "size_bytes", row->size_bytes);
    verdict v = {0};
    if (row->skipped[0]) {
        put_text(shown, "skipped", row->skipped);
    } else {
        v = culprit_find(ctx, row, r->diagnosis->survey.usual_rate);
        put_figures(shown, r->experiment, row);
        put_slowest(shown, r, row, &v);
        if (r->recording)
            put_microseconds(shown, "recorded_us", recording_exchanged(r->recording).seconds);
    }
    output_row_end(r->output);
    if (row->skipped[0] ||
        !context_grow(r->ctx, &r->rows, (size_t)(r->row_count + 1) * sizeof *row) ||
        !context_grow(ctx, &r->verdicts, (size_t)(r->row_count + 1) * sizeof v))
        return;
    r->verdicts[r->row_count] = v;
    r->rows[r->row_count++] = *row;
    write_side_files(r, row);
    if (row->delivers)
        keep_ranks_if_faster(r, &r->fastest, row);
    if (!strcmp(row->engine, "isend"))
        keep_ranks_if_faster(r, &r->baseline, row);
}
