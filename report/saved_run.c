/* Jansson parses; the result becomes the same tree that a run builds. */
#include "report/saved_run.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "comm/context.h"
#include "io/whole_text.h"

#ifdef FIRN_WITH_JANSSON
#include <jansson.h>

enum { SCHEMA = 1, MOST_DEPTH = 8 };

// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it
static void convert(value *parent, const char *key, json_t *json, int depth) {
    if (json_is_string(json)) {
        put_text(parent, key, json_string_value(json));
    } else if (json_is_integer(json)) {
        put_integer(parent, key, json_integer_value(json));
    } else if (json_is_real(json)) {
        put_real(parent, key, json_real_value(json));
    } else if (json_is_boolean(json)) {
        put_bool(parent, key, json_is_true(json));
    } else if (json_is_null(json) || depth == MOST_DEPTH) {
        put_null(parent, key);
    } else if (json_is_array(json)) {
        value *list = put_list(parent, key);
        for (size_t i = 0; i < json_array_size(json); i++)
            convert(list, NULL, json_array_get(json, i), depth + 1);
    } else {
        value *object = depth ? put_object(parent, key) : parent;
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
            convert(object, json_object_iter_key(at), json_object_iter_value(at), depth + 1);
    }
}

/* A job that was killed leaves standard output cut off among its rows, which have a line each. */
static json_t *salvage(char *text, size_t bytes) {
    for (int tries = 0; tries < 2 && bytes; bytes--) {
        if (text[bytes - 1] != '}' || !strchr(",\r\n", text[bytes]) ||
            !memchr(text + bytes, '\n', 3))
            continue;
        const char ending[] = "], \"complete\": false}";
        memcpy(text + bytes, ending, sizeof ending);
        json_t *json = json_loadb(text, bytes + strlen(ending), 0, NULL);
        if (json)
            return json;
        tries++;
    }
    return NULL;
}

static json_t *parse(context *ctx, const char *path, whole_text *text) {
    /* An MPI may print lines of its own round the result. */
    size_t bytes = (size_t)(text->rest.end - text->bytes), start = 0;
    int lines = 0;
    for (; start < bytes && text->bytes[start + strspn(text->bytes + start, " \t")] != '{'; lines++)
        start = next_line_start(text->bytes, start, bytes);
    json_error_t error;
    json_t *json = json_loadb(text->bytes + start, bytes - start, JSON_DISABLE_EOF_CHECK, &error);
    if (json && memmem(text->bytes + start + error.position, bytes - start - (size_t)error.position,
                       "\"schema\"", 8))
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s holds several results one after another; keep each in a file of its own",
                     path);
    else if (start == bytes)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s is no JSON result; a run writes one with -o FILE.json", path);
    else if (!json && (size_t)error.position + 2 >= bytes - start &&
             (json = salvage(text->bytes + start, bytes - start)))
        context_warn(ctx, "%s is cut off; its whole rows are used", path);
    else if (!json)
        context_fail(ctx, STATUS_BAD_INPUT, "%s, line %d: %s", path, lines + error.line,
                     error.text);
    return json;
}

/* No machine moves this much, and rates would come out infinite. */
static void check_amounts(context *ctx, const saved_run *run) {
    const char *const amounts[] = {"bytes", "messages", "size_bytes"};
    for (const value *result = saved_rows(run); result; result = result->next)
        for (size_t i = 0; i < COUNT_OF(amounts); i++)
            if (value_real(result, amounts[i], 0) > 0x1p63)
                context_fail(ctx, STATUS_BAD_INPUT,
                             "%s: a result's \"%s\" is %g, which passes the limit of 2^63",
                             run->name, amounts[i], value_real(result, amounts[i], 0));
}

int saved_runs_can_read(context *ctx) {
    return ctx->failure.status;
}

static void read_run(context *ctx, saved_run *run) {
    whole_text text;
    if (whole_text_open(ctx, run->name, &text))
        run->parsed = parse(ctx, run->name, &text);
    if (whole_text_close(&text))
        return;
    convert(run->root = value_new(ctx, VALUE_OBJECT), NULL, run->parsed, 0);
    double schema = value_real(run->root, "schema", 0);
    if (schema > SCHEMA)
        context_fail(ctx, STATUS_BAD_INPUT, "%s has schema %g, and this Firn reads schema %d",
                     run->name, schema, SCHEMA);
    else if (schema != SCHEMA)
        context_fail(ctx, STATUS_BAD_INPUT, "%s is not one of Firn's results: it has no \"schema\"",
                     run->name);
    check_amounts(ctx, run);
}

static void release(void *parsed) {
    json_decref(parsed);
}
#else
int saved_runs_can_read(context *ctx) {
    return context_fail(ctx, STATUS_BAD_INPUT,
                        "reading results needs Jansson: install libjansson-dev and run make again");
}

static void read_run(context *ctx, saved_run *run) {
    (void)run;
    saved_runs_can_read(ctx);
}

static void release(void *parsed) {
    (void)parsed;
}
#endif

static void free_run(saved_run *run) {
    value_free(run->root);
    release(run->parsed);
    alloc_free(run->name);
}

/* The label is kept behind the name. */
static void append_run(context *ctx, saved_runs *list, const char *path,
                       const char *configuration) {
    char *name = NEW(ctx, char, strlen(path) + strlen(configuration ? configuration : "") + 2);
    if (!name || !context_grow(ctx, &list->runs, (size_t)(list->count + 1) * sizeof *list->runs)) {
        alloc_free(name);
        return;
    }
    char *label = stpcpy(name, path) + 1;
    stpcpy(label, configuration ? configuration : "");
    list->runs[list->count] = (saved_run){name, .configuration = configuration ? label : NULL};
    read_run(ctx, &list->runs[list->count++]);
}

void saved_runs_add_launch(context *ctx, saved_runs *list, const char *folder, const char *file,
                           const char *configuration) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", folder,
             !*folder || text_ends_with(folder, "/") ? "" : "/", file);
    append_run(ctx, list, path, configuration);
}

static void add_file(context *ctx, saved_runs *list, const char *path) {
    append_run(ctx, list, path, NULL);
    if (ctx->failure.status || !value_find(list->runs[list->count - 1].root, "study"))
        return;
    saved_run study = list->runs[--list->count];
    const value *launches = value_find(study.root, "launches");
    study.name[text_base_name(study.name) - study.name] = '\0';
    int before = list->count;
    for (const value *at = launches ? launches->first : NULL; at && !ctx->failure.status;
         at = at->next) {
        saved_runs_note_missing(list, at);
        if (value_find(at, "file"))
            saved_runs_add_launch(ctx, list, study.name, value_text(at, "file"),
                                  value_text(at, "configuration"));
    }
    if (list->count == before)
        context_fail(ctx, STATUS_BAD_INPUT, "%s is a study without a finished launch", path);
    free_run(&study);
}

static int is_result_name(const struct dirent *entry) {
    return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".json");
}

int saved_runs_add(context *ctx, saved_runs *list, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_result_name, versionsort);
    if (count < 0)
        add_file(ctx, list, path);
    else if (!count)
        context_fail(ctx, STATUS_BAD_INPUT, "the folder %s has no .json files", path);
    for (int i = 0; i < count; i++) {
        char inside[PATH_MAX];
        snprintf(inside, sizeof inside, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
                 entries[i]->d_name);
        if (!ctx->failure.status)
            add_file(ctx, list, inside);
        free(entries[i]);
    }
    free(entries);
    return ctx->failure.status;
}

void saved_runs_free(saved_runs *list) {
    for (int i = 0; i < list->count; i++)
        free_run(&list->runs[i]);
    alloc_free(list->runs);
}
