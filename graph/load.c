/* edges -> compact ids -> CSR in blocks -> the partition asked for. */
#include "graph/load.h"

#include "base/text.h"
#include "comm/collective.h"
#include "graph/compact.h"
#include "graph/formats/read.h"
#include "graph/generators/generator.h"
#include "graph/partition.h"

static int produce_edges(context *ctx, load_request *request, edge_set *edges,
                         load_report *report) {
    read_request *file = &request->file;
    if (edges_open(ctx, edges))
        return ctx->failure.status;
    if (generator_is_named(ctx, file->path)) {
        report->format = "generated";
        if (file->member || file->columns || file->skip_rows)
            return context_fail(
                ctx, STATUS_USAGE,
                "--member, --columns and --skip-rows apply to a file, and %s is a generator",
                file->path);
        generator_run(ctx, file->path, request->seed, request->ranks ? request->ranks : ctx->ranks,
                      file->ignore_weights, edges);
    } else if (!graph_file_read(ctx, file, edges)) {
        report->format = file->format->name;
        report->found = file->found;
        edges->one_way = request->directed && !file->both_ways;
    }
    return edges_seal(ctx, edges);
}

static int repartition(context *ctx, const partition_method *method,
                       const partition_request *request, graph *g) {
    context_enter_phase(ctx, "partitioning");
    int *parts = NEW(ctx, int, g->owned);
    if (!collective_agree(ctx) && !method->assign(ctx, g, request, parts))
        partition_apply(ctx, g, parts);
    alloc_free(parts);
    return ctx->failure.status;
}

/* Returns the seconds from `*mark` until the slowest rank gets here, and moves the mark on by that
 * much. */
static double lap(context *ctx, double *mark) {
    double seconds = collective_max_real(ctx, MPI_Wtime() - *mark);
    *mark += seconds;
    return seconds;
}

int graph_load(context *ctx, load_request *request, graph *g, load_report *report) {
    *g = (graph){.directed = request->directed};
    *report = (load_report){0};
    partition_request parts = {.seed = request->seed, .parts = ctx->ranks};
    const partition_method *method = partition_find(ctx, request->partition, &parts.argument);
    if (!method)
        return ctx->failure.status;

    collective_barrier(ctx);
    double mark = MPI_Wtime();
    edge_set edges = {0};
    int64_t declared = 0;
    if (!produce_edges(ctx, request, &edges, report)) {
        declared = edges.declared_edges;
        report->read_seconds = lap(ctx, &mark);
        if (report->read_seconds > 1)
            context_inform(ctx, "the edges took %s; building the graph",
                           text_seconds(report->read_seconds).text);
        g->had_own_ids = edges.vertices < 0;
        if (g->had_own_ids && !compact_ids(ctx, &edges))
            edges_require_room(ctx, edges.vertices, 0, false, request->file.path);
        if (!ctx->failure.status && !partition_blocks(ctx, edges.vertices, &g->owners))
            graph_build(ctx, &edges, g);
    }

    edges_free(&edges);
    if (ctx->failure.status)
        return ctx->failure.status;
    report->build_seconds = lap(ctx, &mark);
    if (declared && declared != graph_total_arcs(g) / 2)
        context_warn(
            ctx,
            "%s: the header says %s edges, but the lists hold %s once reverse arcs are added and "
            "repeats merged",
            request->file.path, text_count(declared).text,
            text_count(graph_total_arcs(g) / 2).text);
    if (method->assign && !repartition(ctx, method, &parts, g))
        report->partition_seconds = lap(ctx, &mark);
    report->peak_bytes = collective_peak_memory(ctx);
    context_enter_phase(ctx, "the work that follows loading");
    report->total_seconds =
        report->read_seconds + report->build_seconds + report->partition_seconds;
    return ctx->failure.status;
}
