/* A quoted field may hold a line break. Readers take a line for a row, so such rows are joined. */
#pragma once

#include "io/fields.h"

bool row_has_open_quote(row line);

/* Makes each row one line, and moves its inner line breaks to its end, so that later lines keep
 * their numbers. Returns the length of the complete rows. That is all of `bytes`, unless `more`
 * text follows and a quote is still open. */
size_t quotes_join_rows(char *text, size_t bytes, bool more);
