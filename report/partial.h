/* FILE.partial: the rows so far, as a JSON result that is marked incomplete. It is what a killed
 * run leaves. Failing to write it is only worth a warning. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "report/value.h"

/* It starts zeroed. */
typedef struct partial_result {
    char path[PATH_MAX + 16];
    int descriptor;
    bool open, given_up;
    off_t rows_end;
    const value *last_row; /* that the file holds */
} partial_result;

/* Adds the new rows of `rows`, a list in `root`, to the partial result of the file `target`. */
void partial_update(partial_result *p, context *ctx, const char *target, const value *root,
                    const value *rows);

/* Removes the file if its rows are `saved` elsewhere, and otherwise says where they are. */
void partial_close(partial_result *p, context *ctx, bool saved);
