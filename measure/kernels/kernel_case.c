/* A kernel's halo is libfirn's, so it goes through any engine and memory. */
#include "measure/kernels/kernel_case.h"

#include <stdio.h>

#include "comm/collective.h"
#include "kernels/roots.h"
#include "measure/exchange/admission.h"

/* The library's array is the faster, but a kernel can do without where there is no room for one. */
static void allocate_values(kernel_case *c) {
    kernel_job *job = &c->job;
    context *ctx = job->ctx;
    if (ctx->ranks > 1 &&
        halo_note(ctx, WAITING(ctx, firn_halo_allocate(job->halo, &job->halo_values))) ==
            STATUS_UNAVAILABLE)
        context_warn(ctx, "%s exchanges its own array, since the library's %s", job->kernel->name,
                     context_recover(ctx).message);
    if (!job->halo_values)
        job->halo_values = c->own_values =
            memory_allocate(&(memory){ctx, job->memory.gpu, c->kind->space},
                            (size_t)(job->graph->owned + job->graph->ghosts) *
                                kernel_halo_bytes(job->kernel, &job->settings));
}

static void open_halo(kernel_case *c) {
    kernel_job *job = &c->job;
    context *ctx = job->ctx;
    bool single = kernel_halo_bytes(job->kernel, &job->settings) == sizeof(float);
    if (c->engine->delivers_nothing) {
        snprintf(c->skipped, sizeof c->skipped, "%s delivers nothing, so the result would be wrong",
                 c->engine->name);
        return;
    }
    if (!admission_allows_combination(&halo_mode, c->engine, c->kind, c->devices, c->skipped))
        return;
    ghost_lists lists;
    halo_list_ghosts(ctx, job->graph, &job->graph->pattern, 100, &lists);
    /* Without MPS, a kernel that waits holds a shared card for the whole of its time slice. */
    const devices *d = c->devices;
    job->request = (halo_request){c->engine->name,
                                  c->kind,
                                  d,
                                  .type = single ? MPI_FLOAT : MPI_DOUBLE,
                                  .width = 1,
                                  .on_stream = job->memory.gpu && ctx->ranks > 1 &&
                                               (!d->any_shared || d->all_mps)};
    job->halo = halo_create(ctx, &lists, &job->request);
    halo_free_lists(&lists);
    if (ctx->failure.status == STATUS_UNAVAILABLE)
        admission_reword(c->skipped, context_recover(ctx).message);
    if (!job->halo)
        return;
    allocate_values(c);
    int64_t on_stream = 0;
    halo_check(ctx, firn_halo_figure(job->halo, "update_on_stream", &on_stream));
    job->on_stream = on_stream;
    /* On a shared card, kernels that the host launches after a neighbour has begun would only queue
     * behind that neighbour's rows. */
    job->overlaps =
        on_stream || !(d->any_shared && engine_named(firn_halo_engine(job->halo))->device_only);
}

int kernel_case_open(kernel_case *c) {
    kernel_job *job = &c->job;
    context *ctx = job->ctx;
    const kernel *k = job->kernel;
    char why[MESSAGE_BYTES];
    if (job->memory.gpu && !k->on_gpu)
        snprintf(c->skipped, sizeof c->skipped, "%s runs on the CPU only; use --device cpu",
                 k->name);
    else if (job->graph->directed && k->needs_undirected)
        snprintf(c->skipped, sizeof c->skipped,
                 "%s needs an undirected graph; leave out --directed", k->name);
    else if (!job->graph->vertices)
        snprintf(c->skipped, sizeof c->skipped, "the graph has no vertices");
    else if (k->refuses && k->refuses(ctx, job->graph, why))
        snprintf(c->skipped, sizeof c->skipped, "%s", why);
    double start = MPI_Wtime();
    if (!c->skipped[0] && k->has_halo)
        open_halo(c);
    if (c->skipped[0] || collective_agree(ctx))
        return ctx->failure.status;
    c->values = NEW(ctx, double, job->graph->owned + job->graph->ghosts);
    void *state = context_allocate(ctx, k->state_bytes, 1);
    if (collective_agree(ctx)) {
        alloc_free(state);
        return ctx->failure.status;
    }
    job->state = state;
    k->open(job);
    c->setup_seconds = collective_max_real(ctx, MPI_Wtime() - start);
    return collective_agree(ctx);
}

void kernel_case_close(kernel_case *c) {
    if (c->job.state)
        c->job.kernel->close(&c->job);
    alloc_free(c->job.state);
    alloc_free(c->values);
    halo_note(c->job.ctx, WAITING(c->job.ctx, firn_halo_free(&c->job.halo)));
    memory_free(&c->job.memory, c->own_values);
}

static void run(void *data, double phases[MAX_PHASES]) {
    kernel_job *job = &((kernel_case *)data)->job;
    job->communication_seconds = 0;
    job->kernel->run(job);
    phases[0] = job->communication_seconds;
}

static void check(void *data) {
    kernel_case *c = data;
    c->job.kernel->check(&c->job, c->values);
    c->job.checks++;
}

/* The same sweeps without their exchanges. It spoils the result, so it comes after the last check.
 */
static int time_computing(kernel_case *c) {
    enum { ROUNDS = 5 };
    kernel_job *job = &c->job;
    kernel_settings asked = job->settings;
    repeated alone;
    job->skips_exchanges = true;
    job->settings.iterations = job->findings.iterations;
    repeat_timed(job->ctx, (effort){ROUNDS}, &(repetition){c, run, .activity = job->kernel->name},
                 &alone);
    job->skips_exchanges = false;
    job->settings = asked;
    c->times.phases[0] = alone.whole.median;
    return job->ctx->failure.status;
}

int kernel_case_run(kernel_case *c, int64_t root, effort asked) {
    kernel_job *job = &c->job;
    job->root = root < 0 ? -1 : roots_find(job->graph, root);
    job->findings = (kernel_findings){root, -1, -1, -1, -1, -1, -1, -1, -1, 0};
    repetition work = {c, run, check, .splits_off_communication = true,
                       .activity = job->kernel->name};
    if (repeat_timed(job->ctx, asked, &work, &c->times) || !job->on_stream)
        return job->ctx->failure.status;
    return time_computing(c);
}
