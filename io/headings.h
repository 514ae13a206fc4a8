/* Matches a column's heading to a role, such as source or weight. Only whole words count. */
#pragma once

#include "io/fields.h"

/* The lists are words separated by blanks, and may be NULL. */
typedef struct column_role {
    const char *name;    /* the role's name in --columns */
    const char *words;   /* headings that name the role */
    const char *vague;   /* headings that name it if no column has one of `words` */
    const char *fillers; /* may be attached to either, like "id" in source_id or sourceid */
    const char *partial; /* words that name it even among unknown words */
    const char *unless;  /* words that rule a heading out */
    bool ranked;         /* if two columns match, the word listed first wins, so there is no tie */
} column_role;

typedef enum { MATCH_NONE, MATCH_PARTIAL, MATCH_VAGUE, MATCH_FILLED, MATCH_EXACT } heading_match;

typedef struct found_heading {
    int column; /* or -1 */
    heading_match match;
    bool tied;
} found_heading;

found_heading headings_find(const column_role *role, const field *names, int count);

/* Whether the heading's letters and digits, run together, are one of these words. */
bool heading_is_one_of(field name, const char *words);

/* Whether two headings are the same apart from their roles' `partial` words, like from_stop and
 * to_stop. */
bool headings_are_twins(field a, const column_role *of_a, field b, const column_role *of_b);
