/* A kernel's halo is a round of halo mode, so it goes through any engine and memory. */
#include "measure/kernels/kernel_case.h"

#include <stdio.h>

#include "comm/collective.h"
#include "kernels/roots.h"
#include "measure/exchange/admission.h"

static void exchange(void *data) {
    kernel_case *c = data;
    round_marks unused;
    workload_round(&c->load, WHOLE_ROUND, &c->clock, &unused);
}

static void open_halo(kernel_case *c) {
    kernel_job *job = &c->job;
    context *ctx = job->ctx;
    int64_t size = (int64_t)kernel_halo_bytes(job->kernel, &job->settings);
    c->halo = (experiment){
        .mode = &halo_mode, .in_flight = USUAL_IN_FLIGHT, .keep_percent = 100, .delayed_rank = -1};
    c->traffic = (traffic){&job->graph->pattern, job->graph};
    c->clock = (round_clock){.tick_seconds = 1e-9, .origin_seconds = MPI_Wtime()};
    if (c->engine->delivers_nothing) {
        snprintf(c->skipped, sizeof c->skipped, "%s delivers nothing, so the result would be wrong",
                 c->engine->name);
        return;
    }
    channel_cost cost;
    if (!admission_allows_combination(&halo_mode, c->engine, c->kind, c->devices, c->skipped) ||
        experiment_plan(ctx, &c->halo, &c->traffic, size, &c->plan) ||
        !admission_allows_plan(ctx, &c->plan, workload_value_bytes(&c->halo, &c->traffic, size),
                               c->engine, c->kind, c->devices, 0, &cost, c->skipped))
        return;
    resident_open(&c->resident, &job->memory, &c->halo, &c->traffic);
    c->load = (workload){&c->halo, &c->traffic, &c->resident, c->engine, c->kind, (size_t)size};
    workload_open(ctx, &c->load, &c->plan, job->memory.gpu);
    job->halo_values = c->load.values;
    job->exchange = exchange;
    job->exchange_data = c;
}

int kernel_case_open(kernel_case *c) {
    kernel_job *job = &c->job;
    context *ctx = job->ctx;
    const kernel *k = job->kernel;
    char why[MESSAGE_BYTES];
    if (job->memory.gpu && !k->on_gpu)
        snprintf(c->skipped, sizeof c->skipped, "%s runs on the CPU only; use --device cpu",
                 k->name);
    else if (!job->graph->vertices)
        snprintf(c->skipped, sizeof c->skipped, "the graph has no vertices");
    else if (k->refuses && k->refuses(ctx, job->graph, why))
        snprintf(c->skipped, sizeof c->skipped, "%s", why);
    double start = MPI_Wtime();
    if (!c->skipped[0] && k->has_halo)
        open_halo(c);
    if (c->skipped[0] || ctx->failure.status)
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
    workload_close(&c->load);
    resident_close(&c->resident);
    plan_free(&c->plan);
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

int kernel_case_run(kernel_case *c, int64_t root, effort asked) {
    kernel_job *job = &c->job;
    job->root = root < 0 ? -1 : roots_find(job->graph, root);
    job->findings = (kernel_findings){root, -1, -1, -1, -1, -1, -1, -1, -1, 0};
    repetition work = {c, run, check, .splits_off_communication = true,
                       .activity = job->kernel->name};
    return repeat_timed(job->ctx, asked, &work, &c->times);
}
