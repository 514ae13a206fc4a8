/* Rank 0 recognises a text format, and reads its header. None of it is collective. */
#pragma once

#include "graph/formats/format.h"

typedef struct glance {
    const graph_format *format; /* recognised from the content or the name, or NULL */
    bool is_readable;           /* its header is valid or, without a format, it begins with ids */
    bool names_ends;            /* it is a table with headings for a source and a target */
} glance;

/* Peeks at the first lines, without consuming them. */
glance header_glance(stream *in);

/* Sets the request's format and the input's layout, and moves the stream to the body. */
void header_read(context *ctx, read_request *request, open_input *input);
