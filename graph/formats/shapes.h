/* Tables of numbers that would load as an edge list, and mean something else. */
#pragma once

#include "graph/formats/layout.h"
#include "io/table.h"

/* shape_is_edge_list notes a fault if the first rows show such a table. A first line that may hold
 * counts can be judged only once all rows are counted, so it is noted in the layout for
 * shape_check_counts. */
bool shape_is_edge_list(text_block *head, const table *t, text_layout *layout);
bool shape_check_counts(text_block *totals, const text_layout *layout);
