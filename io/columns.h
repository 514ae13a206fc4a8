/* Decides which column of a surveyed table has which role. Where that is in doubt, the error lists
 * the columns and asks the user to say. */
#pragma once

#include "comm/context.h"
#include "io/survey.h"

#define TIME_WORDS "time timestamp ts t date datetime year day cycle step creationdate"
/* A heading with one of these words, such as "from_lat" or "valid_from", is not a column of ids. */
#define NO_ID_WORDS                                                                           \
    "time timestamp date year valid port lat lon lng latitude longitude x y label type name " \
    "weight"

/* Fails with STATUS_USAGE unless the text is of the form ROLE=COLUMN,... for this kind of table. */
int columns_check_option(context *ctx, const table_kind *kind, const char *asked);

/* These three return false after noting a fault. columns_ask always does: it words the doubt, and
 * lists the columns. */
bool columns_ask(text_block *head, const table *t, const char *doubt, ...) PRINTF_LIKE(3);
/* Checks the columns that --columns or the headings gave to each role. */
bool columns_check(text_block *head, table *t);
/* The same, and then finds the source and the target if neither --columns nor a heading gave
 * them. */
bool columns_settle_ends(text_block *head, table *t);

/* Whether some role has this column. */
bool column_is_taken(const table *t, int column);

columns_taken columns_describe(const table *t);
