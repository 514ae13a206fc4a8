/* `info` and `convert`. */
#include "base/collective.h"
#include "base/error.h"
#include "cli/conditions.h"
#include "graph/formats/write.h"

/* After the rank, in the order of share_kind. */
static const column share_columns[] = {
    {"rank", "rank", UNIT_PLAIN, 6},
    {"vertices", "vertices", UNIT_COUNT, 13},
    {"arcs", "arcs", UNIT_COUNT, 14},
    {"cut_edges", "cut edges", UNIT_COUNT, 14},
    {"ghost_vertices", "ghost vertices", UNIT_COUNT, 14},
    {"neighbors", "neighbours", UNIT_COUNT, 10},
    {NULL},
};

static void show_shares(session *s, const int64_t (*shares)[SHARE_KINDS]) {
    output_list(&s->output, "per_rank", share_columns, 0);
    for (int rank = 0; s->output.root && rank < s->ctx->ranks; rank++) {
        value *row = output_row_begin(&s->output);
        put_integer(row, "rank", rank);
        for (int kind = 0; kind < SHARE_KINDS; kind++)
            put_integer(row, share_columns[1 + kind].key, shares[rank][kind]);
        output_row_end(&s->output);
    }
}

static void show_info(session *s, const graph *g, const load_report *report) {
    context *ctx = s->ctx;
    graph_stats stats = graph_describe(ctx, g);
    if (s->options->components && graph_count_components(ctx, g, &stats.components))
        return;
    void *shares = alloc_array(ctx, ctx->rank ? 0 : (size_t)ctx->ranks, sizeof stats.mine);
    if (!session_begin_output(s, ctx, NULL)) {
        gather(ctx, stats.mine, sizeof stats.mine, shares, 0);
        describe_graph(s, g, &stats, report);
        show_shares(s, shares);
    }
    session_finish_output(s, ctx);
    alloc_free(shares);
}

int run_info(session *s) {
    graph g = {0};
    load_report report;
    if (!session_try_outputs(s) && !session_load(s, &g, &report))
        show_info(s, &g, &report);
    graph_free(&g);
    return s->ctx->status;
}

int run_convert(session *s) {
    const char *path = s->options->arguments[1];
    graph g = {0};
    load_report report;
    if (!graph_check_output_name(s->ctx, path) && !session_try_outputs(s) &&
        !session_load(s, &g, &report) && !graph_write(s->ctx, &g, path, s->options->bits == 1))
        show_progress(s->ctx, "wrote %s: %s vertices, %s edges", path, text_count(g.vertices).text,
                      text_count(g.edges).text);
    graph_free(&g);
    return s->ctx->status;
}
