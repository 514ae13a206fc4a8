/* The body of every format that has one edge a line. */
#pragma once

#include "graph/formats/format.h"
#include "io/columns.h"

void layout_take_table(text_layout *layout, const table *t);

/* Returns false if a quoted field of a table's row goes on in the next line. That fault makes the
 * text reader start again, reading in order and joining such rows. */
bool row_is_whole(text_block *block, const text_layout *layout, row line);

bool parse_edge_rows(text_block *block, const text_layout *layout);

/* Reads a row's weight: 1 if there is none, or the modulus if it is complex. */
bool row_weight(text_block *block, const field *fields, const text_layout *layout, double *weight);
