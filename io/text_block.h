/* Some lines of a text file, as a reader is handed them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FAULT_BYTES = 640, MAX_LINE_BYTES = 1 << 20, BLOCK_PADDING = 64 };

typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } decimal_mark;

/* Whole lines. The last has its line end, and BLOCK_PADDING readable bytes follow it. */
typedef struct text_block {
    const char *at, *end;
    bool ends_file;       /* the lines reach the end of the file; set only for a file's head */
    int64_t first_record; /* the records before this block; only for positional layouts */
    int64_t lines, records, entries;
    decimal_mark decimal;        /* from --decimal; a guessed mark is never applied to ids */
    bool has_points, has_commas; /* which decimal marks were seen */
    bool has_open_quote;         /* the fault is only that a row goes on in the next line */
    struct edge_writer *edges;   /* for the graph formats */
    char fault[FAULT_BYTES];     /* what is wrong with the line last read */
} text_block;
