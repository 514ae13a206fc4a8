/* Output files that appear whole or not at all, so that a failed run damages nothing. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "comm/context.h"

typedef struct safe_file {
    FILE *stream;
    const char *path;
    char target[PATH_MAX];          /* `path` with links followed */
    char temporary[PATH_MAX + 256]; /* empty when writing straight to a device or a pipe */
} safe_file;

/* None of these is collective; each notes its failure in `ctx` and returns the status. */
int safe_file_open(context *ctx, safe_file *file, const char *path);

/* Puts the file in its place, unless a write failed. */
int safe_file_commit(context *ctx, safe_file *file);

/* Leaves any earlier file as it was. Accepts a file that is not open. */
void safe_file_discard(safe_file *file);

/* For a process that is about to die: removes its temporary file for `path` or, if `path` is a
 * folder, those inside it. */
void safe_file_abandon(const char *path);

/* Fails now if writing `path` would fail later, or would replace the file `input`. */
int safe_file_try(context *ctx, const char *path, const char *input);

/* Whether two names lead to one existing file. Either may be NULL. */
bool safe_file_is_same(const char *path, const char *other);
