/* No shell reads any of the user's text: words are split here, and {names} are replaced within
 * them. */
#include "cli/commands/study/plan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options/command.h"
#include "cli/options/parse.h"

enum { MOST_POINTS = 4096, WORD_BYTES = 2 * PATH_MAX };

static const char *item_at(const value *list, int index) {
    const value *item = list->first;
    while (index-- > 0)
        item = item->next;
    return item->text;
}

/* Quotes or a backslash keep a separator in a word. Blanks, unlike commas, make no empty words. */
static void split(context *ctx, const char *what, const char *text, char separator, value *list) {
    for (bool more = true; more && !ctx->failure.status; more = *text++) {
        char word[WORD_BYTES], quote = 0;
        const char *start = text;
        size_t used = 0;
        for (; *text && (quote || *text != separator) && used + 1 < sizeof word; text++) {
            if (quote ? *text == quote : separator == ' ' && (*text == '"' || *text == '\''))
                quote = (char)(quote ? 0 : *text);
            else
                word[used++] = *(text += *text == '\\' && text[1] == separator && !quote);
        }
        word[used] = '\0';
        if (quote || used + 1 == sizeof word)
            context_fail(ctx, STATUS_USAGE, "%s has %s", what,
                         quote ? "a quote that is not closed" : "a word that is too long");
        else if (text > start || separator != ' ')
            put_text(list, NULL, word);
    }
}

static void read_ranks(context *ctx, const char *given, study_plan *p) {
    split(ctx, "--ranks", given, ',', p->ranks);
    for (value *item = p->ranks->first; item && !ctx->failure.status; item = item->next) {
        if (!text_to_count(item->text, strlen(item->text), &item->integer) || item->integer < 1 ||
            item->integer > 1 << 24)
            context_fail(ctx, STATUS_USAGE, "--ranks takes counts such as 2,4,8, not '%s'", given);
        for (const value *earlier = p->ranks->first; earlier != item; earlier = earlier->next)
            if (earlier->integer == item->integer)
                context_fail(ctx, STATUS_USAGE, "--ranks has %s twice", item->text);
    }
}

/* Of the variable's name that the text begins with; 0 if there is none. */
static size_t name_length(const char *text) {
    return isdigit((unsigned char)*text)
               ? 0
               : strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
}

bool plan_varies(const study_plan *p, const char *variable) {
    for (const value *setting = p->settings->first; setting; setting = setting->next)
        if (!strcmp(setting->first->text, variable))
            return true;
    return false;
}

static void read_setting(context *ctx, const char *given, study_plan *p) {
    char name[64] = "";
    size_t length = name_length(given);
    if (!length || length >= sizeof name || given[length] != '=') {
        context_fail(ctx, STATUS_USAGE,
                     "--vary takes a variable and its values, as in NAME=a,b, not '%s'", given);
        return;
    }
    memcpy(name, given, length);
    if (plan_varies(p, name))
        context_fail(ctx, STATUS_USAGE, "--vary has %s twice; put its values in one list", name);
    value *setting = put_list(p->settings, NULL);
    put_text(setting, NULL, name);
    split(ctx, "--vary", given + length + 1, ',', setting);
}

/* A build is a folder with the program in it, a checkout, or an installation. */
static bool find_program(const char *build, char path[PATH_MAX]) {
    const char *const places[] = {"firn", "build/firn", "bin/firn"};
    char tried[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(tried, sizeof tried, "%s/%s", build, places[i]);
        if (realpath(*build ? tried : "/proc/self/exe", path) && !access(path, X_OK) &&
            !strchr(path, '='))
            return true;
    }
    return false;
}

static bool is_filled_in(const study_plan *p, const char *name) {
    return plan_varies(p, name) || !strcmp(name, "ranks") || !strcmp(name, "build");
}

/* ${NAME} passes, since a launcher may hand it to a shell. */
static void check_names(context *ctx, const study_plan *p, const char *what, const value *words) {
    for (const value *word = words->first; word && !ctx->failure.status; word = word->next) {
        for (const char *at = word->text; (at = strchr(at, '{')); at++) {
            char name[80];
            size_t length = name_length(at + 1);
            snprintf(name, sizeof name, "%.*s", (int)length, at + 1);
            if (length && at[length + 1] == '}' && (at == word->text || at[-1] != '$') &&
                !is_filled_in(p, name))
                context_fail(ctx, STATUS_USAGE,
                             "%s has {%s}, which is not {ranks}, {build} or a variable of --vary",
                             what, name);
        }
    }
}

static void check_command(context *ctx, const study_plan *p) {
    value *words = put_list(p->store, NULL);
    char *argv[MAX_ARGUMENTS + 4] = {NULL};
    int argc = 0;
    options inner;
    study_plan bare = *p;
    bare.launcher = NULL;
    plan_spell_launch(&bare, &(study_point){(int)p->ranks->first->integer}, NULL, words, NULL);
    for (value *word = words ? words->first : NULL; word; word = word->next)
        argv[argc++] = word->text;
    if (ctx->failure.status || options_parse(ctx, argc, argv, &inner))
        return;
    if (!inner.command || options_ask_for_text(&inner) || !(inner.command->groups & FOR_EFFORT))
        context_fail(
            ctx, STATUS_USAGE,
            "a study needs a command that measures, such as halo, latency or kernel, after --");
    else if (inner.output || inner.per_rank || inner.samples || inner.values || inner.gnuplot)
        context_fail(
            ctx, STATUS_USAGE,
            "a study keeps each launch's result itself, so its command may name no file to write");
}

int plan_read(context *ctx, const options *o, study_plan *p) {
    value *store = value_new(ctx, VALUE_LIST);
    *p = (study_plan){store, .launches = (int)o->launches};
    value **lists[] = {&p->ranks, &p->builds, &p->settings, &p->launcher, &p->command};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = put_list(store, NULL);
    if (ctx->failure.status)
        return ctx->failure.status;
    const char *tasks = getenv("SLURM_NTASKS");
    read_ranks(ctx, o->rank_list ? o->rank_list : tasks ? tasks : "2", p);
    split(ctx, "--builds", o->builds ? o->builds : "", ',', p->builds);
    split(ctx, "--launcher", o->launcher ? o->launcher : "", ' ', p->launcher);
    for (int i = 0; i < o->argument_count; i++)
        put_text(p->command, NULL, o->arguments[i]);
    double configurations = value_length(p->builds);
    for (int i = 0; i < o->varied_count && !ctx->failure.status; i++) {
        read_setting(ctx, o->varied[i], p);
        configurations *= value_length(p->settings->last) - 1;
    }
    check_names(ctx, p, "--launcher", p->launcher);
    check_names(ctx, p, "the command", p->command);
    char path[PATH_MAX];
    for (const value *build = p->builds->first; build; build = build->next)
        if (!find_program(build->text, path))
            context_fail(ctx, STATUS_BAD_INPUT,
                         "'%s' has no firn program in it, in build/ or in bin/", build->text);
    p->rank_counts = value_length(p->ranks);
    if (o->launcher && !strstr(o->launcher, "{ranks}") && (o->rank_list || !p->launcher->first))
        context_fail(ctx, STATUS_USAGE, "--launcher needs {ranks} in it, as in 'srun -n {ranks}'");
    if (configurations * p->rank_counts > MOST_POINTS)
        context_fail(ctx, STATUS_USAGE, "that is %.0f configurations, and the limit is %d",
                     configurations * p->rank_counts, MOST_POINTS);
    p->configurations = ctx->failure.status ? 0 : (int)configurations;
    if (!ctx->failure.status)
        check_command(ctx, p);
    return ctx->failure.status;
}

/* Takes the next digit of a configuration's number, and gives its item after `skipped` others. */
static const char *choose(const value *list, int skipped, int *rest, int *repeats) {
    int count = GREATER(value_length(list) - skipped, 1), index = skipped + *rest % count;
    *rest /= count;
    for (int earlier = skipped; repeats && earlier < index; earlier++)
        *repeats += !strcmp(item_at(list, earlier), item_at(list, index));
    return item_at(list, index);
}

study_point plan_point(const study_plan *p, int index) {
    const value *ranks = p->ranks->first;
    for (int i = index / p->configurations; i > 0; i--)
        ranks = ranks->next;
    study_point at = {(int)ranks->integer, index % p->configurations};
    int rest = at.configuration, repeats = 0;
    char label[MESSAGE_BYTES] = "";
    const char *build = choose(p->builds, 0, &rest, &repeats);
    if (p->builds->first->next)
        text_append(label, sizeof label, "%s", build);
    for (const value *setting = p->settings->first; setting; setting = setting->next) {
        const char *chosen = choose(setting, 1, &rest, &repeats);
        if (value_length(setting) > 2)
            text_append(label, sizeof label, "%s%s%s%s", label[0] ? " " : "", setting->first->text,
                        *chosen ? "=" : " unset", chosen);
    }
    /* The label tells configurations apart, even if a value is repeated or very long. */
    snprintf(at.label, sizeof at.label, "%.110s", label);
    if (repeats || strlen(at.label) < strlen(label))
        text_append(at.label, sizeof at.label, " #%d", at.configuration + 1);
    return at;
}

const char *plan_build(const study_plan *p, const study_point *at) {
    return choose(p->builds, 0, &(int){at->configuration}, NULL);
}

static void put_filled(value *words, const char *text, const value *names) {
    char word[WORD_BYTES] = "";
    while (*text) {
        size_t length = strcspn(text + 1, "{}") + 1;
        const value *name = *text == '{' && text[length] == '}' ? names->first : NULL;
        while (name &&
               (strncmp(name->text, text + 1, length - 1) != 0 || name->text[length - 1] != '='))
            name = name->next;
        text_append(word, sizeof word, "%.*s", name ? WORD_BYTES : (int)length,
                    name ? name->text + length : text);
        text += length + (name != NULL);
    }
    put_text(words, NULL, word);
}

/* A build's own launcher lies beside it. An installed program knows that of its MPI. */
static void put_usual_launcher(value *words, const char *program, int ranks) {
    char beside[PATH_MAX + 8], count[16];
    snprintf(beside, sizeof beside, "%.*smpiexec", (int)(text_base_name(program) - program),
             program);
    snprintf(count, sizeof count, "%d", ranks);
    if (!access(beside, X_OK))
        put_text(words, NULL, beside);
    else
        split(words->ctx, "MPIEXEC", FIRN_MPIEXEC, ' ', words);
    put_text(words, NULL, "-n");
    put_text(words, NULL, count);
}

void plan_spell_launch(const study_plan *p, const study_point *at, const char *result_path,
                       value *words, value *settings) {
    int rest = at->configuration;
    char program[PATH_MAX] = "", text[WORD_BYTES + 80];
    const char *build = choose(p->builds, 0, &rest, NULL);
    find_program(build, program);
    value *names = words ? value_new(words->ctx, VALUE_LIST) : NULL;
    if (!names)
        return;
    for (const value *setting = p->settings->first; setting; setting = setting->next) {
        snprintf(text, sizeof text, "%s=%s", setting->first->text, choose(setting, 1, &rest, NULL));
        put_text(names, NULL, text);
        put_text(settings, NULL, text);
    }
    snprintf(text, sizeof text, "ranks=%d", at->ranks);
    put_text(names, NULL, text);
    snprintf(text, sizeof text, "build=%s", build);
    put_text(names, NULL, text);

    if (p->launcher && !p->launcher->first)
        put_usual_launcher(words, program, at->ranks);
    for (const value *word = p->launcher ? p->launcher->first : NULL; word; word = word->next)
        put_filled(words, word->text, names);
    /* Not every launcher carries its environment to other hosts. */
    if (settings && settings->first)
        put_text(words, NULL, "env");
    for (const value *setting = settings ? settings->first : NULL; setting; setting = setting->next)
        if (strchr(setting->text, '=')[1])
            put_text(words, NULL, setting->text);
    put_text(words, NULL, program);
    if (result_path) {
        put_text(words, NULL, "-o");
        put_text(words, NULL, result_path);
    }
    for (const value *word = p->command->first; word; word = word->next)
        put_filled(words, word->text, names);
    value_free(names);
}
