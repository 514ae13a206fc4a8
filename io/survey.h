/* Finds a table's heading and its first row of data. */
#pragma once

#include "io/table.h"

/* Moves `head` to the first row, and finds the columns that --columns or the headings name. Set the
 * table's `kind` and `asked` first, and zero the rest. */
bool table_survey(text_block *head, table *t);
