/* `kernel`: each kernel asked for, with each engine and from each root. */
#include <string.h>

#include "cli/commands/kernel_values.h"
#include "cli/options/lists.h"
#include "cli/session/experiment_options.h"
#include "cli/session/input_facts.h"
#include "comm/collective.h"
#include "io/safe_file.h"
#include "kernels/roots.h"
#include "measure/job.h"
#include "measure/machine/stream_triad.h"
#include "report/kernels/kernel_rows.h"
#include "report/kernels/repeat_rows.h"

typedef struct kernel_run {
    session *session;
    const kernel *kernels[MAX_CHOICES];
    int kernel_count, root_count;
    experiment exchange; /* only its engines and memories */
    effort effort;
    input input;
    devices devices;
    memory memory;
    stream_triad triad;
    const kernel *limited; /* the kernel beside which `limit` was measured */
    double limit, cache_bytes;
    int64_t *roots;
    safe_file values;
    bool warned, ran;
    char first_refusal[MESSAGE_BYTES];
} kernel_run;

static const char *kernel_name(size_t index) {
    return kernel_at(index) ? kernel_at(index)->name : NULL;
}

static void read_options(kernel_run *r) {
    context *ctx = r->session->ctx;
    const options *o = r->session->options;
    size_t chosen[MAX_CHOICES];
    r->kernel_count = list_choose(ctx, "kernel", o->kernels, kernel_name, chosen);
    for (int i = 0; i < r->kernel_count; i++)
        r->kernels[i] = kernel_at(chosen[i]);
    r->effort = effort_from_options(ctx, o, 0.1);
    experiment_choose_engines(ctx, o, &r->exchange);
    for (int i = 0; option_was_given(o, "--memory") && i < r->exchange.memory_count; i++)
        if ((r->exchange.memories[i]->space != SPACE_HOST) != (o->device == DEVICE_CUDA))
            context_fail(ctx, STATUS_USAGE, "--memory %s does not go with --device %s",
                         r->exchange.memories[i]->name, o->device == DEVICE_CUDA ? "cuda" : "cpu");
    if (o->root >= 0 && option_was_given(o, "--roots"))
        context_fail(ctx, STATUS_USAGE, "give --root or --roots, not both");
    if (o->sweeps > 0 && option_was_given(o, "--tolerance"))
        context_fail(ctx, STATUS_USAGE, "give --sweeps or --tolerance, not both");
}

static int open_device(kernel_run *r) {
    context *ctx = r->session->ctx;
    r->memory = (memory){ctx, NULL, SPACE_HOST};
    if (r->session->options->device != DEVICE_CUDA ||
        session_open_devices(r->session, ctx, &r->devices))
        return ctx->failure.status;
    r->memory = (memory){ctx, r->devices.gpu, SPACE_DEVICE};
    return r->devices.gpu ? STATUS_OK
                          : context_fail(ctx, STATUS_BAD_INPUT,
                                         "--device cuda cannot run: %s; use --device cpu",
                                         r->devices.why_none);
}

static int choose_roots(kernel_run *r) {
    context *ctx = r->session->ctx;
    const options *o = r->session->options;
    if (o->root >= r->input.graph.vertices)
        return context_fail(ctx, STATUS_BAD_INPUT,
                            "--root %lld is not a vertex: the graph has %s, numbered from 0",
                            (long long)o->root, text_count(r->input.graph.vertices).text);
    r->roots = NEW(ctx, int64_t, o->roots);
    if (collective_agree(ctx))
        return ctx->failure.status;
    r->roots[0] = o->root;
    r->root_count =
        o->root >= 0 ? 1
                     : roots_draw(ctx, &r->input.graph, (uint64_t)o->seed, (int)o->roots, r->roots);
    return STATUS_OK;
}

/* The limit is measured anew beside each kernel, since a busy machine's drifts. A kernel's rows
 * share it, so that their shares of it compare as their times do. */
static void measure_limit(kernel_run *r, const kernel *k) {
    context *ctx = r->session->ctx;
    if (!r->triad.length)
        stream_triad_open(&r->triad, &r->memory,
                          r->memory.gpu ? r->devices.sharers : ctx->topology.host_ranks);
    r->limited = k;
    r->limit = stream_triad_measure(
        &r->triad, r->effort.rounds ? (effort){LESSER(r->effort.rounds, 20)} : r->effort);
    r->cache_bytes = r->triad.cache_bytes;
    collective_reduce(ctx, &r->cache_bytes, 1, MPI_DOUBLE, MPI_SUM);
}

static void add_row(kernel_run *r, const kernel_case *c) {
    context *ctx = r->session->ctx;
    bool streams = c->job.kernel->streams;
    if (streams && r->limited != c->job.kernel)
        measure_limit(r, c->job.kernel);
    bool fits = streams && c->job.findings.bytes < 2 * r->cache_bytes;
    if (fits && !r->warned)
        context_warn(
            ctx,
            "%s moves %s, so the graph fits in cache (%s) wholly or largely, and its rate is not "
            "the memory's",
            c->job.kernel->name, text_bytes(c->job.findings.bytes).text,
            text_bytes(r->cache_bytes).text);
    r->warned |= fits;
    if (!ctx->failure.status && r->session->options->values)
        kernel_values_write(c, r->values.stream);
    if (!ctx->failure.status)
        kernel_rows_add(&r->session->output, c, streams ? r->limit : 0, fits);
    r->ran = true;
}

/* On a GPU, unless --memory says otherwise, the engine gets device pointers if it can take them. */
static const memory_kind *memory_for(const kernel_run *r, const engine *e, int index) {
    if (!r->memory.gpu || option_was_given(r->session->options, "--memory"))
        return r->exchange.memories[index];
    return memory_kind_named(e->device_only ||
                                     (e == &auto_engine && r->session->ctx->topology.nodes == 1) ||
                                     (r->devices.mpi_aware && !e->no_device)
                                 ? "cuda"
                                 : "cuda-staged");
}

static void run_case(kernel_run *r, const kernel *k, const engine *e, const memory_kind *kind) {
    context *ctx = r->session->ctx;
    const options *o = r->session->options;
    bool single = o->precision == PRECISION_SINGLE;
    kernel_settings settings = {single, GREATER(o->sweeps, 0),
                                o->tolerance > 0 ? o->tolerance
                                : single         ? 1e-6
                                                 : 1e-9,
                                GREATER(o->delta, 0)};
    kernel_case c = {{ctx, k, &r->input.graph, r->memory, settings}, e, kind, &r->devices};
    if (!kernel_case_open(&c) && c.skipped[0]) {
        kernel_rows_add(&r->session->output, &c, 0, false);
        if (!r->first_refusal[0])
            snprintf(r->first_refusal, sizeof r->first_refusal, "%s cannot run: %.900s", k->name,
                     c.skipped);
    }
    for (int i = 0;
         !c.skipped[0] && !collective_agree(ctx) && i < (k->has_root ? r->root_count : 1); i++)
        if (!kernel_case_run(&c, k->has_root ? r->roots[i] : -1, r->effort))
            add_row(r, &c);
    kernel_case_close(&c);
}

static void run_all(kernel_run *r) {
    context *ctx = r->session->ctx;
    const experiment *x = &r->exchange;
    char why[MESSAGE_BYTES];
    /* A kernel that was asked for by name is not passed over for a fault in the input. */
    for (int i = 0; i < r->kernel_count && !strstr(r->session->options->kernels, "all"); i++)
        if (r->kernels[i]->refuses && r->kernels[i]->refuses(ctx, &r->input.graph, why))
            context_fail(ctx, STATUS_BAD_INPUT, "%s cannot run: %s", r->kernels[i]->name, why);
    for (int i = 0; i < r->kernel_count; i++) {
        int cases = r->kernels[i]->has_halo ? x->engine_count * x->memory_count : 1;
        for (int n = 0; n < cases && !collective_agree(ctx); n++) {
            const engine *e = x->engines[n % x->engine_count];
            run_case(r, r->kernels[i], e, memory_for(r, e, n / x->engine_count));
        }
    }
    if (!r->ran)
        context_fail(ctx, STATUS_BAD_INPUT, "%s", r->first_refusal);
}

static void measure(kernel_run *r) {
    session *s = r->session;
    context *ctx = s->ctx;
    if (!session_begin_output(s, ctx, &r->devices) && ctx->rank == 0) {
        describe_input(s, &r->input);
        output_line(&s->output, "method",
                    "each round on its slowest rank, after a barrier; the limit is %s",
                    r->memory.gpu ? "a device copy" : "STREAM triad");
        kernel_rows_begin(&s->output, r->kernels, r->kernel_count);
        if (s->options->values && !safe_file_open(ctx, &r->values, s->options->values))
            fputs("kernel,engine,root,vertex,value\n", r->values.stream);
    }
    if (!collective_agree(ctx))
        run_all(r);
    if (!collective_agree(ctx))
        kernel_rows_summarise(&s->output);
    if (r->values.stream && !ctx->failure.status)
        safe_file_commit(ctx, &r->values);
    safe_file_discard(&r->values);
    session_finish_output(s, ctx);
}

static int run_kernel(session *s) {
    kernel_run r = {s};
    read_options(&r);
    if (!session_try_outputs(s) && !open_device(&r) && !input_load_graph(s, &r.input) &&
        !choose_roots(&r))
        measure(&r);
    stream_triad_close(&r.triad);
    alloc_free(r.roots);
    input_free(&r.input);
    job_close_devices(&r.devices);
    return s->ctx->failure.status;
}

const command kernel_command = {
    "kernel",
    " INPUT",
    1,
    FOR_SHOWING | FOR_GRAPH | FOR_KERNEL | FOR_GPU,
    run_kernel,
    NULL,
    "Time neighbourhood kernels, BFS, SSSP and PageRank on the partition",
    "mpiexec -n 4 firn kernel rmat:scale=20 --kernel bfs,pagerank"};
