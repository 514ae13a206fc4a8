/* Decodes, and chooses a member, until plain bytes are left. */
#include "io/opening.h"

#include <stdio.h>
#include <string.h>

#include "io/decoding.h"

/* `members` has the name to take at each level of nested archives, or "" to let the judge choose.
 * Returns false if the caller should try again: a member was chosen only after it had been passed,
 * its name is now in `members`, and the file can be reread. */
static bool try_to_open(context *ctx, const char *path, content_rules rules,
                        char (*members)[MEMBER_NAME_BYTES], stream **opened) {
    stream *s = stream_of_file(ctx, path);
    bool can_repeat = s && s->size >= 0 && strcmp(path, "-") != 0;
    char passed[MEMBER_NAME_BYTES] = "";
    int archives = 0;
    for (const codec *archive = NULL; s && !ctx->failure.status; archives++) {
        s = decode_all(ctx, s, rules.is_raw, &archive);
        if (!archive)
            break;
        s = members_choose(s, archive, rules, members[archives], passed);
    }
    if (members[archives][0])
        context_fail(ctx, STATUS_USAGE, "--member applies to a tar or zip archive, and %s is none",
                     path);
    *opened = ctx->failure.status ? NULL : s;
    if (!*opened)
        stream_close(s);
    if (!passed[0] || !can_repeat)
        return true;
    context_recover(ctx);
    memcpy(members[archives], members[archives - 1], sizeof passed);
    memcpy(members[archives - 1], passed, sizeof passed);
    return false;
}

stream *stream_open(context *ctx, const char *path, const char *member, content_rules rules) {
    char members[MAX_LAYERS + 1][MEMBER_NAME_BYTES] = {""};
    snprintf(members[0], sizeof members[0], "%s", member ? member : "");
    stream *s = NULL;
    while (!try_to_open(ctx, path, rules, members, &s))
        continue;
    return s;
}
