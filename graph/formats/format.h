/* What a graph file format provides. A text format only parses whole lines; sharing a file among
 * ranks and threads, decoding it and numbering its lines is the text reader's job. */
#pragma once

#include "graph/graph.h"
#include "io/stream.h"
#include "io/text_block.h"

/* What rank 0 learns from the start of a file. It is broadcast, so it holds no pointers. */
typedef struct text_layout {
    int64_t body_position, header_lines;
    int64_t vertices;         /* -1 for an edge list */
    int64_t records, entries; /* as declared, or -1 */
    char separator;
    decimal_mark decimal;
    bool ignore_weights;
    bool positional;        /* a line's meaning depends on how many records come before it */
    int parts;              /* for a partition file */
    char note[FAULT_BYTES]; /* a guess that the user should hear of */

    /* Formats with one edge a line. */
    char line_prefix;
    int source_column, target_column, weight_column; /* the last is -1 if there is none */
    int least_columns, most_columns;
    bool complex_weights;
    uint64_t heading_hash; /* of a header row, which joined files repeat */

    /* A dense matrix holds all of each column, or the rows from the diagonal plus this on. */
    bool dense, triangular;
    int diagonal_gap;

    int leading_numbers; /* METIS: vertex sizes and weights */
    bool edge_weights;
} text_layout;

/* An input as all ranks see it. Only rank 0 has the stream. */
typedef struct open_input {
    const char *path;
    stream *stream;
    int descriptor; /* -1 unless every rank can read its share directly */
    int64_t bytes;
    text_layout layout;
} open_input;

typedef struct graph_format {
    const char *name;
    const char *suffixes[4];

    /* Whether the first lines can only be this format. */
    bool (*recognise)(text_block head);
    /* Moves `head` to the first line of the body. On a fault, this and `parse` return false. */
    bool (*read_header)(text_block *head, text_layout *layout);
    /* For positional layouts. */
    int64_t (*count_records)(text_block block, const text_layout *layout);
    bool (*parse)(text_block *block, const text_layout *layout);
    /* Given the whole file's counts, finds a file that ends early. NULL compares the records. */
    bool (*check_totals)(text_block *totals, const text_layout *layout);
    size_t max_line_bytes; /* 0 means MAX_LINE_BYTES */
    bool declares_merged_edges;

    /* Collective. A binary format has this in place of all the above. */
    int (*read_binary)(context *ctx, open_input *input, edge_set *edges);
} graph_format;

extern const graph_format matrix_market_format, metis_format, dimacs_format, edge_list_format,
    vite_format;

typedef struct read_request {
    const char *path;
    const graph_format *format; /* NULL to recognise it */
    decimal_mark decimal;
    bool ignore_weights;
    int parts;
    bool one_triangle; /* set by reading: each entry stands for its mirror image too */
} read_request;

/* Local. Fails with a hint if there is none of that name. */
const graph_format *format_find(context *ctx, const char *name);

/* Collective. Adds the file's edges to an open set, and sets the request's format. */
int format_read(context *ctx, read_request *request, edge_set *edges);

/* Collective. */
int text_read_body(context *ctx, const graph_format *format, open_input *input, edge_set *edges);

int64_t count_data_rows(text_block block, const text_layout *layout);

/* Settles what a comma in a weight means, unless the user has said. */
void layout_settle_decimal(text_block head, text_layout *layout);

/* Whether these are the first bytes of a Vite file of exactly this size. */
bool vite_fits_size(const char *first, size_t bytes, int64_t file_bytes);
