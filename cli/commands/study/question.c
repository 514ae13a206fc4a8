/* Files go by their contents, since copying changes their times. */
#include "cli/commands/study/question.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/random.h"
#include "cli/session/environment.h"
#include "cli/session/output_files.h"

#define QUESTION_FILE "question.txt"
#define VARIABLE "the variable "
#define CHECKSUM "checksum "

enum { FACT_BYTES = 2 * PATH_MAX };

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* A fact is a line of the file, with a tab after its name. */
static void put_fact(value *question, const char *kind, const char *name, const char *text) {
    char key[FACT_BYTES], printable[FACT_BYTES];
    snprintf(key, sizeof key, "%s%s", kind, name);
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(key);
    text_make_printable(printable);
    put_text_by_name(question, key, printable);
}

static short_text spell_checksum(uint64_t sum) {
    short_text text;
    snprintf(text.text, sizeof text.text, CHECKSUM "%016" PRIx64, sum);
    return text;
}

/* Words that do not fit on a line go by their checksum. */
static void put_words(value *question, const char *name, const value *words) {
    char text[FACT_BYTES] = "";
    for (const value *word = words->first; word; word = word->next)
        text_append(text, sizeof text, "%s%s", *text ? " " : "", word->text);
    put_fact(question, "", name,
             strlen(text) + 1 < sizeof text ? text : spell_checksum(value_hash(words, 0)).text);
}

static void put_settings(value *question, const study_plan *p) {
    value *varied = value_new(p->store->ctx, VALUE_LIST);
    for (const value *setting = p->settings->first; setting; setting = setting->next)
        for (const value *word = setting->first; word; word = word->next)
            put_text(varied, NULL, word->text);
    if (varied)
        put_words(question, "--vary", varied);
    value_free(varied);
    value *own = value_new(p->store->ctx, VALUE_OBJECT);
    describe_environment(own);
    for (const value *v = own && own->first ? own->first->first : NULL; v; v = v->next)
        if (!plan_varies(p, v->key))
            put_fact(question, VARIABLE, v->key, v->text);
    value_free(own);
}

static short_text checksum_of(const char *path) {
    uint64_t words[4096], sum = 0, bytes = 0;
    FILE *file = fopen(path, "rbe");
    for (size_t got = sizeof words; file && got == sizeof words; bytes += got) {
        memset(words, 0, sizeof words);
        got = fread(words, 1, sizeof words, file);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            sum += random_at(words[i], bytes + i);
    }
    if (file)
        fclose(file);
    return spell_checksum(random_at(sum, bytes));
}

/* An input may be large, so it is read again only after it has been written. */
static void put_file(study *s, value *question, const char *kind, const char *name,
                     const char *path) {
    struct stat file;
    if (stat(path, &file) || !S_ISREG(file.st_mode))
        return;
    char version[128];
    snprintf(version, sizeof version, "%ju %ju %jd %jd.%ld", (uintmax_t)file.st_dev,
             (uintmax_t)file.st_ino, (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
             file.st_ctim.tv_nsec);
    if (!value_find(s->checksums, version))
        put_text_by_name(s->checksums, version, checksum_of(path).text);
    put_fact(question, kind, name, value_text(s->checksums, version));
}

/* A word may be a path, or end in one, as --partition=file:parts.txt does. */
static value *list_files(study *s, const study_point *at) {
    value *question = value_new(s->session->ctx, VALUE_OBJECT);
    study_plan bare = s->plan;
    bare.launcher = NULL;
    value *words = value_new(s->session->ctx, VALUE_LIST);
    plan_spell_launch(&bare, at, NULL, words, NULL);
    const char *build = plan_build(&s->plan, at);
    for (const value *word = words ? words->first : NULL; word; word = word->next) {
        const char *path = word->text;
        if (starts_with(path, "--") && strchr(path, '='))
            path = strchr(path, '=') + 1;
        path += starts_with(path, "file:") ? strlen("file:") : 0;
        if (word == words->first)
            put_file(s, question, *build ? "the program in " : "the program", build, path);
        else
            put_file(s, question, "the file ", path, path);
    }
    value_free(words);
    return question;
}

/* A file that only one side has belongs to another point. The launcher may change, because another
 * allocation has other hosts. */
static void compare_fact(study *s, const value *question, const char *name) {
    context *ctx = s->session->ctx;
    const value *was = value_find(s->asked, name), *is = value_find(question, name);
    if (value_equals(was, is) || (!(was && is) && !starts_with(name, VARIABLE)))
        return;
    char before[240] = "";
    if (!was || !was->text[0])
        snprintf(before, sizeof before, " (it was not set)");
    else if (!starts_with(was->text, CHECKSUM))
        snprintf(before, sizeof before, " (it was '%.200s')", was->text);
    if (strcmp(name, "--launcher") != 0)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s has changed since the launches in %s were made%s; change it back, or give "
                     "this study a folder of its own",
                     name, s->folder, before);
    else
        context_warn(ctx, "--launcher has changed%s, and the earlier launches still count", before);
}

static void compare_facts(study *s, const value *question) {
    for (const value *fact = question ? question->first : NULL; fact; fact = fact->next)
        compare_fact(s, question, fact->key);
}

static void add_facts(study *s, const value *question) {
    for (const value *fact = question ? question->first : NULL; fact; fact = fact->next)
        put_text_by_name(s->asked, fact->key, fact->text);
}

static int read_asked(study *s) {
    char path[PATH_MAX], line[2 * FACT_BYTES + 1], *text = NULL;
    folder_path(path, s->folder, QUESTION_FILE);
    FILE *file = fopen(path, "re");
    int cause = file ? 0 : errno;
    while (file && fgets(line, sizeof line, file) && (text = strchr(line, '\t'))) {
        *text++ = '\0';
        text[strcspn(text, "\r\n")] = '\0';
        put_text_by_name(s->asked, line, text);
    }
    if (file)
        fclose(file);
    if (!value_find(s->asked, "the command"))
        context_fail(s->session->ctx, STATUS_BAD_INPUT,
                     "cannot tell what the launches in %s measured (%s: %s); give this study a "
                     "folder of its own",
                     s->folder, QUESTION_FILE, cause ? strerror(cause) : "it names no command");
    return s->session->ctx->failure.status;
}

void question_open(study *s, bool has_launches) {
    value *question = value_new(s->session->ctx, VALUE_OBJECT);
    put_words(question, "the command", s->plan.command);
    put_words(question, "--builds", s->plan.builds);
    put_words(question, "--launcher", s->plan.launcher);
    put_settings(question, &s->plan);
    if (has_launches && !read_asked(s)) {
        compare_facts(s, question);
        for (const value *fact = s->asked->first; fact; fact = fact->next)
            if (!value_find(question, fact->key))
                compare_fact(s, question, fact->key);
    }
    add_facts(s, question);
    value_free(question);
}

value *question_ask(study *s, const study_point *at) {
    value *question = list_files(s, at);
    compare_facts(s, question);
    return question;
}

int question_keep(study *s, const value *question) {
    context *ctx = s->session->ctx;
    int known = value_length(s->asked);
    add_facts(s, question);
    folder_file f = {0};
    FILE *out =
        value_length(s->asked) > known ? folder_file_open(ctx, &f, s->folder, QUESTION_FILE) : NULL;
    for (const value *fact = s->asked->first; out && fact; fact = fact->next)
        fprintf(out, "%s\t%s\n", fact->key, fact->text);
    if (out)
        safe_file_commit(ctx, &f.file);
    return ctx->failure.status;
}
