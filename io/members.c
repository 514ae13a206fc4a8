/* Chooses a member in one pass over the archive. The first wanted member is read; the rest are then
 * checked, since a second wanted member makes the choice ambiguous. */
#include "io/members.h"

#include <string.h>

#include "base/text.h"
#include "io/decoding.h"
#include "io/unpacker.h"

enum { MOST_LISTED = 8, LIST_BYTES = 400 };

typedef struct name_list {
    int count;
    char first[MEMBER_NAME_BYTES], text[LIST_BYTES];
} name_list;

typedef struct chooser {
    stream *archive;
    const codec *kind;
    unpacker *unpacker;
    content_rules rules;
    char wanted[MEMBER_NAME_BYTES];
    bool is_sure; /* some member was graded MEMBER_WANTED, not just MEMBER_POSSIBLE */
    name_list all, graded[MEMBER_WANTED + 1];
} chooser;

static void list_name(name_list *list, const char *name) {
    if (!list->count)
        snprintf(list->first, sizeof list->first, "%s", name);
    if (list->count <= MOST_LISTED)
        text_append(list->text, sizeof list->text, "%s%.120s", list->count ? ", " : "",
                    list->count < MOST_LISTED ? name : "and more");
    list->count++;
}

static const char *without_dot(const char *name) {
    return strncmp(name, "./", 2) ? name : name + 2;
}

/* Hidden files count as documents, since macOS adds a hidden twin of each file. */
static bool is_document(const char *name) {
    const char *base = text_base_name(name);
    return base[0] == '.' ||
           text_has_word(base, strlen(base),
                         "readme license licence copying citation citing changelog html htm md pdf "
                         "png jpg jpeg gif svg bib");
}

/* A member matches --member by its whole path, or by its base name if none has yet matched the
 * whole path. An inner archive is kept as a fallback, since the name may be inside it. */
static member_grade grade_by_name(const chooser *c, const char *name) {
    const char *whole = without_dot(c->wanted), *base = text_base_name(name);
    if (!strcmp(without_dot(name), whole) ||
        (!strcmp(base, c->wanted) &&
         strcmp(without_dot(c->graded[MEMBER_WANTED].first), whole) != 0))
        return MEMBER_WANTED;
    return text_has_word(base, strlen(base), "zip tar tgz") ? MEMBER_COMPANION : MEMBER_DOCUMENT;
}

static size_t read_member(stream *s, char *into, size_t bytes) {
    const chooser *c = s->state;
    return unpacker_read(c->unpacker, into, bytes);
}

/* Decodes and judges a member. That uses a scratch context, so that damage in a member that we skip
 * does not fail the run. */
static member_grade look_inside(chooser *c, stream **top) {
    stream *member = *top;
    context *ctx = member->ctx, aside = {.resources = ctx->resources};
    const codec *inner = NULL;
    *top = decode_all(&aside, member, c->rules.is_raw, &inner);
    member_grade grade = inner ? MEMBER_COMPANION : c->rules.judge(*top);
    for (stream *layer = *top; layer != member; layer = layer->below) {
        layer->ctx = ctx;
        if (layer->codec->packing && layer->state)
            unpacker_move(layer->state, ctx);
    }
    if (aside.failure.status &&
        (grade >= MEMBER_POSSIBLE || aside.failure.status != STATUS_BAD_INPUT))
        status_note(&ctx->failure, aside.failure.status, aside.failure.message);
    return grade;
}

/* Returns the next wanted member, and sets `top` to the highest layer on it; or NULL. */
static stream *next_wanted(chooser *c, stream **top) {
    char name[MEMBER_NAME_BYTES];
    for (int64_t size = 0; unpacker_next(c->unpacker, name, &size);) {
        stream *member = *top = stream_add_layer(c->archive->ctx, c->archive, c->kind);
        if (!member)
            break;
        memcpy(member->member, name, sizeof name);
        member->size = size;
        member->state = c;
        member->produce = read_member;
        member_grade grade = c->wanted[0]        ? grade_by_name(c, name)
                             : is_document(name) ? MEMBER_DOCUMENT
                             : c->rules.judge    ? look_inside(c, top)
                                                 : MEMBER_WANTED;
        c->is_sure |= grade == MEMBER_WANTED;
        grade = grade == MEMBER_POSSIBLE ? MEMBER_WANTED : grade;
        if (text_base_name(name)[0] != '.')
            list_name(&c->all, name);
        list_name(&c->graded[grade], name);
        if (grade == MEMBER_WANTED)
            return member;
        stream_close_above(*top, c->archive);
    }
    return NULL;
}

static void refuse_rivals(chooser *c) {
    const name_list *wanted = &c->graded[MEMBER_WANTED];
    for (stream *top = NULL; wanted->count <= MOST_LISTED && next_wanted(c, &top);)
        stream_close_above(top, c->archive);
    const char *unreadable = c->is_sure ? "" : c->graded[MEMBER_UNREADABLE].text;
    if (wanted->count > 1 || unreadable[0])
        context_fail(
            c->archive->ctx, STATUS_BAD_INPUT,
            "%s holds several files that could be the input: %s%s%s; choose one with --member NAME",
            c->archive->path, wanted->text, unreadable[0] ? ", " : "", unreadable);
}

static size_t read_chosen(stream *s, char *into, size_t bytes) {
    size_t got = read_member(s, into, bytes);
    if (!got)
        refuse_rivals(s->state);
    return got;
}

static void close_chooser(chooser *c) {
    unpacker_close(c->unpacker);
    alloc_free(c);
}

static void release_chosen(stream *s) {
    close_chooser(s->state);
}

static void refuse_all(const chooser *c, char passed[MEMBER_NAME_BYTES]) {
    context *ctx = c->archive->ctx;
    const name_list *unreadable = &c->graded[MEMBER_UNREADABLE],
                    *companions = &c->graded[MEMBER_COMPANION];
    if (!ctx->failure.status && (unreadable->count || companions->count == 1))
        memcpy(passed, (unreadable->count ? unreadable : companions)->first, MEMBER_NAME_BYTES);
    if (!c->all.count)
        context_fail(ctx, STATUS_BAD_INPUT, "%s holds no files", c->archive->path);
    else if (c->wanted[0])
        context_fail(ctx, STATUS_BAD_INPUT, "%s has no member '%s'; it holds %s", c->archive->path,
                     c->wanted, c->all.text);
    else
        context_fail(ctx, STATUS_BAD_INPUT,
                     "none of the files in %s looks like the input: %s; choose one with --member "
                     "NAME",
                     c->archive->path, c->all.text);
}

stream *members_choose(stream *archive, const codec *kind, content_rules rules, const char *wanted,
                       char passed[MEMBER_NAME_BYTES]) {
    chooser *c = NEW(archive->ctx, chooser, 1);
    if (!c)
        return archive;
    *c = (chooser){archive, kind, unpacker_open(archive->ctx, archive->path, archive, kind), rules};
    snprintf(c->wanted, sizeof c->wanted, "%s", wanted);
    stream *top = NULL, *member = c->unpacker ? next_wanted(c, &top) : NULL;
    if (!member) {
        refuse_all(c, passed);
        close_chooser(c);
        return archive;
    }
    member->produce = read_chosen;
    member->release = release_chosen;
    if (member->ended)
        refuse_rivals(c);
    return top;
}
