/* The blocks of figures that both programs begin with. NEVE's "edges" are arcs. */
#include <math.h>

#include "base/radix.h"
#include "base/random.h"
#include "cli/neve/parts.h"
#include "comm/collective.h"

typedef struct moments {
    int64_t count, sum, most;
    double squares;
} moments;

static void show(context *ctx, int64_t vertices, moments m, const char *middle_name,
                 const char *middle) {
    double count = (double)GREATER(m.count, 1), mean = (double)m.sum / count,
           variance = fmax(m.squares / count - mean * mean, 0);
    char average[32];
    snprintf(average, sizeof average, "%g", mean);
    neve_say(
        ctx,
        "Number of vertices: %lld\nNumber of edges: %lld\nMaximum number of edges: %lld\n%s number "
        "of edges: %s\nExpected value of X^2: %g\nVariance: %g\nStandard deviation: %g\n",
        (long long)vertices, (long long)m.sum, (long long)m.most, middle_name,
        middle ? middle : average, m.squares / count, variance, sqrt(variance));
}

static void show_over_ranks(context *ctx, const char *title, int64_t vertices, int64_t own) {
    moments m = {ctx->ranks, .squares = (double)own * (double)own};
    m.sum = collective_sum(ctx, own);
    m.most = collective_max(ctx, own);
    collective_reduce(ctx, &m.squares, 1, MPI_DOUBLE, MPI_SUM);
    neve_say(ctx, "%s characteristics\n" NEVE_RULE, title);
    show(ctx, vertices, m, "Average", NULL);
    neve_say(ctx, NEVE_RULE);
}

void neve_show_rank_statistics(context *ctx, const graph *g) {
    neve_say(ctx, "\n" NEVE_RULE);
    show_over_ranks(ctx, "Graph edge distribution", g->vertices, graph_arcs(g));
    show_over_ranks(ctx, "Process graph", ctx->ranks, g->pattern.out.count);
}

int neve_show_degree_statistics(context *ctx, const graph *g) {
    const char *rule = "--------------------------------------\n";
    uint32_t *degrees = NEW(ctx, uint32_t, 2 * g->owned + 1);
    if (!degrees)
        return ctx->failure.status;
    moments m = {g->owned, graph_arcs(g)};
    for (int64_t v = 0; v < g->owned; v++) {
        degrees[v] = (uint32_t)graph_degree(g, v);
        m.most = GREATER(m.most, degrees[v]);
        m.squares += (double)degrees[v] * degrees[v];
    }
    const uint32_t *sorted = radix_sort(degrees, degrees + g->owned, (size_t)g->owned,
                                        sizeof *degrees, bits_below((uint64_t)m.most + 1));
    char median[16];
    snprintf(median, sizeof median, "%u", sorted[g->owned / 2]);
    neve_say(ctx, "\n%sGraph characteristics\n%s", rule, rule);
    show(ctx, g->vertices, m, "Median", median);
    neve_say(ctx, "%s", rule);
    alloc_free(degrees);
    return STATUS_OK;
}
