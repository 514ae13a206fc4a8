/* The `.pattern` file, and plain traffic matrices. All of it is collective. */
#pragma once

#include "traffic/matrix.h"

/* By its name or its first line. */
bool pattern_file_is_named(context *ctx, const char *path);

/* Process 0 gets the loads and the flows, and all get the rest. The caller frees `p` in any case.
 */
int pattern_read(context *ctx, const char *path, traffic_matrix *p);
int traffic_table_read(context *ctx, const char *path, traffic_matrix *p);

/* For both readers: checks and sorts what process 0 has read, and tells the others its kind. */
int pattern_finish_reading(context *ctx, const char *path, traffic_matrix *p);

/* `origin` goes into a comment. */
int pattern_write(context *ctx, const char *path, const char *origin, const traffic_matrix *p);
