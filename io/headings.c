/* A heading's words are joined before matching, so FromNodeId, from_node_id and fromnodeid are the
 * same. */
#include "io/headings.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

/* Joins the heading's words, except those in `left_out`. Empty if it is too long to be a heading
 * that we know. */
static short_text run_together(field name, const char *left_out) {
    short_text joined = {""};
    const char *end = name.text + name.length;
    size_t used = 0;
    for (size_t word = 0; (word = text_next_word(&name.text, end)); name.text += word) {
        if (left_out && text_is_listed(name.text, word, left_out))
            continue;
        if (used + word >= sizeof joined.text)
            return (short_text){""};
        memcpy(joined.text + used, name.text, word);
        used += word;
    }
    return joined;
}

bool heading_is_one_of(field name, const char *words) {
    short_text joined = run_together(name, NULL);
    return text_is_listed(joined.text, strlen(joined.text), words);
}

bool headings_are_twins(field a, const column_role *of_a, field b, const column_role *of_b) {
    return !strcasecmp(run_together(a, of_a->partial).text, run_together(b, of_b->partial).text);
}

/* `starts` and the result have a bit for each position in the text. Adds every position that a run
 * of fillers can reach from one of `starts`. */
static uint64_t after_fillers(const char *text, uint64_t starts, const char *fillers) {
    size_t length = strlen(text);
    for (size_t from = 0; fillers && from < length; from++)
        for (size_t to = from + 1; starts >> from & 1 && to <= length; to++)
            starts |= (uint64_t)text_is_listed(text + from, to - from, fillers) << to;
    return starts;
}

/* If the text is one of `words` with only fillers around it, returns that word's index; otherwise
 * -1. */
static int place_among(const char *text, const char *words, const char *fillers) {
    uint64_t starts = after_fillers(text, 1, fillers);
    size_t length = strlen(text);
    for (int place = 0; words && *words; place++) {
        size_t word = strcspn(words, " ");
        for (size_t from = 0; from + word <= length; from++)
            if (starts >> from & 1 && !strncasecmp(text + from, words, word) &&
                after_fillers(text, (uint64_t)1 << (from + word), fillers) >> length & 1)
                return place;
        words += word + (words[word] == ' ');
    }
    return -1;
}

static heading_match match_of(const column_role *role, field name, int *place) {
    short_text joined = run_together(name, NULL);
    *place = 0;
    if (field_is_numeric(name) ||
        (role->unless && text_has_word(name.text, name.length, role->unless)))
        return MATCH_NONE;
    if ((*place = place_among(joined.text, role->words, NULL)) >= 0)
        return MATCH_EXACT;
    if ((*place = place_among(joined.text, role->words, role->fillers)) >= 0)
        return MATCH_FILLED;
    if ((*place = place_among(joined.text, role->vague, role->fillers)) >= 0)
        return MATCH_VAGUE;
    return role->partial && text_has_word(name.text, name.length, role->partial) &&
                   run_together(name, role->partial).text[0]
               ? MATCH_PARTIAL
               : MATCH_NONE;
}

found_heading headings_find(const column_role *role, const field *names, int count) {
    found_heading best = {-1};
    for (int column = 0, best_place = 0, place = 0; column < count; column++) {
        heading_match match = match_of(role, names[column], &place);
        if (match > best.match ||
            (match && match == best.match && role->ranked && place < best_place)) {
            best = (found_heading){column, match};
            best_place = place;
        } else {
            best.tied |= match && match == best.match && !role->ranked;
        }
    }
    return best;
}
