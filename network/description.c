/* Every form of description is a list of settings. They are applied in the order of the table in
 * keys.c, so `global-bandwidth` overrides `bandwidth` whichever is written first. */
#include "network/description.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "io/whole_text.h"
#include "network/presets.h"

enum { MOST_SETTINGS = 64, KEY_BYTES = 40 };

typedef struct setting {
    const network_key *key;
    quantity_text value;
    int64_t line;
} setting;

typedef struct settings {
    int count;
    setting items[MOST_SETTINGS];
} settings;

/* A value that is not free text may have blanks anywhere, as in "25 GB/s" or "8 x 8". */
static void copy_value(row from, bool keep_blanks, char *to, size_t capacity) {
    size_t used = 0;
    for (const char *at = from.at; at < from.end && used + 1 < capacity; at++) {
        bool no_break_space = at + 1 < from.end && !memcmp(at, "\xc2\xa0", 2);
        if (keep_blanks || !(no_break_space || isspace((unsigned char)*at)))
            to[used++] = *at;
        else
            at += no_break_space;
    }
    to[used] = '\0';
}

static row trimmed(const char *at, const char *end) {
    while (at < end && row_is_blank((row){at, at + 1, SEPARATOR_BLANK}))
        at++;
    while (end > at && row_is_blank((row){end - 1, end, SEPARATOR_BLANK}) && end[-1] != '\xa0')
        end--;
    return (row){at, end, SEPARATOR_BLANK};
}

static bool refuse_key(text_block *faults, const network *n, const char *name) {
    if (!strcasecmp(name, "kind"))
        return block_fault(faults, "the kind cannot be changed here; predict each kind by itself, "
                                   "and use 'firn compare'");
    name_hint hint = {.typed = name};
    char shape[MESSAGE_BYTES / 2] = "";
    const network_key *key = NULL;
    for (size_t i = 0; (key = network_key_at(i)); i++) {
        if (network_has_key(n, key))
            name_hint_offer(&hint, key->name);
        if (network_has_key(n, key) && key->kinds && !key->follows)
            text_append(shape, sizeof shape, "%s%s", shape[0] ? ", " : "", key->name);
    }
    /* Suggest a spelling only for an unknown key. A key of another kind of network is not a
     * typo. */
    if (!network_key_named(name) && strchr(name_hint_text(&hint), '?'))
        return block_fault(faults, "a %s has no key '%s'; %s", network_kind_name(n->kind), name,
                           hint.text);
    return block_fault(
        faults, "a %s has no key '%s'; its shape takes %s, and docs/networks.md has the rest",
        network_kind_name(n->kind), name, shape);
}

static bool add_setting(text_block *faults, const network *n, settings *list, const char *name,
                        row value) {
    const network_key *key = network_key_named(name);
    if (!key || !network_has_key(n, key))
        return refuse_key(faults, n, name);
    for (int i = 0; i < list->count; i++)
        if (list->items[i].key == key)
            return block_fault(faults, "'%s' is given twice", key->name);
    setting *added = &list->items[list->count++];
    added->key = key;
    added->line = faults->lines;
    const char *remark = memchr(value.at, '#', (size_t)(value.end - value.at));
    copy_value(trimmed(value.at, remark && !key->file_only ? remark : value.end), key->file_only,
               added->value.text, sizeof added->value.text);
    return true;
}

/* Splits "key = value". */
static bool split_setting(text_block *faults, row item, char name[KEY_BYTES], row *value) {
    const char *equals = memchr(item.at, '=', (size_t)(item.end - item.at));
    if (!equals) {
        block_fault(faults, "expected KEY=VALUE, not '%.*s'", (int)LESSER(item.end - item.at, 40),
                    item.at);
        return false;
    }
    copy_value(trimmed(item.at, equals), false, name, KEY_BYTES);
    *value = (row){equals + 1, item.end, SEPARATOR_BLANK};
    return true;
}

static bool apply_settings(text_block *faults, const settings *list, network *n) {
    for (size_t k = 0; network_key_at(k); k++) {
        for (const setting *s = list->items; s < list->items + list->count; s++) {
            if (s->key == network_key_at(k) && !network_key_set(n, s->key, s->value.text)) {
                faults->lines = s->line;
                return block_fault(faults, "'%s' takes %s, not '%.60s'", s->key->name,
                                   s->key->quantity->expected, s->value.text);
            }
        }
    }
    return true;
}

static bool find_kind(const char *name, network *n) {
    for (network_kind kind = 0; kind < NETWORK_KINDS; kind++) {
        if (!strcasecmp(name, network_kind_name(kind))) {
            *n = network_of_kind(kind);
            return true;
        }
    }
    return false;
}

static bool read_heading(text_block *text) {
    row line;
    field words[3];
    int64_t version = 0;
    if (!next_data_row(text, SEPARATOR_BLANK, &line) || row_split_words(line, words, 3) < 3 ||
        !text_equals(words[0].text, words[0].length, "firn") ||
        !text_equals(words[1].text, words[1].length, "network"))
        return block_fault(text, "a network's file begins with 'firn network %d'",
                           NETWORK_FILE_VERSION);
    if (!field_to_count(text, words[2], "version", &version))
        return false;
    return version == NETWORK_FILE_VERSION ||
           block_fault(text, "the file is of version %lld, and this Firn reads version %d",
                       (long long)version, NETWORK_FILE_VERSION);
}

/* The kind decides which keys are valid, so it is read first, wherever it stands in the file. */
static bool read_kind(text_block *text, network *n) {
    text_block start = *text;
    char name[KEY_BYTES], kind[KEY_BYTES];
    bool found = false;
    for (row line, value; next_data_row(text, SEPARATOR_BLANK, &line);) {
        if (!split_setting(text, line, name, &value))
            return false;
        if (strcasecmp(name, "kind") != 0)
            continue;
        copy_value(trimmed(value.at, value.end), false, kind, sizeof kind);
        kind[strcspn(kind, "#")] = '\0';
        if (found)
            return block_fault(text, "'kind' is given twice");
        if (!(found = find_kind(kind, n)))
            return block_fault(text, "'kind' takes switch, fat-tree, dragonfly or torus, not '%s'",
                               kind);
    }
    *text = start;
    return found || block_fault(text, "no line gives the kind, as in 'kind = switch'");
}

static bool read_file_text(text_block *text, settings *list, network *n) {
    if (!read_heading(text) || !read_kind(text, n))
        return false;
    char name[KEY_BYTES];
    for (row line, value; next_data_row(text, SEPARATOR_BLANK, &line);)
        if (!split_setting(text, line, name, &value) ||
            (strcasecmp(name, "kind") != 0 && !add_setting(text, n, list, name, value)))
            return false;
    return apply_settings(text, list, n);
}

static bool read_keys(text_block *faults, const char *keys, settings *list, network *n) {
    list->count = 0;
    for (const char *at = keys, *end = NULL; *at; at = end + (*end == ',')) {
        end = at + strcspn(at, ",");
        char name[KEY_BYTES] = "sides";
        row item = trimmed(at, end), value = item;
        bool is_sides = n->kind == NETWORK_TORUS && isdigit((unsigned char)*item.at);
        if (item.at < item.end && ((!is_sides && !split_setting(faults, item, name, &value)) ||
                                   !add_setting(faults, n, list, name, value)))
            return false;
    }
    return apply_settings(faults, list, n);
}

static bool find_built_in(const char *name, settings *list, network *n) {
    for (const network_preset *p = network_presets; p->name; p++) {
        if (!strcasecmp(name, p->name)) {
            text_block faults = {0};
            *n = network_of_kind(p->kind);
            snprintf(n->name, sizeof n->name, "%s", p->name);
            snprintf(n->source, sizeof n->source, "%s", p->source);
            return read_keys(&faults, p->keys, list, n);
        }
    }
    return find_kind(name, n);
}

/* The length of the file name in "FILE,key=value,...". The name may itself contain commas, so it
 * ends only at a comma that "key=" follows, and not even there if the whole text names a file. */
static size_t path_length(const char *text) {
    const char *comma = text;
    while ((comma = strchr(comma, ','))) {
        size_t key = strcspn(++comma, "=,/");
        if (comma[key] == '=' && access(text, F_OK))
            return (size_t)(comma - 1 - text);
    }
    return strlen(text);
}

static void refuse_name(context *ctx, const char *name) {
    name_hint hint = {.typed = name};
    for (network_kind kind = 0; kind < NETWORK_KINDS; kind++)
        name_hint_offer(&hint, network_kind_name(kind));
    for (const network_preset *p = network_presets; p->name; p++)
        name_hint_offer(&hint, p->name);
    context_fail(ctx, STATUS_USAGE, "the network '%s' is no kind, preset or file; %s", name,
                 name_hint_text(&hint));
}

/* Reads the kind, preset or file that the text begins with. Returns the rest, which is its keys. */
static const char *read_base(context *ctx, const char *text, settings *list, network *n) {
    char name[KEY_BYTES], path[4096];
    size_t length = strcspn(text, ":,");
    copy_value((row){text, text + length}, false, name, sizeof name);
    if (find_built_in(name, list, n))
        return text + length + (text[length] != '\0');
    length = path_length(text);
    snprintf(path, sizeof path, "%.*s", (int)LESSER(length, sizeof path), text);
    if (access(path, F_OK) && !strpbrk(name, "./")) {
        refuse_name(ctx, name);
        return "";
    }
    whole_text file;
    if (whole_text_open(ctx, path, &file))
        read_file_text(&file.rest, list, n);
    whole_text_close(&file);
    return text + length;
}

int network_read(context *ctx, const char *text, network *n) {
    *n = network_of_kind(NETWORK_SWITCH);
    settings *list = NEW(ctx, settings, 1);
    if (!list)
        return ctx->failure.status;
    text_block faults = {0};
    const char *keys = read_base(ctx, text, list, n);
    if (!ctx->failure.status && !read_keys(&faults, keys, list, n))
        context_fail(ctx, STATUS_USAGE, "in --network, %s", faults.fault);
    alloc_free(list);
    return ctx->failure.status;
}

int network_set(context *ctx, network *n, const char *key, const char *text) {
    settings *list = NEW(ctx, settings, 1);
    text_block faults = {0};
    if (list && !(add_setting(&faults, n, list, key, (row){text, text + strlen(text)}) &&
                  apply_settings(&faults, list, n)))
        context_fail(ctx, STATUS_USAGE, "%s", faults.fault);
    alloc_free(list);
    return ctx->failure.status;
}

void network_warn_if_replaced(context *ctx, const network *n, const network_key *key,
                              const char *option) {
    const network_key *other = NULL;
    char names[MESSAGE_BYTES / 2] = "";
    for (size_t i = 0; (other = network_key_at(i)); i++)
        if (other->follows && !strcmp(other->follows, key->name) && network_key_is_needed(n, other))
            text_append(names, sizeof names, "%s%s", names[0] ? ", " : "", other->name);
    if (names[0])
        context_warn(ctx, "%s sets '%s', which replaces the network's own %s", option, key->name,
                     names);
}

void network_write(FILE *out, const network *n) {
    fprintf(out, "firn network %d\nkind = %s\n", NETWORK_FILE_VERSION, network_kind_name(n->kind));
    const network_key *key = NULL;
    for (size_t i = 0; (key = network_key_at(i)); i++)
        if (network_key_is_needed(n, key) || (key->otherwise && network_has_key(n, key)))
            fprintf(out, "%s = %s\n", key->name, network_key_text(n, key).text);
}

network_line network_to_line(const network *n) {
    network_line line = {""};
    text_append(line.text, sizeof line.text, "%s", network_kind_name(n->kind));
    const network_key *key = NULL;
    for (size_t i = 0, named = 0; (key = network_key_at(i)); i++)
        if (!key->file_only && network_key_is_needed(n, key))
            text_append(line.text, sizeof line.text, "%c%s=%s", named++ ? ',' : ':', key->name,
                        network_key_text(n, key).text);
    return line;
}
