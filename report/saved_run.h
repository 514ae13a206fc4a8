/* A result file, read back. Nothing here needs MPI; a failure is noted in the context. */
#pragma once

#include "report/value.h"

typedef struct saved_run {
    char *name; /* its path */
    value *root;
    void *parsed;              /* holds the tree's keys */
    const char *configuration; /* a study's label for it, or NULL */
} saved_run;

typedef struct saved_runs {
    int count;
    saved_run *runs;
    int failed, waiting; /* launches of a study */
    char first_failure[400];
    int absent; /* its points that have no finished launch */
    char first_absent[160];
    bool is_last_absent;
} saved_runs;

/* Fails if this build cannot. */
int saved_runs_can_read(context *ctx);

/* Appends a file, or each .json file of a folder. A study.json stands for its launches. */
int saved_runs_add(context *ctx, saved_runs *list, const char *path);
void saved_runs_add_launch(context *ctx, saved_runs *list, const char *folder, const char *file,
                           const char *configuration);
/* From each of a study's entries for its launches, in their order. */
void saved_runs_note_missing(saved_runs *list, const value *launch);
void saved_runs_free(saved_runs *list);

/* A prediction or a simulation, which would come out the same again. */
bool run_is_exact(const saved_run *run);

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

/* The bytes at each end that all runs' paths share, in whole folders and names. */
typedef struct name_trim {
    size_t before, after;
} name_trim;

name_trim saved_runs_trim(const saved_runs *runs);

/* A run's path, less those and less ".json". */
void saved_run_label(const saved_run *run, name_trim trim, char *label, size_t capacity);
