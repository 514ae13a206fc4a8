/* A text file that one process reads whole: a pattern, a rank order, a list of hosts. Nothing here
 * is collective; failures are noted in the context. */
#pragma once

#include "comm/context.h"
#include "io/fields.h"
#include "io/stream.h"

typedef struct whole_text {
    context *ctx;
    const char *path;
    char *bytes;
    text_block rest;
} whole_text;

/* Call whole_text_close even if these fail. whole_text_read closes `in`, which may be NULL if
 * opening it failed. */
bool whole_text_open(context *ctx, const char *path, whole_text *text);
bool whole_text_read(context *ctx, const char *path, stream *in, whole_text *text);

/* Turns a fault that was noted in `rest` into a failure that names the file and the line. */
int whole_text_close(whole_text *text);
