/* The two programs, each in NEVE's order of work. */

#include "base/text.h"
#include "cli/neve/parts.h"
#include "comm/collective.h"

static int load(context *ctx, const neve_flags *f, graph *g) {
    char generator[96];
    snprintf(generator, sizeof generator, "rgg:n=%lld,extra=%s", (long long)f->vertices,
             text_real(f->extra_percent).text);
    load_request request = {{f->vertices ? generator : f->file},
                            f->balanced && !f->vertices ? "neve" : "block",
                            f->other_points ? 2 : 1};
    load_report report;
    return graph_load(ctx, &request, g, &report);
}

static void warn_of_idle_flags(context *ctx, const neve_flags *f) {
    if (f->vertices && f->balanced)
        context_warn(ctx, "-b changes nothing for a generated graph");
    if (!f->bandwidth && (f->shrink_percent > 0 || f->one_round || f->most_messages))
        context_warn(ctx,
                     "-z, -h and -g apply only to the bandwidth test (-w); --help lists the flags");
    if ((f->sleeps || f->works) && (!f->latency[0] || f->center >= 0))
        context_warn(ctx, "-u and -d apply only to -t 0, and not with -s");
    if (f->center >= 0 && (f->latency[1] || f->latency[2]))
        context_warn(ctx, "with -s every latency test uses Isend and Irecv");
}

static void run_mpi(context *ctx, const neve_flags *f, graph *g) {
    if (f->center >= ctx->ranks)
        context_fail(ctx, STATUS_USAGE, "-s %lld is not a rank: they go from 0 to %d",
                     (long long)f->center, ctx->ranks - 1);
    else
        warn_of_idle_flags(ctx, f);
    double start = MPI_Wtime();
    if (ctx->failure.status || load(ctx, f, g))
        return;
    if (!f->vertices)
        neve_say(ctx, "\n%s while reading: \n%s\n",
                 f->balanced ? "Trying to balance the edge distribution (#edges/p)"
                             : "Standard edge distribution (#vertices/p)",
                 f->file);
    if (!f->vertices && f->balanced)
        neve_say(ctx, "Trying to achieve equal edge distribution across processes.\n");
    neve_show_rank_statistics(ctx, g);
    if (neve_write_files(ctx, f, g))
        return;
    double loading = collective_max_real(ctx, MPI_Wtime() - start);
    if (f->vertices)
        neve_say(ctx, "Time to generate distributed graph of %lld vertices (in s): %g\n",
                 (long long)f->vertices, loading);
    else
        neve_say(ctx, "Time to read input file and create distributed graph (in s): %g\n", loading);
    start = MPI_Wtime();
    if ((f->bfs && neve_run_search(ctx, g, false)) || (f->sssp && neve_run_search(ctx, g, true)) ||
        neve_run_exchanges(ctx, f, g))
        return;
    double mean = (MPI_Wtime() - start) / ctx->ranks;
    collective_reduce(ctx, &mean, 1, MPI_DOUBLE, MPI_SUM);
    neve_say(ctx,
             "Average execution time (in s) for running the test on %d processes: %g\nResolution "
             "of MPI_Wtime: %g\n",
             ctx->ranks, mean, MPI_Wtick());
}

static void run_threads(context *ctx, const neve_flags *f, graph *g) {
    if (ctx->ranks > 1)
        context_fail(ctx, STATUS_USAGE,
                     "neve_threads is one process; 'firn kernel' runs on several");
    double start = MPI_Wtime();
    if (ctx->failure.status || load(ctx, f, g))
        return;
    if (!f->vertices)
        neve_say(ctx, "Input file: %s\n", f->file);
    if (neve_show_degree_statistics(ctx, g))
        return;
    if (f->vertices)
        neve_say(ctx, "Time to generate graph of %lld vertices (in s): %g\n",
                 (long long)f->vertices, MPI_Wtime() - start);
    else
        neve_say(ctx, "Time to read input file and create graph (in s): %g\n", MPI_Wtime() - start);
    neve_run_row_kernels(ctx, g);
}

int neve_run(context *ctx, const neve_flags *flags) {
    graph g = {0};
    (flags->program == NEVE_MPI ? run_mpi : run_threads)(ctx, flags, &g);
    graph_free(&g);
    if (ferror(stdout))
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write to standard output");
    return collective_agree(ctx);
}
