/* Well-known formats that Firn does not read as a graph, each with how to convert it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each gives the rest of a sentence that begins with the file's name, or NULL. A name alone proves
 * nothing, so foreign_by_name is only for a file that could not be read. */
const char *foreign_by_content(const char *first, size_t bytes);
const char *foreign_by_name(const char *name, bool is_text);

enum { FOREIGN_HEAD_BYTES = 2048 };

/* How a file of Open MPI's monitoring begins. It is no graph, but can be read as traffic. */
#define MONITORING_OPENING "# POINT TO POINT"
