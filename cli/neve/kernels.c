/* NEVE's searches and its STREAM-like table, from Firn's kernels. */
#include "base/machine.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/neve/parts.h"
#include "comm/context.h"
#include "kernels/roots.h"
#include "measure/kernels/kernel_case.h"

enum { ROOTS = 64, SWEEPS = 20 };

static int open_kernel(context *ctx, const graph *g, const kernel *k, kernel_case *c) {
    *c = (kernel_case){{ctx, k, g, {ctx, NULL, SPACE_HOST}}};
    if (!kernel_case_open(c) && c->skipped[0])
        context_fail(ctx, STATUS_BAD_INPUT, "%s cannot run: %s", k->name, c->skipped);
    return ctx->failure.status;
}

/* NEVE prints these on standard error. */
int neve_run_search(context *ctx, const graph *g, bool weighted) {
    const char *name = weighted ? "SSSP" : "BFS", *rule = "-------------------------------------\n";
    int64_t roots[ROOTS];
    double start = MPI_Wtime(), seconds = 0, inverse_rates = 0;
    int distinct = roots_draw(ctx, g, 2, ROOTS, roots);
    if (ctx->rank == 0)
        fprintf(stderr, "Average time(s) taken to calculate %d %s root vertices: %f\n", ROOTS, name,
                MPI_Wtime() - start);
    kernel_case c;
    open_kernel(ctx, g, weighted ? &sssp_kernel : &bfs_kernel, &c);
    for (int i = 0; i < ROOTS && !ctx->failure.status &&
                    !kernel_case_run(&c, roots[i % distinct], (effort){1});
         i++) {
        seconds += c.times.mean;
        inverse_rates += c.times.mean / (double)c.job.findings.traversed_edges;
        if (ctx->rank == 0)
            fprintf(stderr, "Running %s %d\nAverage time(s), TEPS for %s %d, %lld: %f\n", name, i,
                    name, i, (long long)roots[i % distinct], c.times.mean);
    }
    if (ctx->rank == 0 && !ctx->failure.status)
        fprintf(stderr, "%sAverage time(s), TEPS across %d roots: %f, %g\n%s", rule, ROOTS,
                seconds / ROOTS, ROOTS / inverse_rates, rule);
    kernel_case_close(&c);
    return ctx->failure.status;
}

int neve_run_row_kernels(context *ctx, const graph *g) {
    static const struct {
        const kernel *kernel;
        const char *name, *memory_name;
        double nominal_arc_bytes;
    } rows[] = {{&copy_kernel, "Copy", "Scan", 16},
                {&add_kernel, "Add", "Sum", 24},
                {&max_kernel, "Max", "Max", 24}};
    double bytes[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bytes[i] = 16 * (double)g->vertices + rows[i].nominal_arc_bytes * (double)graph_arcs(g);
        neve_say(ctx, "Total memory required (Neighbor %-4s) = %.1f KiB = %.1f MiB = %.1f GiB.\n",
                 rows[i].memory_name, bytes[i] / 0x1p10, bytes[i] / 0x1p20, bytes[i] / 0x1p30);
    }
    neve_say(ctx,
             "Each kernel will be executed %d times.\nNumber of Threads requested = %d\nNumber of "
             "Threads counted = %d\n\n%-20s%-16s%-13s%-13s%s\n",
             SWEEPS, ctx->resources.threads, threads_granted(), "Function", "Best Rate MB/s",
             "Avg time", "Min time", "Max time");
    for (size_t i = 0; i < COUNT_OF(rows) && !ctx->failure.status; i++) {
        kernel_case c;
        if (!open_kernel(ctx, g, rows[i].kernel, &c) &&
            !kernel_case_run(&c, -1, (effort){SWEEPS - 1}))
            neve_say(ctx, "Neighbor %-4s:    %12.1f  %12.6f  %11.6f  %11.6f\n", rows[i].name,
                     bytes[i] / 1e6 / GREATER(c.times.least, 1e-9), c.times.mean, c.times.least,
                     c.times.whole.max);
        kernel_case_close(&c);
    }
    return ctx->failure.status;
}
