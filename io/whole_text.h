/* A text file that one process reads whole: a pattern, a rank order, a list of hosts. Nothing here
 * is collective; failures are noted in the context. */
#pragma once

#include "comm/context.h"
#include "io/fields.h"

typedef struct whole_text {
    context *ctx;
    const char *path;
    char *bytes;
    text_block rest;
} whole_text;

/* Takes off any compression or wide encoding. Close it in any case. */
bool whole_text_open(context *ctx, const char *path, whole_text *text);

/* Turns a fault that was noted in `rest` into a failure that names the file and the line. */
int whole_text_close(whole_text *text);
