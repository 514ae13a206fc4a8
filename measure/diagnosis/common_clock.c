/* Cristian's method, down a binomial tree: a rank asks its parent for the time, and trusts the
 * answer that came back soonest. */
#include "measure/diagnosis/common_clock.h"

#include <math.h>

#include "comm/collective.h"

enum { MOST_QUESTIONS = 8 };

/* Limits the time spent asking, since ranks that share a core may need a time slice for each
 * answer. */
#define ASKING_SECONDS 5e-3
#define LONGEST_TRUST_SECONDS 1.0

/* Caps the wait for the agreed instant. If the job was suspended or a clock was set, the measured
 * delay is huge, and must not be waited for again. */
#define LONGEST_MEETING_SECONDS 0.05

static double own_now(const common_clock *clock) {
    return clock_seconds(&clock->own, clock_ticks(&clock->own));
}

static clock_fix ask(context *ctx, const common_clock *clock, int parent) {
    clock_fix best = {.error = INFINITY};
    double spent = 0;
    for (int asked = 0, more = 1; more; asked++) {
        clock_fix answer = {0};
        more = asked + 1 < MOST_QUESTIONS && spent < ASKING_SECONDS;
        double sent = own_now(clock);
        collective_send(ctx, &more, sizeof more, parent);
        collective_receive(ctx, &answer, sizeof answer, parent);
        double half = (own_now(clock) - sent) / 2;
        /* The first question is not counted, since it also waits while the parent serves others. */
        spent += asked ? 2 * half : 0;
        if (answer.error + half < best.error)
            best = (clock_fix){sent + half, answer.at + answer.offset - (sent + half),
                               answer.error + half};
    }
    return best;
}

static void answer(context *ctx, const common_clock *clock, int child) {
    for (int more = 1; more && !ctx->broken;) {
        collective_receive(ctx, &more, sizeof more, child);
        clock_fix now = {own_now(clock), clock->latest.offset, clock->latest.error};
        collective_send(ctx, &now, sizeof now, child);
    }
}

void common_clock_fix(context *ctx, common_clock *clock) {
    clock->latest = (clock_fix){own_now(clock)};
    /* A simulator's ranks read one clock. */
    for (int64_t step = 1; port.real_time && step < ctx->ranks; step *= 2) {
        if (ctx->rank >= step && ctx->rank < 2 * step)
            clock->latest = ask(ctx, clock, (int)(ctx->rank - step));
        else if (ctx->rank < step && ctx->rank + step < ctx->ranks)
            answer(ctx, clock, (int)(ctx->rank + step));
    }
    double most[] = {clock->latest.error, clock->latest.at + clock->latest.offset};
    if (port.real_time)
        collective_reduce(ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    clock->error_seconds = most[0];
    clock->last_fixed = most[1];
    if (clock->fixes++) {
        clock->drift = (clock->latest.offset - clock->first.offset) /
                       fmax(clock->latest.at - clock->first.at, 1e-9);
    } else {
        clock->first = clock->latest;
        clock->first_fixed = clock->last_fixed;
    }
}

void common_clock_keep(context *ctx, common_clock *clock, double now) {
    if (port.real_time && now - clock->last_fixed >
                              fmin(clock->last_fixed - clock->first_fixed, LONGEST_TRUST_SECONDS))
        common_clock_fix(ctx, clock);
}

clock_spread common_clock_spread(context *ctx, const common_clock *clock) {
    const clock_fix *first = &clock->first, *last = &clock->latest;
    double most[] = {fabs(last->offset), last->error, fabs(clock->drift),
                     (first->error + last->error) / fmax(last->at - first->at, 1e-9)};
    collective_reduce(ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    return (clock_spread){most[0], most[1], most[2], most[3]};
}

/* The instant must be late enough for all ranks to have heard of it. So the first reduction is
 * timed, and the second, which announces the instant, is allowed MARGIN times as long. */
double common_clock_meet(context *ctx, const common_clock *clock) {
    enum { MARGIN = 4 };
    double last_arrival = collective_max_real(ctx, common_clock_now(clock)),
           start = last_arrival +
                   MARGIN * collective_max_real(ctx, common_clock_now(clock) - last_arrival);
    double now = common_clock_now(clock), end = fmin(start, now + LONGEST_MEETING_SECONDS);
    if (!port.real_time && now < start)
        port_sleep(start - now);
    for (unsigned polls = 0; port.real_time && common_clock_now(clock) < end; polls++)
        wait_yield(ctx, polls);
    return start;
}
