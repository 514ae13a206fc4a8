/* The body of every format that has one edge a line. */
#pragma once

#include "graph/formats/format.h"
#include "io/fields.h"

enum { MAX_NAMED_COLUMNS = 64 };

bool parse_edge_rows(text_block *block, const text_layout *layout);

/* The weight of a row with these fields: 1 if there is none, and a complex number's modulus. */
bool row_weight(text_block *block, const field *fields, const text_layout *layout, double *weight);
