/* Every option becomes one number, so that one reduction can compare them all. */
#include "comm/halo/settings.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "comm/collective.h"

typedef enum {
    SETTING_ENGINE,
    SETTING_MEMORY,
    SETTING_DIRECTION,
    SETTING_COPY,
    SETTING_WAIT,
    SETTING_CUDA_AWARE,
    SETTING_DELIVER,
    SETTING_WAITER,
    SETTING_STAGES,
    SETTING_RANKS_PER_NODE,
    /* The rest may differ from rank to rank. */
    SETTING_NODE,
    SETTING_MAX_MEMORY,
    SETTING_DEADLINE,
    SETTINGS
} setting;

enum { DELIVER_YES, DELIVER_NO };
enum { WAITER_DEVICE, WAITER_HOST };

/* A kernel that waited for ever would hold its card, so it has a deadline even if none is given. */
#define DEVICE_DEADLINE_SECONDS 600.0

/* `auto` comes first, and the registry after it. */
static const char *engine_word(size_t index) {
    return !index ? "auto" : engine_at(index - 1) ? engine_at(index - 1)->name : NULL;
}

static const char *memory_word(size_t index) {
    return memory_kind_at(index) ? memory_kind_at(index)->name : NULL;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* One of some words, or else a number in a range. The default is the first word, or -1. */
static const struct spec {
    const char *key;
    const char *const *words;
    const char *(*word_at)(size_t index);
    int64_t least, most;
} specs[SETTINGS] = {
    [SETTING_ENGINE] = {"engine", .word_at = engine_word},
    [SETTING_MEMORY] = {"memory", .word_at = memory_word},
    [SETTING_DIRECTION] = {"direction",
                           WORDS([DIRECTION_BOTH] = "both", [DIRECTION_UPDATE] = "update",
                                 [DIRECTION_REDUCE] = "reduce")},
    [SETTING_COPY] = {"copy",
                      WORDS([COPY_AUTO] = "auto", [COPY_PUSH] = "push", [COPY_PULL] = "pull")},
    [SETTING_WAIT] = {"wait", wait_style_names},
    [SETTING_CUDA_AWARE] = {"cuda-aware", awareness_names},
    [SETTING_DELIVER] = {"deliver", WORDS([DELIVER_YES] = "yes", [DELIVER_NO] = "no")},
    [SETTING_WAITER] = {"waiter", WORDS([WAITER_DEVICE] = "device", [WAITER_HOST] = "host")},
    [SETTING_STAGES] = {"stages", .least = 1, .most = GPU_MARKS},
    [SETTING_RANKS_PER_NODE] = {"ranks-per-node", .least = 1, .most = INT32_MAX},
    [SETTING_NODE] = {"node", .most = INT32_MAX},
    [SETTING_MAX_MEMORY] = {"max-memory", .least = 1, .most = INT64_MAX},
    [SETTING_DEADLINE] = {"deadline"}, /* in nanoseconds */
};

static const char *word_of(const struct spec *spec, size_t index) {
    return spec->words ? spec->words[index] : spec->word_at ? spec->word_at(index) : NULL;
}

static void read_value(context *ctx, const char *source, setting which, const char *text,
                       int64_t *value) {
    const struct spec *spec = &specs[which];
    name_hint hint = {.typed = text};
    double seconds = 0;
    if (word_of(spec, 0)) {
        for (*value = 0; word_of(spec, (size_t)*value); ++*value) {
            if (!strcmp(word_of(spec, (size_t)*value), text))
                return;
            if (which != SETTING_ENGINE || !*value || !engine_at((size_t)*value - 1)->one_block)
                name_hint_offer(&hint, word_of(spec, (size_t)*value));
        }
        context_fail(ctx, STATUS_USAGE, "in %s, %s cannot be '%s'; %s", source, spec->key, text,
                     name_hint_text(&hint));
    } else if (which == SETTING_DEADLINE) {
        if (!text_to_seconds(text, &seconds) || seconds > 1e6)
            context_fail(
                ctx, STATUS_USAGE,
                "in %s, deadline takes a time such as 50ms or 2s, up to 1000000s, not '%s'", source,
                text);
        *value = (int64_t)(1e9 * LESSER(seconds, 1e6));
    } else if (!text_to_count(text, strlen(text), value) || *value < spec->least ||
               *value > spec->most) {
        context_fail(ctx, STATUS_USAGE, "in %s, %s takes a whole number from %s to %s, not '%s'",
                     source, spec->key, text_count(spec->least).text, text_count(spec->most).text,
                     text);
    }
}

static void read_word(context *ctx, const char *source, char *word, int64_t values[SETTINGS]) {
    char *equals = strchr(word, '=');
    if (!equals) {
        context_fail(ctx, STATUS_USAGE,
                     "in %s, '%s' is not of the form name=value, as engine=shared is", source,
                     word);
        return;
    }
    *equals = '\0';
    name_hint hint = {.typed = word};
    for (setting which = 0; which < SETTINGS; which++) {
        if (!strcmp(specs[which].key, word)) {
            read_value(ctx, source, which, equals + 1, &values[which]);
            return;
        }
        name_hint_offer(&hint, specs[which].key);
    }
    context_fail(ctx, STATUS_USAGE, "in %s, '%s' is not an option; %s", source, word,
                 name_hint_text(&hint));
}

static void read_words(context *ctx, const char *name, const char *text, int64_t values[SETTINGS]) {
    const char *separators = " \t\r\n,";
    char source[64], word[128];
    snprintf(source, sizeof source, "rank %d's %s", ctx->rank, name);
    while (text && *(text += strspn(text, separators)) && !ctx->failure.status) {
        size_t length = strcspn(text, separators);
        if (length >= sizeof word)
            context_fail(ctx, STATUS_USAGE, "in %s, '%.40s...' is too long", source, text);
        snprintf(word, sizeof word, "%.*s", (int)LESSER(length, sizeof word), text);
        read_word(ctx, source, word, values);
        text += length;
    }
}

static int compare_ranks(context *ctx, const int64_t values[SETTINGS]) {
    int64_t compared[SETTING_NODE + 1];
    memcpy(compared, values, sizeof compared);
    compared[SETTING_NODE] = values[SETTING_NODE] >= 0;
    int differing = collective_first_difference(ctx, compared, COUNT_OF(compared));
    if (differing == SETTING_NODE)
        return context_fail(ctx, STATUS_USAGE, "only some ranks give the option node");
    if (differing >= 0)
        return context_fail(ctx, STATUS_USAGE,
                            "the option %s is not the same on all ranks; if FIRN_OPTIONS sets it, "
                            "have the launcher pass that to all",
                            specs[differing].key);
    return STATUS_OK;
}

int settings_read(context *ctx, const char *options, halo_settings *s) {
    int64_t values[SETTINGS];
    for (setting which = 0; which < SETTINGS; which++)
        values[which] = word_of(&specs[which], 0) ? 0 : -1;
    /* The program's locale may write 1.5 as 1,5. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), own = uselocale(plain);
    read_words(ctx, "options", options, values);
    read_words(ctx, "FIRN_OPTIONS", getenv("FIRN_OPTIONS"), values);
    uselocale(own);
    if (plain)
        freelocale(plain);
    if (collective_agree(ctx) || compare_ranks(ctx, values))
        return ctx->failure.status;
    *s = (halo_settings){
        values[SETTING_ENGINE] ? engine_at((size_t)values[SETTING_ENGINE] - 1) : NULL,
        memory_kind_at((size_t)values[SETTING_MEMORY]),
        (int)values[SETTING_DIRECTION],
        (copy_style)values[SETTING_COPY],
        (wait_style)values[SETTING_WAIT],
        (awareness_choice)values[SETTING_CUDA_AWARE],
        (int)GREATER(values[SETTING_STAGES], 0),
        {(int)GREATER(values[SETTING_RANKS_PER_NODE], 0), values[SETTING_NODE] + 1},
        (size_t)GREATER(values[SETTING_MAX_MEMORY], 0),
        1e-9 * (double)GREATER(values[SETTING_DEADLINE], 0),
        values[SETTING_DEADLINE] < 0 ? DEVICE_DEADLINE_SECONDS
                                     : 1e-9 * (double)values[SETTING_DEADLINE],
        values[SETTING_WAITER] == WAITER_HOST};
    if ((s->engine && s->engine->delivers_nothing) != (values[SETTING_DELIVER] == DELIVER_NO))
        return context_fail(ctx, STATUS_USAGE,
                            "engine=null leaves the ghosts as they are, so it and deliver=no must "
                            "be given together");
    return STATUS_OK;
}
