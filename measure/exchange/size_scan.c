/* At each size, as many cases as the buffer limit allows are open at once, and take slices in a
 * shuffled order, so that drift favours none of them. */
#include "measure/exchange/size_scan.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "comm/collective.h"
#include "measure/exchange/admission.h"
#include "measure/exchange/trial.h"
#include "measure/watchdog.h"

/* What a default bandwidth or halo sweep may spend on each engine and memory. */
#define SCAN_SECONDS 8.0

/* Of the time that a group has taken, what it may take again to settle its order. */
#define DECIDING_SHARE 0.8

/* A hypervisor leaves a spinning rank on one real core, however crowded. It places the rank anew
 * only after a sleep that outlasts its own polling, which under KVM is 0.2 ms. */
#define REST_SECONDS 1e-3

enum { MOST_ENTRANTS = MAX_ENGINES * MAX_MEMORIES };

typedef struct entrant {
    const engine *engine;
    const memory_kind *kind;
    bool admitted, retired; /* at this size; and from now on */
    bool failed_to_open;    /* at this size, and its row is still to come */
    char why[MESSAGE_BYTES];
    channel_cost cost;
    trial trial;
} entrant;

typedef struct size_scan {
    context *ctx;
    const experiment *e;
    const traffic *traffic;
    const devices *devices;
    result_sink sink;
    void *sink_data;

    entrant *entrants;
    int count;
    slice_timer timer;
    resident resident;
    bool any_opened;
    uint64_t shuffles;
    int groups;
    double deciding_seconds; /* so far; they do not shorten a sweep */
    double shown_at;         /* when the user last saw a row or a word of progress */
} size_scan;

static result row_for(const size_scan *s, const entrant *n, int64_t size_bytes) {
    return (result){.mode = s->e->mode->name,
                    .engine = n->engine->name,
                    .memory = n->kind->name,
                    .size_bytes = size_bytes};
}

static void hand_over(size_scan *s, const result *row) {
    if (s->ctx->rank == 0)
        s->sink(s->sink_data, row);
    s->shown_at = MPI_Wtime();
}

static void hand_over_skipped(size_scan *s, const entrant *n, int64_t size_bytes) {
    result row = row_for(s, n, size_bytes);
    memcpy(row.skipped, n->why, sizeof row.skipped);
    hand_over(s, &row);
}

/* Returns whether any was wanted. */
static bool take_turn(size_scan *s, entrant **group, int count, const bool *wanted, int turn) {
    int order[MOST_ENTRANTS] = {0};
    bool any = false;
    if (s->e->rests)
        port_sleep(REST_SECONDS);
    for (int i = 1; i < count; i++) {
        int other = (int)(random_at(s->e->seed, s->shuffles++) % (uint64_t)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < count && !s->ctx->failure.status; i++) {
        trial *t = &group[order[i]]->trial;
        if (!wanted[order[i]])
            continue;
        any = !trial_advance(&s->timer, t, turn);
        if (MPI_Wtime() - s->shown_at > 5) {
            context_inform(s->ctx, "%s at %s: round %s", t->result.engine,
                           experiment_size_text(s->e, t->result.size_bytes).text,
                           text_count(t->result.rounds).text);
            s->shown_at = MPI_Wtime();
        }
    }
    return any;
}

/* Rank 0 has the times, and tells the others. */
static void find_doubtful(size_scan *s, entrant **group, int count, double until, bool *wanted) {
    memset(wanted, 0, (size_t)count * sizeof *wanted);
    for (int a = 0; s->ctx->rank == 0 && MPI_Wtime() < until && a < count; a++)
        for (int b = 0; b < a; b++)
            if (group[a]->kind == group[b]->kind && !group[a]->engine->delivers_nothing &&
                !group[b]->engine->delivers_nothing &&
                turns_leave_doubt(&group[a]->trial.result.turns, &group[b]->trial.result.turns))
                wanted[a] = wanted[b] = true;
    collective_broadcast(s->ctx, wanted, (size_t)count * sizeof *wanted, 0);
}

/* After their own budget, cases whose order is in doubt go on, unless the user set the effort. */
static void take_turns(size_scan *s, entrant **group, int count) {
    bool wanted[MOST_ENTRANTS];
    double start = MPI_Wtime();
    int turn = 0;
    s->groups++;
    for (bool more = true; more && !s->ctx->failure.status; turn += more) {
        for (int i = 0; i < count; i++) {
            group[i]->trial.result.turns.group = s->groups;
            wanted[i] = !trial_is_done(&group[i]->trial);
        }
        more = take_turn(s, group, count, wanted, turn);
    }
    double budget_ended = MPI_Wtime(),
           until = budget_ended + DECIDING_SHARE * (budget_ended - start);
    for (bool more = s->e->default_effort && port.real_time && s->ctx->ranks > 1 && count > 1;
         more && turn < MOST_TURNS && !s->ctx->failure.status; turn++) {
        find_doubtful(s, group, count, until, wanted);
        more = take_turn(s, group, count, wanted, turn);
    }
    s->deciding_seconds += MPI_Wtime() - budget_ended;
}

/* Returns how many of the group are left. One whose engine cannot open leaves it. */
static int begin_group(size_scan *s, const plan *p, int64_t size_bytes, entrant **group,
                       int count) {
    context *ctx = s->ctx;
    int begun = 0;
    for (int i = 0; i < count && !ctx->failure.status; i++) {
        entrant *n = group[begun] = group[i];
        n->trial = (trial){
            .load = {s->e, s->traffic, &s->resident, n->engine, n->kind, (size_t)size_bytes},
            .result = row_for(s, n, size_bytes)};
        if ((n->failed_to_open = trial_begin(&s->timer, &n->trial, p) == STATUS_UNAVAILABLE)) {
            admission_reword(n->why, context_recover(ctx).message);
            trial_close(&n->trial);
        } else {
            s->any_opened = true;
            begun++;
        }
    }
    return begun;
}

static void run_group(size_scan *s, const plan *p, int64_t size_bytes, entrant **group, int count) {
    context *ctx = s->ctx;
    count = begin_group(s, p, size_bytes, group, count);
    take_turns(s, group, count);
    /* A reader of the output may pause for as long as it likes. */
    watchdog_disarm();
    for (int i = 0; i < count && !collective_agree(ctx) && !trial_conclude(ctx, &group[i]->trial);
         i++)
        hand_over(s, &group[i]->trial.result);
    for (int i = 0; i < count; i++)
        trial_close(&group[i]->trial);
    collective_agree(ctx);
}

static void fail_for_want_of_cases(size_scan *s, const entrant *first, int64_t size_bytes) {
    context_fail(s->ctx, STATUS_BAD_INPUT, "%s on %s memory cannot run at %s: %s",
                 first->engine->name, first->kind->name,
                 experiment_size_text(s->e, size_bytes).text, first->why);
}

static void tell_of_unopened(size_scan *s, int64_t size_bytes) {
    for (entrant *n = s->entrants; n < s->entrants + s->count && !s->ctx->failure.status; n++) {
        if (n->failed_to_open && !s->any_opened &&
            size_bytes == s->e->sizes[s->e->default_sizes ? 0 : s->e->size_count - 1])
            fail_for_want_of_cases(s, n, size_bytes);
        else if (n->failed_to_open)
            hand_over_skipped(s, n, size_bytes);
        n->retired |= n->failed_to_open && s->e->default_sizes;
        n->failed_to_open = false;
    }
    collective_agree(s->ctx);
}

static void run_size(size_scan *s, const plan *p, int64_t size_bytes) {
    entrant *group[MOST_ENTRANTS];
    int count = 0;
    channel_cost held = {0};
    for (entrant *n = s->entrants; n < s->entrants + s->count && !s->ctx->failure.status; n++) {
        if (!n->admitted)
            continue;
        if (count && (held.most_bytes + n->cost.most_bytes > (double)s->e->buffer_limit_bytes ||
                      held.most_requests + n->cost.most_requests > MAX_HELD_REQUESTS)) {
            run_group(s, p, size_bytes, group, count);
            count = 0;
            held = (channel_cost){0};
        }
        group[count++] = n;
        held = (channel_cost){held.most_bytes + n->cost.most_bytes,
                              held.most_requests + n->cost.most_requests};
    }
    if (count && !s->ctx->failure.status)
        run_group(s, p, size_bytes, group, count);
    tell_of_unopened(s, size_bytes);
}

/* Returns how many can run, and leaves the first of the others in `refused`. */
static int admit(size_scan *s, const plan *p, int64_t size_bytes, const entrant **refused) {
    const experiment *e = s->e;
    /* A latency sweep is bounded by its neighbours, so only the other modes are cut short. */
    double limit = e->default_sizes && (e->mode->per_edge || e->mode->halo)
                       ? (double)e->buffer_limit_bytes
                       : 0;
    int admitted = 0;
    *refused = NULL;
    for (entrant *n = s->entrants; n < s->entrants + s->count && !s->ctx->failure.status; n++) {
        n->admitted =
            !n->retired &&
            admission_allows_plan(s->ctx, p, workload_value_bytes(e, s->traffic, size_bytes),
                                  n->engine, e->hollow ? &(memory_kind){"", SPACE_HOLLOW} : n->kind,
                                  s->devices, limit, &n->cost, n->why);
        admitted += n->admitted;
        if (!n->admitted && !n->retired && !*refused)
            *refused = n;
    }
    return admitted;
}

/* Each refusal is told once: what is too large now would be at every later size. */
static void retire_refused(size_scan *s, int64_t size_bytes, bool first_size) {
    for (entrant *n = s->entrants; n < s->entrants + s->count; n++) {
        if (!n->admitted && (!n->retired || first_size))
            hand_over_skipped(s, n, n->retired ? -1 : size_bytes);
        n->retired |= !n->admitted && s->e->default_sizes;
    }
    collective_agree(s->ctx);
}

static void run_sizes(size_scan *s, char *stopped) {
    context *ctx = s->ctx;
    const experiment *e = s->e;
    double spent = 0, took_before = 0; /* for each case: so far, and at the last size */
    for (int i = 0; i < e->size_count && !ctx->failure.status && !stopped[0]; i++) {
        const entrant *refused = NULL;
        short_text size = experiment_size_text(e, e->sizes[i]);
        double start = MPI_Wtime() - s->deciding_seconds;
        plan p;
        int admitted = experiment_plan(ctx, e, s->traffic, e->sizes[i], &p)
                           ? 0
                           : admit(s, &p, e->sizes[i], &refused);
        if (!admitted && refused && i == 0)
            fail_for_want_of_cases(s, refused, e->sizes[i]);
        else if (!admitted && refused && e->default_sizes)
            snprintf(stopped, MESSAGE_BYTES, "the sweep stops before %s: %.800s", size.text,
                     refused->why);
        else if (!ctx->failure.status)
            retire_refused(s, e->sizes[i], i == 0);
        run_size(s, &p, e->sizes[i]);
        plan_free(&p);

        double took = collective_max_real(ctx, MPI_Wtime() - s->deciding_seconds - start) /
                      GREATER(admitted, 1);
        /* While messages cost more than their bytes, doubling the size does not double the time. */
        double next = took * (i ? fmin(fmax(took / took_before, 1.2), 2) : 1.2);
        spent += took_before = took;
        if (admitted && e->default_sizes && e->default_effort &&
            (e->mode->per_edge || e->mode->halo) && i + 1 < e->size_count &&
            spent + next > SCAN_SECONDS)
            snprintf(stopped, MESSAGE_BYTES,
                     "the sweep stops after %s: rounds have grown too long for its time budget; "
                     "--sizes asks for more",
                     size.text);
    }
}

static void enter_all(size_scan *s) {
    const experiment *e = s->e;
    bool on_host = false, on_device = false;
    for (int i = 0; s->entrants && i < s->count; i++) {
        entrant *n = &s->entrants[i];
        n->kind = e->memories[i / e->engine_count];
        n->engine = e->engines[i % e->engine_count];
        n->retired =
            !admission_allows_combination(e->mode, n->engine, n->kind, s->devices, n->why) ||
            (e->hollow && !admission_allows_hollow(e->mode, n->engine, n->why));
        *(n->kind->space == SPACE_HOST ? &on_host : &on_device) |= !n->retired;
    }
    if (s->entrants && !on_host && !on_device)
        context_fail(s->ctx, STATUS_BAD_INPUT, "%s on %s memory cannot run: %s",
                     s->entrants->engine->name, s->entrants->kind->name, s->entrants->why);
    if (!collective_agree(s->ctx))
        resident_open(s->ctx, &s->resident, e, s->traffic, s->devices, on_host, on_device);
}

int size_scan_run(context *ctx, const experiment *e, const traffic *t, const devices *d,
                  result_sink sink, void *data, char stopped[MESSAGE_BYTES]) {
    size_scan s = {ctx,
                   e,
                   t,
                   d,
                   sink,
                   data,
                   .count = e->engine_count * e->memory_count,
                   .shown_at = MPI_Wtime()};
    stopped[0] = '\0';
    port_profile(0);
    timer_open(ctx, &s.timer, e->queue);
    s.entrants = NEW(ctx, entrant, s.count);
    enter_all(&s);
    if (!ctx->failure.status)
        run_sizes(&s, stopped);
    resident_close(&s.resident);
    timer_close(&s.timer);
    alloc_free(s.entrants);
    return ctx->failure.status;
}
