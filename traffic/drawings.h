/* The process graph for other tools: Matrix Market, METIS and Graphviz. Not collective. */
#pragma once

#include <stdio.h>

#include "traffic/matrix.h"

typedef struct drawing {
    const char *suffix;
    /* `sent` holds the messages of a round. A failure is noted in the context. */
    void (*write)(context *ctx, const traffic_matrix *sent, FILE *out);
} drawing;

/* By the name's suffix; NULL if there is none. */
const drawing *drawing_for(const char *path);
