/* The links are surveyed first, so that each result can be judged against their rates. */
#include "measure/diagnosis/diagnosis.h"

#include <math.h>

#include "comm/collective.h"

/* The mean bytes that a host sends off its nodes in the run's largest round. It caps the survey's
 * messages, which should not dwarf the run's own traffic. */
static double largest_round_bytes(context *ctx, const experiment *e, const traffic *t) {
    int64_t size_bytes = 0;
    for (int i = 0; i < e->size_count; i++)
        size_bytes = GREATER(size_bytes, e->sizes[i]);
    plan p;
    double bytes = experiment_plan(ctx, e, t, size_bytes, &p) ? 0 : (double)plan_off_node_bytes(&p);
    plan_free(&p);
    collective_reduce(ctx, &bytes, 1, MPI_DOUBLE, MPI_SUM);
    return bytes / ctx->topology.hosts;
}

int diagnosis_begin(context *ctx, diagnosis *d, const experiment *e, const traffic *t,
                    bool probes_links) {
    *d = (diagnosis){probes_links && port.real_time && ctx->topology.hosts > 1,
                     {clock_open(false)},
                     .survey.slowest = -1};
    common_clock_fix(ctx, &d->clock);
    return d->probes_links ? link_survey_run(ctx, largest_round_bytes(ctx, e, t), &d->survey)
                           : STATUS_OK;
}

int diagnosis_end(context *ctx, diagnosis *d, const experiment *e, const traffic *t,
                  int64_t size_bytes) {
    if (!port.real_time)
        return STATUS_OK;
    common_clock_fix(ctx, &d->clock);
    d->clocks = common_clock_spread(ctx, &d->clock);
    if (!d->probes_links)
        return STATUS_OK;
    collective_broadcast(ctx, &size_bytes, sizeof size_bytes, 0);
    if ((d->traced_size_bytes = size_bytes) < 0)
        return STATUS_OK;
    plan p;
    if (!experiment_plan(ctx, e, t, size_bytes, &p))
        arrivals_trace(ctx, &d->clock, &p, d->survey.slowest, &d->arrivals);
    plan_free(&p);
    return ctx->failure.status;
}

void diagnosis_free(diagnosis *d) {
    link_survey_free(&d->survey);
    arrivals_free(&d->arrivals);
}

/* The other hosts' traffic may have finished early only because this host's was held back. So the
 * time that their links need at the usual rate also limits the saving. */
double diagnosis_saving_seconds(const diagnosis *d, double ratio) {
    const arrivals *a = &d->arrivals;
    double others = d->survey.slowest < 0 ? 0 : a->most_other_bytes / d->survey.usual_rate;
    return fmax(a->host_seconds - fmax(fmax(a->rest_seconds, others), ratio * a->host_seconds), 0);
}
