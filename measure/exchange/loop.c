/* Runs and stamps rounds. */
#include "measure/exchange/loop.h"

#include "comm/collective.h"
#include "measure/exchange/message_case.h"
#include "measure/exchange/queue.h"

void timer_open(context *ctx, slice_timer *timer, int64_t queue) {
    int64_t most = GREATER(timer_most_rounds(), queue);
    *timer = (slice_timer){.ctx = ctx,
                           .clock = {clock_open(port.real_time)},
                           .marks = NEW(ctx, round_marks, most + 1),
                           .scratch = NEW(ctx, double, 5 * most),
                           .latest = NEW(ctx, ranked_time, most)};
    common_clock_fix(ctx, &timer->clock);
}

void timer_close(slice_timer *timer) {
    alloc_free(timer->marks);
    alloc_free(timer->scratch);
    alloc_free(timer->latest);
}

/* A plain round is stamped once, while its messages are already on their way, where the clock
 * delays nothing. Each then counts from a fixed time before its stamp: the first one's posting. */
static void run_plain_rounds(slice_timer *timer, channel *x) {
    const round_clock clock = timer->clock.own;
    context *ctx = timer->ctx;
    void (*const start)(channel *) = x->engine->start, (*const finish)(channel *) = x->engine->wait;
    round_marks *first = timer->marks, *end = first + timer->rounds;
    first->begun = clock_ticks(&clock);
    for (round_marks *marks = first; marks < end; marks++) {
        channel_begin(x);
        start(x);
        marks->posted = clock_ticks(&clock);
        context_beat(ctx);
        finish(x);
    }
    end->begun = clock_ticks(&clock);
    for (round_marks *marks = first + 1; marks < end; marks++)
        marks->begun = marks->posted - (first->posted - first->begun);
}

/* A program writes what it sends and reads what it gets, outside its MPI calls, and that decides
 * whose cache the lines are in. Where the sender writes straight into the receiver's buffer, it is
 * the reading that moves them, so there it counts. A halo's round writes and reads by itself. */
static void run_program_rounds(slice_timer *timer, workload *w) {
    const round_clock clock = timer->clock.own;
    channel *x = &w->channel;
    const engine *e = x->engine;
    round_marks *marks = timer->marks;
    for (round_marks *end = marks + timer->rounds; marks < end; marks++) {
        message_case_touch(x);
        context_beat(timer->ctx);
        marks->begun = marks->packed = marks->starting = clock_ticks(&clock);
        channel_begin(x);
        e->start(x);
        marks->waiting = marks->posted = clock_ticks(&clock);
        e->wait(x);
        if (e->owns_receive)
            w->read_sum = message_case_read(x);
        marks->arrived = clock_ticks(&clock);
        if (!e->owns_receive)
            w->read_sum = message_case_read(x);
    }
    marks->begun = clock_ticks(&clock);
}

static void run_rounds(slice_timer *timer, workload *w, round_part part) {
    round_marks *marks = timer->marks;
    for (round_marks *end = marks + timer->rounds; marks < end; marks++) {
        marks->begun = clock_ticks(&timer->clock.own);
        workload_round(w, part, &timer->clock.own, marks);
        context_beat(timer->ctx);
    }
    marks->begun = clock_ticks(&timer->clock.own);
}

/* The host sees only when a queue begins and ends, so each of its rounds gets an equal share. */
static void run_queued_rounds(slice_timer *timer, workload *w, round_part part) {
    round_marks *marks = timer->marks;
    const int64_t rounds = timer->rounds;
    for (int64_t first = 0; first < rounds; first += w->queue) {
        marks[first].begun = clock_ticks(&timer->clock.own);
        queue_run(w, part, LESSER(w->queue, rounds - first));
        context_beat(timer->ctx);
    }
    marks[rounds].begun = clock_ticks(&timer->clock.own);
    for (int64_t round = 0; round < rounds; round++) {
        int64_t first = round - round % w->queue, count = LESSER(w->queue, rounds - first),
                start = marks[first].begun, ticks = marks[first + count].begun - start,
                begun = start + share_start(ticks, round - first, count);
        marks[round] =
            (round_marks){begun, begun, begun,
                          begun, begun, start + share_start(ticks, round - first + 1, count)};
    }
}

double timer_run(slice_timer *timer, workload *w, round_part part, int rounds, bool for_profilers) {
    timer->rounds = rounds;
    if (w->queue && rounds >= w->queue)
        queue_prepare(w, part);
    thread_times entered = port.real_time ? clock_thread_times() : (thread_times){0};
    common_clock_meet(timer->ctx, &timer->clock);
    if (for_profilers)
        port_profile(1);
    if (w->queue)
        run_queued_rounds(timer, w, part);
    else if (workload_is_plain(w))
        run_plain_rounds(timer, &w->channel);
    else if (workload_is_as_in_program(w) && !w->halo.halo)
        run_program_rounds(timer, w);
    else
        run_rounds(timer, w, part);
    if (for_profilers)
        port_profile(0);
    double most[] = {timer_seconds(timer, timer->marks[0].begun, timer->marks[rounds].begun),
                     common_clock_now(&timer->clock)};
    collective_reduce(timer->ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    timer->absent_share = port.real_time ? clock_absent_share(entered) : 0;
    common_clock_keep(timer->ctx, &timer->clock, most[1]);
    return most[0];
}

double timer_own_seconds(const slice_timer *timer, const workload *w) {
    const round_marks *first = timer->marks, *end = first + timer->rounds;
    /* An engine that blocks may wait in its start. */
    bool starts_alone = !w->engine->blocks;
    if (workload_is_plain(w))
        return starts_alone ? timer_seconds(timer, first->begun, first->posted) : 0;
    int64_t waited = 0;
    for (const round_marks *m = first; m < end; m++)
        waited += m->arrived - m->waiting + (starts_alone ? 0 : m->posted - m->starting);
    return timer_seconds(timer, first->begun + waited, end->begun) / timer->rounds;
}
