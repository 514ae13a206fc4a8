/* Writes a graph to a file whose suffix chooses the format and any compression. */
#pragma once

#include "graph/graph.h"

/* Local. Fails with the choices if the name ends in no known suffix. */
int graph_check_output_name(context *ctx, const char *path);

/* Collective. `narrow` asks for Vite's 32-bit layout. An earlier file survives any failure. */
int graph_write(context *ctx, const graph *g, const char *path, bool narrow);
