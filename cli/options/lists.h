/* Options whose value is a list. Local; a usage error is noted in the context. */
#pragma once

#include "comm/context.h"

enum { LIST_ITEM_BYTES = 64, MAX_CHOICES = 64 };

/* Copies the next item, without blanks round it, and moves on. False after the last. */
bool list_next(const char **list, char item[LIST_ITEM_BYTES]);

/* Gives the positions of the listed names in a table, each once; "all" lists all but "auto".
 * Returns how many. */
int list_choose(context *ctx, const char *what, const char *list, const char *(*name_at)(size_t),
                size_t chosen[MAX_CHOICES]);
