/* Each exchange is a scan of its own, in which the engines take turns. */
#include "measure/exchange/replay.h"

#include <math.h>
#include <string.h>

#include "comm/collective.h"
#include "measure/exchange/thinning.h"
#include "measure/samples.h"
#include "traffic/share.h"

/* An exchange gets its share of a case's time, but at least this much. */
#define LEAST_EFFORT 0.05

/* One engine and memory, over the exchanges so far. */
typedef struct running_sum {
    result row;
    rank_figures *ranks;
    double mean_seconds;
    series rounds;
} running_sum;

/* Only rank 0 has sums. */
typedef struct replay {
    context *ctx;
    const experiment *experiment;
    running_sum *sums;
    int sum_count;
    double weight; /* of the exchange that is being timed */
} replay;

static running_sum *sum_for(replay *r, const result *row) {
    running_sum *sum = r->sums;
    while (sum < r->sums + r->sum_count &&
           (sum->row.engine != row->engine || sum->row.memory != row->memory))
        sum++;
    if (sum == r->sums + r->sum_count) {
        r->sum_count++;
        sum->row = (result){row->mode,
                            row->engine,
                            row->memory,
                            .size_bytes = row->size_bytes,
                            .batch_rounds = row->batch_rounds,
                            .delivers = row->delivers,
                            .has_phases = row->has_phases,
                            .has_work = row->has_work,
                            .queue = row->queue,
                            .caveat = row->caveat};
        sum->ranks = NEW(r->ctx, rank_figures, r->ctx->ranks);
    }
    return sum;
}

static int64_t weighted(double weight, int64_t amount) {
    return llround(weight * (double)amount);
}

/* A program sets each exchange up once, and has one cold turn of it. */
static void add_times(result_times *sum, const result_times *t, double weight) {
    sum->setup += t->setup;
    sum->cold += t->cold + (weight - 1) * t->median;
    sum->median += weight * t->median;
    sum->low += weight * t->low;
    sum->high += weight * t->high;
    sum->p99 += weight * t->p99;
    sum->max += weight * t->max;
    sum->pack += weight * t->pack;
    sum->exchange += weight * t->exchange;
    sum->unpack += weight * t->unpack;
    sum->communication += weight * t->communication;
    sum->work += weight * t->work;
}

static void add_figures(rank_figures *sum, const rank_figures *f, double weight) {
    sum->messages += weighted(weight, f->messages);
    sum->bytes += weighted(weight, f->bytes);
    for (int kind = 0; kind < LOAD_KINDS; kind++)
        sum->load[kind] += weight * f->load[kind];
    sum->mean_seconds += weight * f->mean_seconds;
    sum->own_seconds += weight * f->own_seconds;
    sum->least_own_seconds += weight * f->least_own_seconds;
    sum->absent_seconds += weight * f->absent_seconds;
    sum->late_seconds += weight * f->late_seconds;
    sum->blame_seconds += weight * f->blame_seconds;
    sum->node_blame_seconds += weight * f->node_blame_seconds;
}

/* An engine that cannot run one exchange cannot run the recording. */
static void add_row(void *data, const result *row) {
    replay *r = data;
    running_sum *sum = sum_for(r, row);
    result *all = &sum->row;
    if (row->skipped[0] && !all->skipped[0])
        memcpy(all->skipped, row->skipped, sizeof all->skipped);
    if (all->skipped[0] || !sum->ranks)
        return;
    all->messages += weighted(r->weight, row->messages);
    all->bytes += weighted(r->weight, row->bytes);
    all->off_node_bytes += weighted(r->weight, row->off_node_bytes);
    all->wire_bytes += weighted(r->weight, row->wire_bytes);
    all->rounds += row->rounds;
    all->checked_rounds += row->checked_rounds;
    all->merged |= row->merged;
    add_times(&all->seconds, &row->seconds, r->weight);
    sum->mean_seconds += r->weight * row->seconds.timed / (double)row->rounds;
    for (int rank = 0; rank < r->ctx->ranks; rank++)
        add_figures(&sum->ranks[rank], &row->ranks[rank], r->weight);
    for (int64_t round = 0; r->experiment->keep_rounds && round < row->rounds; round++)
        series_append(r->ctx, &sum->rounds, &(double){row->round_seconds[round]}, 1);
}

static void time_exchange(replay *r, const traffic_matrix *recorded, int index, bool fits_itself,
                          const devices *d) {
    context *ctx = r->ctx;
    traffic_matrix one = {FROM_APPLICATION, recorded->ranks};
    struct {
        double count, effort;
    } told = {0};
    if (recorded->recording) {
        const recorded_exchange *x = &recorded->recording->exchanges[index];
        double all_seconds = recording_exchanged(recorded->recording).seconds;
        one = traffic_matrix_step(recorded, index).sent;
        told.count = (double)x->count;
        told.effort = all_seconds > 0 ? x->seconds / all_seconds : 1.0 / recorded->exchange_count;
    }
    collective_broadcast(ctx, &told, sizeof told, 0);
    traffic_share share = {0};
    if (!traffic_share_out(ctx, &one, false, &share)) {
        experiment e = *r->experiment;
        traffic t = {&share.stand_in.pattern, &share.stand_in};
        char stopped[MESSAGE_BYTES];
        e.case_seconds *= fmax(told.effort, LEAST_EFFORT);
        e.as_in_program = port.real_time && !e.hollow && !e.rewrite && !e.read_received && !e.work;
        double scale = fits_itself ? thinning_fit(ctx, &e, &t) : 1;
        r->weight = told.count * scale;
        if (scale > 1)
            context_warn(ctx,
                         "exchange %d is too much for one round, so %.3g%% of it is replayed and "
                         "the time is scaled up; --max-buffers changes that",
                         index + 1, 100 / scale);
        if (!ctx->failure.status)
            size_scan_run(ctx, &e, &t, d, add_row, r, stopped);
    }
    traffic_share_free(&share);
}

int replay_run(context *ctx, const experiment *e, const traffic_matrix *recorded, bool fits_itself,
               const devices *d, result_sink sink, void *data) {
    replay r = {ctx, e, NEW(ctx, running_sum, ctx->rank ? 0 : e->engine_count * e->memory_count)};
    for (int i = 0; !collective_agree(ctx) && i < recorded->exchange_count; i++)
        time_exchange(&r, recorded, i, fits_itself, d);
    for (running_sum *sum = r.sums; r.sums && sum < r.sums + r.sum_count; sum++) {
        sum->row.ranks = sum->ranks;
        sum->row.round_seconds = sum->rounds.seconds;
        sum->row.seconds.timed = sum->mean_seconds * (double)sum->row.rounds;
        if (!ctx->failure.status)
            sink(data, &sum->row);
        alloc_free(sum->ranks);
        series_free(&sum->rounds);
    }
    alloc_free(r.sums);
    return collective_agree(ctx);
}
