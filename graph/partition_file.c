/* The `file:` partition: one part number a line, as gpmetis and KaHIP write it. The text reader
 * does the work, with each line yielding the pair (vertex, part). */
#include "base/text.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/formats/format.h"
#include "graph/partition.h"
#include "io/fields.h"

/* Skips titles and a heading, whose first field is no number. */
static bool read_header(text_block *head, text_layout *layout) {
    row line;
    for (text_block before = *head; next_data_row(head, SEPARATOR_BLANK, &line); before = *head) {
        field first;
        layout->separator = line.separator = row_guess_separator(line);
        if (row_next(&line, &first) && field_is_numeric(first)) {
            *head = before;
            layout->positional = true;
            return true;
        }
    }
    return block_fault(head, "the file has no part numbers");
}

static bool parse(text_block *block, const text_layout *layout) {
    row line;
    while (next_data_row(block, layout->separator, &line)) {
        field fields[1];
        uint64_t part = 0;
        if (row_split(line, fields, 1) != 1)
            return block_fault(block, "expected one part number on each line");
        if (!field_to_integer(block, fields[0], "part number", &part))
            return false;
        if (part >= (uint64_t)layout->parts)
            return block_fault(
                block, "part %llu is outside 0..%d; the file needs as many ranks as it has parts",
                (unsigned long long)part, layout->parts - 1);
        edges_add(block->edges, (uint64_t)(block->first_record + block->records++), part, 1);
    }
    return true;
}

static const graph_format partition_format = {.name = "partition",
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
                                        chunk_end(chunk->ends, 2 * i + 1, chunk->wide)};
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

int assign_from_file(context *ctx, const graph *g, const partition_request *request, int *parts) {
    read_request file = {
        .path = request->argument, .format = &partition_format, .parts = request->parts};
    edge_set lines = {0};
    if (!edges_open(ctx, &lines) && !format_read(ctx, &file, &lines) && !edges_seal(ctx, &lines)) {
        int64_t count = collective_sum(ctx, lines.count);
        if (count != g->vertices)
            context_fail(ctx, STATUS_BAD_INPUT,
                         "%s has %s part numbers, but the graph has %s vertices", file.path,
                         text_count(count).text, text_count(g->vertices).text);
        else
            deliver(ctx, g, &lines, parts);
    }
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
