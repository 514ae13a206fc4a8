/* A result file, read back. Nothing here needs MPI; a failure is noted in the context. */
#pragma once

#include "report/value.h"

typedef struct saved_run {
    char *name; /* its path */
    value *root;
    void *parsed; /* holds the tree's keys */
} saved_run;

typedef struct saved_runs {
    int count;
    saved_run *runs;
} saved_runs;

/* Appends a file, or each .json file of a folder. */
int saved_runs_add(context *ctx, saved_runs *list, const char *path);
void saved_runs_free(saved_runs *list);

/* The first row of the results, or NULL. */
const value *saved_rows(const saved_run *run);

/* A row that has a time above 0. */
bool row_is_timed(const value *row);

/* Microseconds, with `low` and `high` round `median` whatever the file says. */
typedef struct row_times {
    double median, low, high;
} row_times;

row_times row_times_of(const value *row);

/* What tells a row's case from the others of a run, as in "latency isend host 8 B". Without
 * `with_extent`, the size and the rank count are left out. */
void row_case_name(const value *row, bool with_extent, char *name, size_t capacity);

/* A run's path, less the folders that all runs share and less ".json". */
void saved_runs_label(const saved_runs *runs, int index, char *label, size_t capacity);
