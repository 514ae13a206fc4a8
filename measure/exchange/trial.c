/* Chooses how many rounds to run, and reduces each slice to samples. */
#include "measure/exchange/trial.h"

#include <math.h>

#include "base/text.h"
#include "comm/collective.h"
#include "comm/requests.h"
#include "measure/exchange/queue.h"
#include "measure/watchdog.h"

enum {
    SLICES_WANTED = 10,
    /* With at most 32 rounds to a batch, their median cannot pass the rounds' 99th percentile. */
    MAX_BATCH_ROUNDS = 32,
    BATCHES_WANTED = 32
};

/* Signals are noticed between slices, so none should be longer than this. */
#define LONGEST_SLICE_SECONDS 0.1

/* Each rest draws the cores anew, and a median needs many draws. */
#define RESTED_SLICE_SECONDS 0.005

/* Of plain rounds only a slice's first shows a rank's own time, and it finds the caches cold. */
#define COLD_CACHE_SECONDS 20e-6

static void watch(context *ctx, const trial *t, const plan *p) {
    char activity[128], peers[500] = "";
    snprintf(activity, sizeof activity, "%s with %s on %s memory at %s", t->result.mode,
             t->result.engine, t->result.memory,
             experiment_size_text(t->load.experiment, t->result.size_bytes).text);
    awaited neighbors = {0};
    for (int link = 0; link < p->in.count; link++)
        awaited_add(&neighbors, p->in.links[link].rank);
    text_append(peers, sizeof peers, "the other ranks in a blocking call%s",
                neighbors.count ? "; it receives from " : "");
    if (neighbors.count)
        awaited_describe(ctx, &neighbors, peers, sizeof peers);
    watchdog_arm(ctx, activity, peers);
}

static int checkpoint(context *ctx) {
    context_beat(ctx);
    context_note_signal(ctx);
    return collective_agree(ctx);
}

static int rounds_within(double seconds, const trial *t) {
    int64_t step = GREATER(t->load.queue, 1);
    return (int)(GREATER((int64_t)fmin(seconds / t->round_seconds, timer_most_rounds()) / step, 1) *
                 step);
}

static void estimate(trial *t, double seconds, int rounds) {
    t->round_seconds = fmax(seconds / rounds, 1e-9);
}

/* No barrier parts these rounds, so an engine that lets them mix is caught. */
static int run_checked_rounds(slice_timer *timer, trial *t) {
    context *ctx = timer->ctx;
    for (int64_t left = t->load.experiment->check_rounds; left > 0 && !ctx->failure.status;) {
        int rounds = (int)LESSER(left, GREATER(rounds_within(LONGEST_SLICE_SECONDS, t), 3));
        double start = MPI_Wtime();
        for (int done = 0; t->load.queue && done < rounds; done += (int)t->load.queue)
            queue_run_checked(&t->load, LESSER(t->load.queue, rounds - done));
        for (int i = 0; !t->load.queue && i < rounds; i++) {
            round_marks unused;
            workload_fill(&t->load);
            workload_round(&t->load, WHOLE_ROUND, &timer->clock.own, &unused);
            workload_check(&t->load, &timer->clock.own, "untimed");
            context_beat(ctx);
        }
        estimate(t, collective_max_real(ctx, MPI_Wtime() - start), rounds);
        left -= rounds;
        t->result.checked_rounds += rounds;
        checkpoint(ctx);
    }
    return ctx->failure.status;
}

/* Unless told how many, runs ever more rounds until they fill a slice, which also measures one. */
static int warm_up(slice_timer *timer, trial *t) {
    const experiment *e = t->load.experiment;
    double slice_seconds = fmin(e->case_seconds / SLICES_WANTED, 0.01), spent = 0;
    int64_t left = e->warmup_rounds >= 0              ? e->warmup_rounds
                   : t->round_seconds < slice_seconds ? timer_most_rounds()
                                                      : 0;
    if (e->warmup_rounds < 0)
        left = GREATER(left, t->load.queue);
    for (int64_t step = t->load.queue ? t->load.queue : 4;
         left > 0 && (e->warmup_rounds >= 0 || spent < slice_seconds);
         step *= step < timer_most_rounds() ? 4 : 1) {
        int rounds = (int)LESSER(LESSER(left, step), rounds_within(slice_seconds, t));
        double seconds = timer_run(timer, &t->load, WHOLE_ROUND, rounds, false);
        estimate(t, seconds, rounds);
        spent += fmax(seconds, slice_seconds / 8);
        left -= rounds;
        if (checkpoint(timer->ctx))
            break;
    }
    return timer->ctx->failure.status;
}

int trial_begin(slice_timer *timer, trial *t, const plan *p) {
    context *ctx = timer->ctx;
    const experiment *e = t->load.experiment;
    result *r = &t->result;
    watch(ctx, t, p);
    t->ranks = NEW(ctx, rank_figures, ctx->rank ? 0 : ctx->ranks);
    collective_barrier(ctx);
    double start = MPI_Wtime();
    if (workload_open(ctx, &t->load, p))
        return ctx->failure.status;
    r->seconds.setup = collective_max_real(ctx, MPI_Wtime() - start);

    /* A simulated round is dear, and a first one is like any other, so one serves as both. */
    if (!port.real_time && e->rounds == 1 && !e->warmup_rounds && !e->check_rounds) {
        r->batch_rounds = 1;
        estimate(t, 0, 1);
        return STATUS_OK;
    }
    workload_fill(&t->load);
    r->seconds.cold = timer_run(timer, &t->load, WHOLE_ROUND, 1, false);
    estimate(t, r->seconds.cold, 1);
    workload_check(&t->load, &timer->clock.own, "the cold one");
    if (checkpoint(ctx) || run_checked_rounds(timer, t) || warm_up(timer, t))
        return ctx->failure.status;
    double expected = e->rounds ? (double)e->rounds : e->case_seconds / t->round_seconds;
    r->batch_rounds = t->load.queue
                          ? t->load.queue
                          : (int64_t)fmax(1, fmin(expected / BATCHES_WANTED, MAX_BATCH_ROUNDS));
    return STATUS_OK;
}

bool trial_is_done(const trial *t) {
    const experiment *e = t->load.experiment;
    const result *r = &t->result;
    if (e->rounds)
        return r->rounds >= e->rounds;
    return r->seconds.timed >= e->case_seconds &&
           r->rounds >= LEAST_INTERVAL_SAMPLES * r->batch_rounds;
}

static int next_slice_rounds(const trial *t) {
    const experiment *e = t->load.experiment;
    int64_t batch = t->result.batch_rounds;
    double longest = e->rests ? RESTED_SLICE_SECONDS : LONGEST_SLICE_SECONDS;
    int64_t rounds =
        rounds_within(e->rounds ? longest : fmin(e->case_seconds / SLICES_WANTED, longest), t);
    if (e->rounds)
        rounds = LESSER(rounds, e->rounds / SLICES_WANTED);
    rounds = GREATER(rounds / batch, 1) * batch;
    return (int)(e->rounds ? LESSER(rounds, e->rounds - t->result.rounds) : rounds);
}

static double phase_seconds(const slice_timer *timer, int round, series_kind kind) {
    const round_marks *m = &timer->marks[round];
    return timer_seconds(timer,
                         kind == EXCHANGES ? m->packed
                         : kind == UNPACKS ? m->arrived
                                           : m->begun,
                         kind == PACKS       ? m->packed
                         : kind == EXCHANGES ? m->arrived
                                             : m[1].begun);
}

/* Adds a sample for every `batch` rounds of the last slice: their mean on the slowest rank. */
static size_t add_samples(slice_timer *timer, trial *t, series_kind kind, int batch) {
    series_kind span = workload_is_as_in_program(&t->load) ? EXCHANGES : kind;
    size_t count = 0;
    for (int first = 0; first < timer->rounds; first += batch) {
        int end = LESSER(first + batch, timer->rounds);
        double sum = 0;
        for (int round = first; round < end; round++)
            sum += phase_seconds(timer, round, span);
        timer->scratch[count++] = sum / (end - first);
    }
    collective_reduce(timer->ctx, timer->scratch, count, MPI_DOUBLE, MPI_MAX);
    if (timer->ctx->rank == 0)
        series_append(timer->ctx, &t->series[kind], timer->scratch, count);
    return count;
}

static void record_slice(slice_timer *timer, trial *t, int turn) {
    context *ctx = timer->ctx;
    int batch = (int)t->result.batch_rounds;
    const experiment *e = t->load.experiment;
    add_samples(timer, t, ROUNDS, 1);
    if (e->rounds && !e->keep_rounds)
        series_keep_tail(ctx, &t->series[ROUNDS], (size_t)e->rounds);
    size_t added = add_samples(timer, t, BATCHES, batch);
    if (ctx->rank == 0 && !ctx->failure.status) {
        const series *batches = &t->series[BATCHES];
        double median =
            series_summarise(ctx, &(series){batches->seconds + batches->count - added, added})
                .median;
        series_append(ctx, &t->series[SLICES], &median, 1);
        if (turn < MOST_TURNS)
            t->result.turns.seconds[turn] = (float)median;
    }
    for (series_kind phase = PACKS; workload_has_phases(&t->load) && phase <= UNPACKS; phase++)
        add_samples(timer, t, phase, batch);
    double took = timer_seconds(timer, timer->marks[0].begun, timer->marks[timer->rounds].begun),
           own = timer_own_seconds(timer, &t->load);
    t->mine.mean_seconds += took;
    t->mine.absent_seconds += took * timer->absent_share;
    series_append(ctx, &t->own, &own, 1);
    if (!t->load.queue)
        timer_find_lateness(timer, &t->mine);
}

int trial_advance(slice_timer *timer, trial *t, int turn) {
    int rounds = next_slice_rounds(t);
    watch(timer->ctx, t, t->load.plan);
    /* A new payload, so that nothing which is already in the receive buffers can pass the check. */
    workload_fill(&t->load);
    double seconds = timer_run(timer, &t->load, WHOLE_ROUND, rounds, true);
    workload_check(&t->load, &timer->clock.own, "timed");
    record_slice(timer, t, turn);
    if (!port.real_time && workload_rounds(&t->load) == 1)
        t->result.seconds.cold = seconds;
    t->result.rounds += rounds;
    t->result.seconds.timed += seconds;
    estimate(t, seconds, rounds);
    bool overlaps = t->load.experiment->work && !t->load.experiment->work_first;
    for (round_part part = COMMUNICATION_ONLY; overlaps && part <= WORK_ONLY; part++) {
        timer_run(timer, &t->load, part, rounds, false);
        add_samples(timer, t, part == WORK_ONLY ? WORK_ALONE : COMMUNICATION_ALONE,
                    (int)t->result.batch_rounds);
    }
    return checkpoint(timer->ctx);
}

static void summarise(context *ctx, trial *t) {
    summary of[SERIES_KINDS];
    for (int kind = 0; kind < SERIES_KINDS; kind++)
        of[kind] = series_summarise(ctx, &t->series[kind]);
    result_times *s = &t->result.seconds;
    s->median = of[BATCHES].median;
    /* Neighbouring batches are not independent; slices, being further apart, show the drift. */
    s->low = fmin(of[BATCHES].low, of[SLICES].low);
    s->high = fmax(of[BATCHES].high, of[SLICES].high);
    s->p99 = of[ROUNDS].p99;
    s->max = of[ROUNDS].max;
    s->pack = of[PACKS].median;
    s->exchange = of[EXCHANGES].median;
    s->unpack = of[UNPACKS].median;
    s->communication = of[COMMUNICATION_ALONE].median;
    s->work = of[WORK_ALONE].median;
}

static void conclude_own_figures(context *ctx, trial *t) {
    rank_figures *mine = &t->mine;
    mine->messages = workload_messages(&t->load);
    mine->bytes = (int64_t)t->load.plan->out.payload_bytes;
    workload_measure_load(&t->load, mine->load);
    double *sums[] = {&mine->mean_seconds, &mine->absent_seconds, &mine->late_seconds,
                      &mine->blame_seconds, &mine->node_blame_seconds};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        *sums[i] /= (double)t->result.rounds;
    summary own = series_summarise(ctx, &t->own);
    mine->own_seconds = own.median;
    mine->least_own_seconds = own.low - (workload_is_plain(&t->load) ? COLD_CACHE_SECONDS : 0);
}

int trial_conclude(context *ctx, trial *t) {
    result *r = &t->result;
    r->chosen = t->load.engine == &auto_engine ? halo_case_engine(&t->load.halo) : NULL;
    r->caveat =
        t->load.memory.gpu ? devices_caveat(t->load.resident->devices, t->load.engine->name) : NULL;
    r->queue = t->load.queue;
    r->delivers = !t->load.engine->delivers_nothing;
    r->has_phases = workload_has_phases(&t->load);
    r->has_work = t->load.experiment->work != WORK_NONE;
    conclude_own_figures(ctx, t);

    int64_t totals[] = {t->mine.messages, t->mine.bytes, t->load.plan->out.messages,
                        plan_off_node_bytes(t->load.plan), workload_wire_bytes(&t->load)};
    collective_reduce(ctx, totals, COUNT_OF(totals), MPI_INT64_T, MPI_SUM);
    r->messages = totals[0];
    r->bytes = totals[1];
    r->merged = r->messages < totals[2];
    r->off_node_bytes = totals[3];
    r->wire_bytes = totals[4];
    if (workload_work(&t->load)->cuts) {
        r->work_checksum = row_kernel_total(workload_work(&t->load));
        collective_reduce(ctx, &r->work_checksum, 1, MPI_DOUBLE, MPI_SUM);
    }
    collective_gather(ctx, &t->mine, sizeof t->mine, t->ranks, 0);
    if (ctx->rank == 0)
        summarise(ctx, t);
    r->ranks = t->ranks;
    r->round_seconds = t->series[ROUNDS].seconds;
    return collective_agree(ctx);
}

void trial_close(trial *t) {
    workload_close(&t->load);
    for (int kind = 0; kind < SERIES_KINDS; kind++)
        series_free(&t->series[kind]);
    series_free(&t->own);
    alloc_free(t->ranks);
    t->ranks = NULL;
}
