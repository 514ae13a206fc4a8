/* What a graph file format provides. A text format only parses whole lines; sharing a file among
 * ranks and threads, decoding it and numbering its lines is the text reader's job. */
#pragma once

#include "graph/formats/layout.h"
#include "graph/graph.h"
#include "io/stream.h"

/* An input as all ranks see it. Only rank 0 has the stream. */
typedef struct open_input {
    const char *path;
    stream *stream;
    int descriptor;               /* -1 unless every rank can read its share directly */
    int64_t bytes;                /* this field and those below are broadcast from rank 0 */
    char name[MESSAGE_BYTES / 2]; /* for errors: the path, and any member */
    text_layout layout;
} open_input;

typedef struct graph_format {
    const char *name;
    const char *suffixes[4];
    const struct table_kind *table; /* set if the format is a table, which takes --columns */

    /* Whether the first lines can only be this format. */
    bool (*recognise)(text_block head);
    /* Moves `head` to the first line of the body. On a fault, this and `parse` return false. */
    bool (*read_header)(text_block *head, text_layout *layout, const char *columns);
    /* Counts a block's records without parsing them; only for positional layouts. */
    int64_t (*count_records)(text_block block, const text_layout *layout);
    bool (*parse)(text_block *block, const text_layout *layout);
    /* Checks the whole file's counts, to catch a truncated file. If NULL, compare_records is
     * used. */
    bool (*check_totals)(text_block *totals, const text_layout *layout);
    size_t max_line_bytes; /* 0 means MAX_LINE_BYTES */
    bool declares_merged_edges;

    /* Collective. A binary format has this in place of all the above. */
    int (*read_binary)(context *ctx, open_input *input, edge_set *edges);
} graph_format;

extern const graph_format matrix_market_format, metis_format, dimacs_format, edge_list_format,
    vite_format;

/* Which member of an archive, and which columns of a table, were read. */
typedef struct file_choices {
    char member[MEMBER_NAME_BYTES];
    columns_taken columns;
} file_choices;

typedef struct read_request {
    const char *path;
    const graph_format *format; /* NULL to recognise it */
    const char *member, *columns;
    int64_t skip_rows;
    decimal_mark decimal;
    bool ignore_weights;
    int parts;
    stream *opened; /* set if rank 0 has opened the file already; reading closes it */

    /* Set by reading. */
    file_choices found;
    bool both_ways;     /* each entry also stands for the reverse arc */
    int64_t title_line; /* the last line of text above a table's rows, or 0 */
} read_request;

/* format_at gives NULL past the last format. format_index gives -1 for one that is not in the
 * table, such as that of partition files. */
const graph_format *format_at(size_t index);
int format_index(const graph_format *format);

/* Local. Fails with a hint if there is none of that name. */
const graph_format *format_find(context *ctx, const char *name);

/* Collective. */
int text_read_body(context *ctx, const graph_format *format, open_input *input, edge_set *edges);

bool compare_records(text_block *totals, const text_layout *layout);
int64_t count_data_rows(text_block block, const text_layout *layout);

/* Settles what a comma in a weight means, unless the user has said. */
void layout_settle_decimal(text_block head, text_layout *layout);

/* Whether these are the first bytes of a Vite file of exactly this size. */
bool vite_fits_size(const char *first, size_t bytes, int64_t file_bytes);
