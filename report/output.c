/* Streams to standard output; writes the file from the finished tree. */
#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/context.h"
#include "io/safe_file.h"
#include "report/conclusion.h"
#include "report/html/page.h"

int output_format_of(context *ctx, const char *path, output_format *format) {
    const char *suffixes[] = {[FORMAT_TABLE] = ".txt",
                              [FORMAT_CSV] = ".csv",
                              [FORMAT_JSON] = ".json",
                              [FORMAT_HTML] = ".html"};
    for (*format = FORMAT_TABLE; *format <= FORMAT_HTML; ++*format)
        if (text_ends_with(path, suffixes[*format]))
            return STATUS_OK;
    return context_fail(
        ctx, STATUS_USAGE,
        "cannot tell the format of %s from its name; end it in .json, .csv, .html or .txt", path);
}

void output_open(output *o, context *ctx, output_format format, const char *path) {
    pthread_mutex_lock(&o->lock);
    o->ctx = ctx;
    o->format = format;
    o->path = path;
    if ((o->table = open_memstream(&o->table_text, &o->table_bytes)))
        o->root = value_new(ctx, VALUE_OBJECT);
    else
        context_fail(ctx, STATUS_BAD_INPUT, "out of memory");
    put_integer(o->root, "schema", 1);
    pthread_mutex_unlock(&o->lock);
}

void output_close(output *o) {
    pthread_mutex_lock(&o->lock);
    if (o->table)
        fclose(o->table);
    free(o->table_text);
    value_free(o->root);
    o->root = o->rows = NULL;
    pthread_mutex_unlock(&o->lock);
}

void output_line(output *o, const char *label, const char *format, ...) {
    char text[2 * MESSAGE_BYTES];
    FORMAT_ARGUMENTS(text, format);
    text_make_printable(text);
    pthread_mutex_lock(&o->lock);
    if (o->root && !o->finished)
        fprintf(o->table, "%-*s%s\n", label[0] ? 11 : 0, label, text);
    pthread_mutex_unlock(&o->lock);
}

void output_list(output *o, const char *key, const column *columns, unsigned has) {
    pthread_mutex_lock(&o->lock);
    o->columns = columns;
    o->has = has;
    o->rows = put_list(o->root, key);
    pthread_mutex_unlock(&o->lock);
}

FILE *output_take_stdout(void) {
    int own = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *taken = own < 0 ? NULL : fdopen(own, "w");
    if (taken)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return taken;
}

static FILE *shown(const output *o) {
    return o->taken_stdout ? o->taken_stdout : stdout;
}

static void show_table_text(output *o) {
    fflush(o->table);
    if (o->format == FORMAT_TABLE)
        fwrite(o->table_text + o->table_shown, 1, o->table_bytes - o->table_shown, shown(o));
    o->table_shown = o->table_bytes;
}

static void begin(output *o) {
    if (o->begun)
        return;
    o->begun = true;
    fputc('\n', o->table);
    table_write_heading(o->table, o->columns, o->has);
    if (o->format == FORMAT_CSV)
        csv_write_heading(shown(o), o->columns, o->root);
    if (o->format == FORMAT_JSON)
        json_write_opening(shown(o), o->root, o->rows);
}

static void flush_stdout(output *o) {
    if ((fflush(shown(o)) || ferror(shown(o))) && !o->stdout_error)
        o->stdout_error = errno ? errno : EIO;
}

value *output_row_begin(output *o) {
    pthread_mutex_lock(&o->lock);
    return o->finished ? NULL : put_object(o->rows, NULL);
}

void output_row_end(output *o) {
    if (o->rows && o->rows->last != o->last_shown && !o->finished) {
        const value *row = o->last_shown = o->rows->last;
        o->measured_rows += !value_find(row, "skipped");
        /* The disk comes first, since standard output may block. */
        if (o->path && o->measured_rows && !strcmp(o->rows->key, "results"))
            partial_update(&o->partial, o->ctx, o->path, o->root, o->rows);
        begin(o);
        if (!o->most_table_rows || o->measured_rows <= o->most_table_rows)
            table_write_row(o->table, o->columns, o->has, row);
        show_table_text(o);
        if (o->format == FORMAT_CSV)
            csv_write_row(shown(o), o->columns, row, o->root,
                          o->known_complete ? o->known_complete : "");
        if (o->format == FORMAT_JSON)
            json_write_member(shown(o), row, 2, row == o->rows->first);
        flush_stdout(o);
    }
    pthread_mutex_unlock(&o->lock);
}

void output_table(output *o, const char *title, const column *columns, const value *list) {
    if (!list || !list->first)
        return;
    pthread_mutex_lock(&o->lock);
    fprintf(o->table, "\n%s\n", title);
    table_write_heading(o->table, columns, 0);
    for (const value *row = list->first; row; row = row->next)
        table_write_row(o->table, columns, 0, row);
    pthread_mutex_unlock(&o->lock);
}

/* Breaks the lines between words. */
static void write_conclusion(output *o, const char *text) {
    enum { LINE_BYTES = 88 };
    char printable[sizeof(conclusion)];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable);
    put_text(*text ? o->root : NULL, "conclusion", text);
    for (const char *at = printable, *end = NULL; *at; at = end + (*end == ' ')) {
        end = strlen(at) > LINE_BYTES ? memrchr(at, ' ', LINE_BYTES + 1) : at + strlen(at);
        end = end ? end : strchrnul(at, ' ');
        fprintf(o->table, "%-11s%.*s\n", at == printable ? "conclusion" : "", (int)(end - at), at);
    }
}

void output_conclude(output *o, const char *text) {
    pthread_mutex_lock(&o->lock);
    if (o->root)
        write_conclusion(o, text);
    pthread_mutex_unlock(&o->lock);
}

static void conclude_own_run(output *o, context *ctx) {
    saved_runs own = {1, &(saved_run){(char *)"", o->root}};
    pool p = pool_open(ctx, &own);
    fputs(p.count ? "\n" : "", o->table);
    write_conclusion(o, conclude(&p).text);
    pool_free(&p);
}

static bool save(const output *o, context *ctx, bool complete) {
    output_format format = FORMAT_JSON;
    safe_file file;
    if (output_format_of(ctx, o->path, &format) || safe_file_open(ctx, &file, o->path))
        return false;
    if (format == FORMAT_TABLE) {
        fwrite(o->table_text, 1, o->table_bytes, file.stream);
    } else if (format == FORMAT_HTML) {
        html_write_page(ctx, file.stream, &(saved_runs){1, &(saved_run){(char *)o->path, o->root}});
    } else if (format == FORMAT_JSON) {
        json_write(file.stream, o->root, 0);
        fputc('\n', file.stream);
    } else {
        csv_write_heading(file.stream, o->columns, o->root);
        for (const value *row = o->rows->first; row; row = row->next)
            csv_write_row(file.stream, o->columns, row, o->root, complete ? "true" : "false");
    }
    return !safe_file_commit(ctx, &file);
}

static void finish(output *o, context *ctx, int status) {
    begin(o);
    if (!status && value_find(o->root, "run"))
        conclude_own_run(o, ctx);
    put_bool(o->root, "complete", !status);
    if (status)
        fputs("\nincomplete: the run ended early\n", o->table);
    show_table_text(o);
    if (o->format == FORMAT_CSV && status)
        csv_write_row(shown(o), o->columns, NULL, o->root, "false");
    if (o->format == FORMAT_JSON) {
        fputs("\n  ]", shown(o));
        for (const value *member = o->rows->next; member; member = member->next)
            json_write_member(shown(o), member, 1, false);
        fputs("\n}\n", shown(o));
    }
    struct stat earlier;
    bool interrupted = status > STATUS_SIGNAL;
    bool due = o->path && (!status || (interrupted && o->measured_rows) ||
                           (stat(o->path, &earlier) && (interrupted || o->measured_rows)));
    partial_close(&o->partial, o->ctx, due && save(o, ctx, !status));
    flush_stdout(o);
    if (o->stdout_error)
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write to standard output: %s",
                     strerror(o->stdout_error));
}

void output_finish(output *o, context *ctx, int status) {
    pthread_mutex_lock(&o->lock);
    /* A run that failed before its first row has nothing to say but its error. */
    if (o->rows && !o->finished && (o->begun || !status || status > STATUS_SIGNAL))
        finish(o, ctx, status);
    o->finished = true;
    pthread_mutex_unlock(&o->lock);
}
