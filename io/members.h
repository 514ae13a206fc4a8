/* Chooses which member of an archive to read. */
#pragma once

#include "io/codec.h"
#include "io/stream.h"

typedef enum {
    MEMBER_DOCUMENT,   /* a README or the like, which is never taken */
    MEMBER_COMPANION,  /* taken only if the archive has nothing else */
    MEMBER_UNREADABLE, /* if no member is wanted, taken so that its error is shown */
    /* Wanted, unless there is an unreadable member, which the user may have meant. */
    MEMBER_POSSIBLE,
    MEMBER_WANTED
} member_grade;

typedef struct content_rules {
    /* Grades a member by peeking, without consuming it. If NULL, every member but a document is
     * wanted. */
    member_grade (*judge)(stream *member);
    raw_test *is_raw;
} content_rules;

/* Returns a stream of the member named `wanted` or, if that is "", of the one that the judge wants.
 * On failure it returns `archive`. A fallback member is known only at the archive's end, too late
 * to read it; the call then fails with its name in `passed`, so that the caller can start again. */
stream *members_choose(stream *archive, const codec *kind, content_rules rules, const char *wanted,
                       char passed[MEMBER_NAME_BYTES]);
