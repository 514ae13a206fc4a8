/* How each output format spells a header and a vertex. */
#pragma once

#include "graph/graph.h"

/* Upper bounds on the bytes printed for one vertex or arc, and for a header. */
enum { PRINTED_ITEM_BYTES = 80, PRINTED_HEADER_BYTES = 256 };

typedef struct printing {
    const graph *g;
    int64_t arcs_below; /* on the lower ranks */
    bool narrow;
    char separator;
} printing;

/* Each function writes at `out` and returns the new end. */
typedef struct graph_printer {
    const char *suffix;
    char separator;
    bool drops_isolated, needs_whole_weights, needs_undirected, has_narrow_layout;
    char *(*header)(const printing *job, char *out);
    /* All vertices go through the first pass, then through the second if there is one. */
    char *(*passes[2])(const printing *job, int64_t vertex, char *out);
} graph_printer;

/* NULL past the last. */
const graph_printer *graph_printer_at(size_t index);
