/* The `file:` partition. Each line has a part number, as gpmetis and KaHIP write it, or a vertex
 * and its part, as Scotch and pandas do. To reuse the graph text reader, each line is read as a
 * self-loop at its vertex, whose weight is the part. */
#include "base/text.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/compact.h"
#include "graph/formats/edge_rows.h"
#include "graph/formats/read.h"
#include "graph/partition.h"

enum { PART, VERTEX };

static const table_kind partition_table = {
    "part numbers",
    "a part number",
    "a part number",
    "one part number on each line, or a vertex and its part",
    "vertex and part",
    .keys = 1,
    .roles = {[PART] = {"part", "part partition", "rank owner block cluster community domain color",
                        "id no number"},
              [VERTEX] = {"vertex", "vertex node", "id v cell element", "id no number index"}}};

/* Without a vertex column, an index column is taken as the vertex, since it records the rows'
 * original order. */
static bool settle_columns(text_block *head, table *t) {
    int *part = &t->columns[PART], *vertex = &t->columns[VERTEX], last = t->width - 1;
    if (!columns_check(head, t))
        return false;
    if (t->width > 2 && !t->heading.at)
        return table_fault(head, t, "the line has %d fields, and a partition file has %s", t->width,
                           partition_table.expected);
    if (*part < 0 && t->width - t->index_columns > 2)
        return columns_ask(head, t, "no heading names the part");
    if (*part < 0)
        *part = last - (last && *vertex == last);
    for (int column = t->index_columns;
         *vertex < 0 && t->width > 2 && column < LESSER(t->width, SAMPLE_COLUMNS); column++)
        if (column != *part && sample_largest(&t->sample, column, 0) >= t->sample.rows - 1)
            return columns_ask(head, t, "no heading names the vertex");
    if (*vertex < 0 && (t->index_columns || t->width == 2))
        *vertex = t->matches[PART] ? 0 : GREATER(*part - 1, 0);
    /* If the vertices have names instead of numbers, ignore them and take the rows in order. */
    if (*vertex >= 0 && (*vertex == *part || (!field_is_numeric(t->first[*vertex]) &&
                                              (*vertex >= SAMPLE_COLUMNS ||
                                               t->sample.cells[t->sample.rows - 1][*vertex] < 0))))
        *vertex = -1;
    return true;
}

static bool read_header(text_block *head, text_layout *layout, const char *columns) {
    table t = {&partition_table, columns};
    if (!table_survey(head, &t))
        return false;
    /* A Scotch file begins with a line that counts the vertices. */
    if (t.width == 1 && t.sample.rows > 1 && t.sample.widths[1] == 2) {
        layout->records = t.sample.cells[0][0];
        skip_rows(head, 1);
        t = (table){&partition_table, columns};
        if (!table_survey(head, &t))
            return false;
    }
    if (!settle_columns(head, &t))
        return false;
    layout_take_table(layout, &t);
    layout->source_column = t.columns[VERTEX];
    layout->target_column = t.columns[PART];
    layout->most_columns = GREATER(t.width, t.name_count);
    layout->positional = t.columns[VERTEX] < 0;
    return true;
}

static bool parse(text_block *block, const text_layout *layout) {
    for (row line; next_data_row(block, layout->separator, &line); block->records++) {
        field fields[MAX_TABLE_COLUMNS];
        uint64_t part = 0, vertex = (uint64_t)(block->first_record + block->records);
        int needed = 1 + GREATER(layout->source_column, layout->target_column);
        if (!row_is_whole(block, layout, line))
            return false;
        if (row_split(line, fields, needed) > layout->most_columns)
            return block_fault(block, "the line has more fields than the first; expected %s",
                               partition_table.expected);
        if (!field_to_integer(block, fields[layout->target_column], "part number", &part) ||
            (!layout->positional &&
             !field_to_integer(block, fields[layout->source_column], "vertex id", &vertex)))
            return false;
        if (part >= (uint64_t)layout->parts)
            return block_fault(block,
                               "part %llu is outside 0..%d; subtract 1 if the parts count from 1, "
                               "or else use as many ranks as the file has parts",
                               (unsigned long long)part, layout->parts - 1);
        edges_add(block->edges, vertex, vertex, (double)part);
    }
    return true;
}

static const graph_format partition_format = {.name = "partition",
                                              .table = &partition_table,
                                              .read_header = read_header,
                                              .count_records = count_data_rows,
                                              .parse = parse};

typedef struct assignment {
    uint64_t vertex, part;
} assignment;

static void deliver(context *ctx, const graph *g, const edge_set *lines, int *parts) {
    assignment *pairs = NEW(ctx, assignment, lines->count);
    int *owners = NEW(ctx, int, lines->count);
    int64_t count = 0;
    for (int c = 0; !ctx->failure.status && c < lines->chunk_count; c++) {
        const edge_chunk *chunk = lines->chunks[c];
        for (size_t i = 0; i < chunk->count; i++, count++) {
            pairs[count] = (assignment){chunk_end(chunk->ends, 2 * i, chunk->wide),
                                        chunk->weights ? (uint64_t)chunk->weights[i] : 1};
            owners[count] = ranges_find(&g->owners, pairs[count].vertex);
        }
    }
    received in;
    if (!sparse_route(ctx, pairs, owners, count, sizeof *pairs, &in, NULL))
        for (const assignment *pair = in.items, *end = pair + g->owned; pair < end; pair++)
            parts[pair->vertex - (uint64_t)g->first] = (int)pair->part;
    sparse_free(&in);
    alloc_free(pairs);
    alloc_free(owners);
}

static uint64_t highest_vertex(context *ctx, const edge_set *lines) {
    uint64_t highest = 0;
    for (int c = 0; c < lines->chunk_count; c++)
        for (size_t i = 0; i < lines->chunks[c]->count; i++)
            highest =
                GREATER(highest, chunk_end(lines->chunks[c]->ends, 2 * i, lines->chunks[c]->wide));
    return (uint64_t)collective_max(ctx, (int64_t)highest);
}

/* The file's k-th smallest vertex is the graph's vertex k. That holds whether the file counts from
 * 0, counts from 1, or uses an edge list's own ids. */
static int match_vertices(context *ctx, const graph *g, const read_request *file, edge_set *lines) {
    int64_t count = collective_sum(ctx, lines->count);
    uint64_t highest = highest_vertex(ctx, lines);
    if (count != g->vertices)
        return context_fail(ctx, STATUS_BAD_INPUT,
                            "%s has %s part numbers, but the graph has %s vertices%s", file->path,
                            text_count(count).text, text_count(g->vertices).text,
                            table_title_hint(count < g->vertices ? file->title_line : 0).text);
    if (highest > (uint64_t)count && !g->had_own_ids)
        return context_fail(ctx, STATUS_BAD_INPUT, "%s names vertex %llu, but the graph has %s",
                            file->path, (unsigned long long)highest, text_count(count).text);
    if (file->found.columns.count > 1 && !compact_ids(ctx, lines) && lines->vertices != count)
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s lists a vertex twice; without a heading, the vertex comes before its part",
                     file->path);
    return ctx->failure.status;
}

int assign_from_file(context *ctx, const graph *g, const partition_request *request, int *parts) {
    read_request file = {
        .path = request->argument, .format = &partition_format, .parts = request->parts};
    edge_set lines = {0};
    if (!edges_open(ctx, &lines) && !graph_file_read(ctx, &file, &lines) &&
        !edges_seal(ctx, &lines) && !match_vertices(ctx, g, &file, &lines))
        deliver(ctx, g, &lines, parts);
    edges_free(&lines);
    if (ctx->failure.status)
        return ctx->failure.status;
    int highest = 0;
    for (int64_t v = 0; v < g->owned; v++)
        highest = GREATER(highest, parts[v]);
    highest = (int)collective_max(ctx, highest);
    if (highest + 1 < request->parts)
        context_warn(ctx, "%s uses only %d parts, so %d of the %d ranks own nothing", file.path,
                     highest + 1, request->parts - highest - 1, request->parts);
    return STATUS_OK;
}
