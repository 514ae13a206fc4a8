/* A knock-out: the best engine so far stays open, and meets each of the others in turn. The two
 * take short turns, so that drift favours neither. A turn is a few steps, in which the values are
 * rewritten before the exchange and read after it. Without that, an engine could win by leaving
 * them in the wrong core's cache. */
#include "comm/halo/choice.h"

#include <math.h>
#include <stdlib.h>

#include "base/host_transfer.h"
#include "base/order.h"
#include "comm/collective.h"
#include "comm/halo/exchange.h"
#include "comm/supports.h"

/* A halo makes up to four choices, which together should stay within 0.3 s or 300 steps. No new
 * contest starts that would pass the longer of these two, which leave room for opening engines. */
#define BUDGET_SECONDS 0.05
#define BUDGET_STEPS 25
#define TURN_SECONDS 300e-6

/* A contest ends early at the first ratio. Below the second, the engine that came first stays. */
#define CLEAR_RATIO 1.4
#define WINNING_RATIO 1.02

enum { LEAST_TURNS = 2, MOST_TURNS = 9 };

/* The entries of one array that a step writes or reads. */
typedef struct step_array {
    char *values;
    uint32_t *used; /* NULL for all */
    size_t count;
} step_array;

typedef struct contest {
    context *ctx;
    step_array from, to;
    double started;
    double spent, step_seconds; /* alike on all ranks; the second is the shortest step seen */
    volatile uint64_t read_sum;
} contest;

typedef struct contender {
    transfer *transfer;
    copy_style copy;
} contender;

static int open_contest(contest *c, halo_shape *shape, bool reduces, char *owned, char *ghosts) {
    step_array mirrored = {owned}, mirrors = {ghosts, NULL, shape->map.ghosts.entries};
    *c = (contest){shape->ctx, .started = MPI_Wtime(), .step_seconds = INFINITY};
    if (!shape->memory.gpu)
        mirrored.used = map_used_entries(shape->ctx, &shape->map.owned, &mirrored.count);
    c->from = reduces ? mirrors : mirrored;
    c->to = reduces ? mirrored : mirrors;
    return collective_agree(shape->ctx);
}

static void close_contest(contest *c) {
    alloc_free(c->from.used);
    alloc_free(c->to.used);
}

/* The seconds of one step, on the slowest rank. */
static double take_turn(contest *c, contender who, int steps) {
    transfer *t = who.transfer;
    const element *e = &t->shape->element;
    bool on_host = !t->shape->memory.gpu;
    t->copy = who.copy;
    double start = MPI_Wtime();
    for (int step = 0; step < steps && !c->ctx->broken; step++) {
        if (on_host)
            host_rewrite(c->from.values, c->from.used, c->from.count, e->bytes);
        exchange_begin(t, c->from.values, c->to.values,
                       (combination){e->kind, COMBINE_SUM, e->numbers});
        exchange_end(t);
        if (on_host)
            c->read_sum = host_read(c->to.values, c->to.used, c->to.count, e->bytes);
    }
    double end = MPI_Wtime(), most[] = {(end - start) / steps, end - c->started};
    collective_reduce(c->ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    c->step_seconds = fmin(c->step_seconds, most[0]);
    c->spent = most[1];
    return most[0];
}

static double budget_seconds(const contest *c) {
    return fmax(BUDGET_SECONDS, BUDGET_STEPS * c->step_seconds);
}

static bool beats(contest *c, contender challenger, contender holder) {
    double ratios[MOST_TURNS];
    int turns = 0;
    /* The first step makes connections and touches pages. */
    take_turn(c, challenger, 1);
    while (turns < MOST_TURNS && !c->ctx->broken) {
        int steps = (int)fmin(2 + TURN_SECONDS / fmax(c->step_seconds, 1e-9), 64);
        double held = take_turn(c, holder, steps);
        ratios[turns++] = held / fmax(take_turn(c, challenger, steps), 1e-12);
        qsort(ratios, (size_t)turns, sizeof *ratios, compare_reals);
        if (turns >= LEAST_TURNS &&
            (ratios[0] > CLEAR_RATIO || ratios[turns - 1] < 1 / CLEAR_RATIO ||
             c->spent > budget_seconds(c)))
            break;
    }
    return turns && sqrt(ratios[(turns - 1) / 2] * ratios[turns / 2]) > WINNING_RATIO;
}

/* Closes the slower one. */
static transfer *faster_of(contest *c, transfer *challenger, transfer *holder) {
    bool won =
        beats(c, (contender){challenger, challenger->copy}, (contender){holder, holder->copy});
    exchange_close(won ? holder : challenger);
    return won ? challenger : holder;
}

/* An engine that blocks would make halos in flight depend on the order of their ends. */
static bool is_candidate(const halo_shape *shape, const engine *e) {
    char why[MESSAGE_BYTES];
    return !e->delivers_nothing && !e->blocks && !e->never_best && !e->loads_peer &&
           (!e->between_nodes || shape->ctx->topology.nodes > 1) &&
           supports_memory(e, shape->settings.memory, &shape->devices, why);
}

/* The budget may not reach all engines, so the likeliest come first: those with a way of their own
 * for halos, then the rest of the registry. NULL past the last. */
static const engine *candidate_at(const halo_shape *shape, size_t index) {
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; engine_at(i); i++)
            if ((engine_at(i)->halo ? 0 : 1) == pass && is_candidate(shape, engine_at(i)) &&
                !index--)
                return engine_at(i);
    return NULL;
}

/* `c` is NULL if nothing can be timed, and then the first engine that opens is taken. */
static transfer *knock_out(halo_shape *shape, bool reduces, contest *c) {
    context *ctx = shape->ctx;
    failure refusal = {STATUS_UNAVAILABLE};
    supports_memory(engine_at(0), shape->settings.memory, &shape->devices, refusal.message);
    transfer *best = NULL;
    double last_contest = 0;
    for (size_t i = 0; candidate_at(shape, i) && !ctx->broken; i++) {
        if (best && (!c || !best->plan.largest_link_bytes ||
                     (last_contest > 0 && c->spent + last_contest > budget_seconds(c))))
            break;
        transfer *next = exchange_open(shape, candidate_at(shape, i), reduces);
        if (!next) {
            refusal = context_recover(ctx);
        } else if (best) {
            double before = c->spent;
            best = faster_of(c, next, best);
            last_contest = c->spent - before;
        } else if ((best = next) && c) {
            take_turn(c, (contender){best, best->copy}, 1);
        }
    }
    if (!best)
        status_note(&ctx->failure, refusal.status, refusal.message);
    return best;
}

transfer *choice_for_any_arrays(halo_shape *shape, bool reduces) {
    const memory *m = &shape->memory;
    size_t owned_bytes = shape->map.owned.entries * shape->element.bytes;
    char *values =
        memory_allocate(m, owned_bytes + shape->map.ghosts.entries * shape->element.bytes);
    contest c;
    bool timed = !open_contest(&c, shape, reduces, values, values ? values + owned_bytes : NULL);
    context_recover(shape->ctx);
    transfer *best = knock_out(shape, reduces, timed ? &c : NULL);
    close_contest(&c);
    memory_free(m, values);
    return best;
}

const engine *choice_sharing_engine(const halo_shape *shape) {
    const engine *named = shape->settings.engine;
    return shape->settings.memory->staged || (named && !named->halo)
               ? NULL
               : exchange_sharing_engine(shape);
}

static void choose_copy(contest *c, transfer *t) {
    contender push = {t, COPY_PUSH}, pull = {t, COPY_PULL};
    if (t->shape->settings.copy != COPY_AUTO)
        return;
    take_turn(c, push, 1);
    t->copy = beats(c, pull, push) ? COPY_PULL : COPY_PUSH;
}

int choice_for_shared_array(transfer **chosen, char *values) {
    transfer *held = *chosen;
    halo_shape *shape = held->shape;
    context *ctx = shape->ctx;
    contest c;
    if (!open_contest(&c, shape, held->reduces, values,
                      values + shape->map.owned.entries * shape->element.bytes) &&
        held->plan.largest_link_bytes) {
        /* Such arrays can only help an engine that shares, so one that has won already stays. */
        transfer *sharing = held->engine->halo
                                ? held
                                : exchange_open(shape, choice_sharing_engine(shape), held->reduces);
        if (sharing)
            choose_copy(&c, sharing);
        if (sharing && sharing != held)
            *chosen = faster_of(&c, sharing, held);
        if (!sharing)
            context_recover(ctx);
    }
    close_contest(&c);
    return ctx->failure.status;
}
