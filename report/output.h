/* A command's output: shown as it grows, and saved whole at the end. Only one rank has any; on
 * the others every call does nothing. */
#pragma once

#include <pthread.h>

#include "report/partial.h"
#include "report/writers.h"

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML } output_format;

typedef struct output {
    context *ctx;
    output_format format;
    const char *path; /* or NULL */
    value *root;      /* NULL on the other ranks */

    const column *columns;
    unsigned has;
    value *rows;
    const value *last_shown;
    int64_t measured_rows, most_table_rows; /* the second is 0 for no limit */
    const char *known_complete; /* "true" or "false" if that is known before the rows; or NULL */
    FILE *table;                /* all that the table format prints, gathered in `table_text` */
    char *table_text;
    size_t table_bytes, table_shown;
    partial_result partial;
    FILE *taken_stdout; /* from output_take_stdout, or NULL */
    int stdout_error;   /* errno of the first write that failed */
    bool begun, finished;
    pthread_mutex_t lock; /* the watchdog may finish the output while the main thread is stuck */
} output;

/* Local. Fails if the name ends in no known suffix. */
int output_format_of(context *ctx, const char *path, output_format *format);

/* UCX and NCCL log to standard output, which would spoil JSON and CSV. This gives the only stream
 * to it, and sends what anything else prints to standard error. NULL if it is closed. */
FILE *output_take_stdout(void);

void output_open(output *o, context *ctx, output_format format, const char *path);
void output_close(output *o);

/* A line that only the table format has. The label may be empty. */
void output_line(output *o, const char *label, const char *format, ...) PRINTF_LIKE(3);

/* Adds the main list to the root; its rows are what CSV holds. Nothing shows until its first row.
 */
void output_list(output *o, const char *key, const column *columns, unsigned has);

/* Build each row of the main list between these two. */
value *output_row_begin(output *o);
void output_row_end(output *o);

/* Shows a further list of the root as a table, unless it is empty. */
void output_table(output *o, const char *title, const column *columns, const value *list);

/* For output that is not of one run. A run is concluded when it finishes. */
void output_conclude(output *o, const char *text);

/* Ends the output and saves the file. After a failure, an earlier file is left as it was; after an
 * interruption it is replaced only if something was measured. Rows that it does not get stay in
 * the partial result. Failures are noted in `ctx`. */
void output_finish(output *o, context *ctx, int status);
