/* The `.pattern` file, and tables of traffic. */
#pragma once

#include "graph/formats/format.h"
#include "traffic/matrix.h"

/* These look at a file's first bytes. */
bool pattern_is_begun(const char *first, size_t bytes);
bool traffic_is_monitoring(const char *first, size_t bytes);

/* The rest is collective. */

/* Process 0 gets the loads and the flows; every process gets the fields before those. Even after a
 * failure, the caller frees `p`, and closes file->opened if it is still set. */
int pattern_read(context *ctx, read_request *file, traffic_matrix *p);
int traffic_table_read(context *ctx, read_request *file, traffic_matrix *p);

/* For both readers: checks and sorts what process 0 has read, and tells the others its kind. */
int pattern_finish_reading(context *ctx, const char *path, traffic_matrix *p);

/* `origin` goes into a comment. */
int pattern_write(context *ctx, const char *path, const char *origin, const traffic_matrix *p);
