/* Files of labels, coordinates or right-hand sides can look just like a graph, so they are ruled
 * out by name first. The words are those of SuiteSparse, KONECT, Network Repository, DIMACS and
 * SNAP. */
#include "graph/formats/downloads.h"

#include <string.h>

#include "base/text.h"
#include "graph/formats/foreign.h"
#include "graph/formats/header.h"

#define COMPANION_WORDS                                                                        \
    "label labels attr attrs attribute attributes feat feats features featnames coord coords " \
    "coordinates xyz xy co rhs nodes vertices names nodename types idx indicator part parts "  \
    "partition circles cmty communities target meta metadata info stats properties"

/* A prefix that repeats the folder's name is the graph's own name, and is not searched for those
 * words. */
static bool is_companion(const char *name) {
    const char *base = text_base_name(name), *folder = base - (base > name);
    while (folder > name && folder[-1] != '/')
        folder--;
    size_t own = base > name ? (size_t)(base - 1 - folder) : 0;
    const char *rest = own && !strncmp(base, folder, own) ? base + own : base;
    if (!strncmp(base, "out.", 4))
        return false;
    return !strncmp(base, "ent.", 4) || !strncmp(base, "rel.", 4) || text_ends_with(base, ".v") ||
           (rest > base && *rest == '_' && text_ends_with(rest, ".mtx")) ||
           (text_has_word(rest, strlen(rest), COMPANION_WORDS) && !text_ends_with(rest, ".edges") &&
            !text_ends_with(rest, ".graph"));
}

member_grade download_judge(stream *member) {
    const char *base = text_base_name(member->member);
    char *first = NULL;
    size_t bytes = stream_peek(member, FOREIGN_HEAD_BYTES, &first);
    if (!bytes)
        return MEMBER_DOCUMENT;
    if (vite_fits_size(first, bytes, member->size) || text_ends_with(base, ".pattern"))
        return MEMBER_WANTED;
    bool is_text = !memchr(first, 0, bytes), is_foreign = foreign_by_content(first, bytes);
    glance seen = is_text && !is_foreign ? header_glance(member) : (glance){0};
    if (is_companion(member->member) && !seen.names_ends)
        return MEMBER_COMPANION;
    /* A Matrix Market file that is not square is a vector of some kind. */
    if (!seen.is_readable &&
        (is_foreign || seen.format == &matrix_market_format || foreign_by_name(base, is_text)))
        return MEMBER_UNREADABLE;
    if (seen.format || seen.names_ends || !strncmp(base, "out.", 4) ||
        text_has_word(base, strlen(base), "edge edges edgelist links"))
        return MEMBER_WANTED;
    return seen.is_readable ? MEMBER_POSSIBLE : MEMBER_COMPANION;
}
