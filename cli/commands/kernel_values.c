/* Each rank's values pass through rank 0 in turn. */
#include "cli/commands/kernel_values.h"

#include <math.h>

#include "comm/collective.h"

typedef struct vertex_value {
    int64_t vertex;
    double value;
} vertex_value;

static void write_values(const kernel_case *c, FILE *file, const vertex_value *values,
                         int64_t count) {
    char root[24] = "";
    if (c->job.kernel->has_root)
        snprintf(root, sizeof root, "%lld", (long long)c->job.findings.root);
    for (const vertex_value *v = values; v < values + count; v++)
        fprintf(file, "%s,%s,%s,%lld,%s\n", c->job.kernel->name,
                c->job.kernel->has_halo ? c->engine->name : "", root, (long long)v->vertex,
                isfinite(v->value) ? text_real(v->value).text : "");
}

int kernel_values_write(const kernel_case *c, FILE *file) {
    context *ctx = c->job.ctx;
    const graph *g = c->job.graph;
    int64_t most = collective_max(ctx, g->owned);
    vertex_value *values = NEW(ctx, vertex_value, ctx->rank ? g->owned : most);
    for (int64_t v = 0; values && v < g->owned; v++)
        values[v] = (vertex_value){graph_input_id(g, v), c->values[v]};
    if (!collective_agree(ctx) && ctx->rank)
        collective_send(ctx, values, (size_t)g->owned * sizeof *values, 0);
    for (int rank = 0; !ctx->failure.status && ctx->rank == 0 && rank < ctx->ranks; rank++) {
        if (rank)
            collective_receive(ctx, values, (size_t)ranges_size(&g->owners, rank) * sizeof *values,
                               rank);
        write_values(c, file, values, ranges_size(&g->owners, rank));
    }
    alloc_free(values);
    return ctx->failure.status;
}
