/* Splits at commas, and looks names up in a table. */
#include "cli/options/lists.h"

#include <string.h>

#include "base/text.h"
#include "comm/context.h"

bool list_next(const char **list, char item[LIST_ITEM_BYTES]) {
    if (!*list)
        return false;
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, ",");
    *list = start[length] ? start + length + 1 : NULL;
    while (length && start[length - 1] == ' ')
        length--;
    snprintf(item, LIST_ITEM_BYTES, "%.*s", (int)LESSER(length, LIST_ITEM_BYTES), start);
    return true;
}

int list_choose(context *ctx, const char *what, const char *list, const char *(*name_at)(size_t),
                size_t chosen[MAX_CHOICES]) {
    int count = 0;
    uint64_t taken = 0;
    for (char item[LIST_ITEM_BYTES]; list_next(&list, item);) {
        name_hint hint = {.typed = item};
        bool known = false;
        for (size_t i = 0; name_at(i); i++) {
            name_hint_offer(&hint, name_at(i));
            bool among_all = !strcmp(item, "all") && strcmp(name_at(i), "auto") != 0;
            if (strcmp(item, name_at(i)) != 0 && !among_all)
                continue;
            known = true;
            if (!(taken >> i & 1))
                chosen[count++] = i;
            taken |= (uint64_t)1 << i;
        }
        name_hint_offer(&hint, "all");
        if (!known)
            context_fail(ctx, STATUS_USAGE, "unknown %s '%s'; %s", what, item,
                         name_hint_text(&hint));
    }
    return count;
}
