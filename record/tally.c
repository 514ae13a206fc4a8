/* Where memory runs out a message is counted as lost, and the program goes on. */
#include "record/tally.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "record/flight.h"
#include "record/operations.h"

tally_switch tally_state;
_Thread_local bool tally_inside;

typedef void (*history_taker)(const history *h);

static struct {
    pthread_mutex_t lock;
    bool threads, paused;
    atomic_bool busy;
    _Atomic(history_taker) deferred;
    history history;
    flight flight;
    int64_t from_tick, until_tick, counted_until;

    /* The call that is being counted. */
    int64_t began, returned, *charged;
    const void *caller;
    part *parts;
    int part_count, part_room;
    communicator *wildcard;
} tally = {PTHREAD_MUTEX_INITIALIZER};

static int64_t tick_after(int64_t start, double seconds) {
    return start + (int64_t)LESSER(seconds / tally_state.clock.tick_seconds, 0x1p61);
}

bool tally_begin(MPI_Comm job, bool threads, time_window window) {
    int rank = 0, ranks = 0;
    PMPI_Comm_rank(job, &rank);
    PMPI_Comm_size(job, &ranks);
    if (!history_open(&tally.history, rank, ranks) || !flight_open(&tally.flight, &tally.history))
        return false;
    communicators_begin(job, tally.threads = threads);
    site_begin();
    tally_state.clock = clock_open(true);
    tally.history.tick_seconds = tally_state.clock.tick_seconds;
    tally.counted_until = clock_ticks(&tally_state.clock);
    tally.from_tick = tick_after(tally.counted_until, window.from);
    tally.until_tick = tick_after(tally.counted_until, window.until);
    tally.flight.counts = window.from <= 0;
    tally_state.recording = true;
    return true;
}

static bool counts_at(int64_t tick) {
    return !tally.paused && tick >= tally.from_tick && tick < tally.until_tick;
}

/* An exchange is recorded whole or not at all, depending on whether it begins within the window. */
static void next_exchange(int64_t tick) {
    flight_land(&tally.flight);
    tally.flight.counts = counts_at(tick);
}

static void catch_up(int64_t tick) {
    if (!tally.paused)
        tally.history.run_ticks += GREATER(
            LESSER(tick, tally.until_tick) - GREATER(tally.counted_until, tally.from_tick), 0);
    tally.counted_until = tick;
    next_exchange(tick);
}

static void set_busy(bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&tally.busy, busy, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

void tally_call_returned(int64_t began, const void *caller) {
    int64_t returned = clock_ticks(&tally_state.clock);
    if (tally.threads)
        pthread_mutex_lock(&tally.lock);
    set_busy(true);
    tally.began = began;
    tally.returned = returned;
    tally.caller = caller;
    tally.charged = &tally.flight.now.ticks;
    tally.part_count = 0;
    tally.wildcard = NULL;
}

void tally_call_ends(void) {
    if (tally.charged)
        *tally.charged += tally.returned - tally.began;
    set_busy(false);
    if (tally.threads)
        pthread_mutex_unlock(&tally.lock);
    tally_inside = false;
    history_taker take = NULL;
    if (UNLIKELY(atomic_load_explicit(&tally.deferred, memory_order_relaxed)) &&
        (take = atomic_exchange(&tally.deferred, NULL)))
        tally_show(take);
}

void tally_show(history_taker take) {
    /* Publish the request before trying the lock, so that a thread which is just releasing it
     * cannot miss the request. */
    tally.deferred = take;
    if (tally.threads ? pthread_mutex_trylock(&tally.lock) : tally.busy)
        return;
    set_busy(true);
    if (atomic_exchange(&tally.deferred, NULL)) {
        /* flight_land may allocate, which a signal handler must not. So the open exchange is linked
         * into a copy of the history instead. */
        history shown = tally.history;
        local_exchange last = tally.flight.now;
        last.next = shown.first;
        if (tally.flight.counts && last.send_count + last.source_count)
            shown.first = &last;
        int64_t now = LESSER(clock_ticks(&tally_state.clock), tally.until_tick);
        shown.run_ticks +=
            tally.paused ? 0 : GREATER(now - GREATER(tally.counted_until, tally.from_tick), 0);
        take(&shown);
    }
    set_busy(false);
    if (tally.threads)
        pthread_mutex_unlock(&tally.lock);
}

void tally_pause(bool paused) {
    tally_call_returned(tally_call_begins(), NULL);
    catch_up(tally.returned);
    tally.paused = paused;
    tally.flight.counts = counts_at(tally.returned);
    tally_call_ends();
}

const history *tally_end(void) {
    tally_pause(true);
    tally_state.recording = false;
    return &tally.history;
}

communicator *tally_communicator(MPI_Comm comm) {
    communicator *known = communicator_of(comm);
    tally.history.seen[SEEN_LOST] += !known;
    return known;
}

int64_t tally_bytes(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return count * size;
}

static void add_part(part p) {
    if (UNLIKELY(tally.part_count == tally.part_room)) {
        part *longer = realloc(tally.parts, (2 * (size_t)tally.part_room + 2) * sizeof p);
        tally.history.seen[SEEN_LOST] += !longer;
        if (!longer)
            return;
        tally.parts = longer;
        tally.part_room = 2 * tally.part_room + 2;
    }
    tally.parts[tally.part_count++] = p;
}

static bool is_peer(int rank) {
    return rank >= 0 && rank != tally.history.rank;
}

/* The type's size is taken now: the program may free it before a persistent request starts. */
void tally_send(MPI_Comm comm, int target, MPI_Count count, MPI_Datatype type, seen_kind kind) {
    const communicator *known = target == MPI_PROC_NULL ? NULL : tally_communicator(comm);
    if (!known)
        return;
    int peer = known->job_ranks[target];
    kind = is_peer(peer) ? kind : peer < 0 ? SEEN_OUTSIDE : SEEN_TO_SELF;
    add_part((part){PART_SEND, peer, (int)kind, tally_bytes(count, type)});
}

void tally_receive(MPI_Comm comm, int source) {
    communicator *known = source == MPI_PROC_NULL ? NULL : tally_communicator(comm);
    if (known && source == MPI_ANY_SOURCE)
        tally.wildcard = known;
    if (known && (source == MPI_ANY_SOURCE || is_peer(known->job_ranks[source])))
        add_part((part){PART_RECEIVE, source == MPI_ANY_SOURCE ? -1 : known->job_ranks[source]});
}

void tally_left_out(left_out_kind kind, int64_t bytes) {
    add_part((part){PART_LEFT_OUT, .kind = (int)kind, .bytes = bytes});
}

/* Charges this call's time to the part's kind, and returns that kind's totals; NULL if the call is
 * not recorded. */
static amount *charge_left_out(const part *p) {
    amount *kind = counts_at(tally.began) ? &tally.history.left_out[p->kind] : NULL;
    tally.charged = kind ? &kind->ticks : NULL;
    return kind;
}

/* Returns how many of the parts are receives. */
static int post(const part *parts, int count, bool blocks) {
    flight *f = &tally.flight;
    int sends = 0, receives = 0;
    for (const part *p = parts; p < parts + count; p++) {
        sends += p->role == PART_SEND && is_peer(p->peer);
        receives += p->role == PART_RECEIVE;
    }
    /* Begin a new exchange if the last is over. Do so too if it is empty and unrecorded, since the
     * recording window may have opened meanwhile. */
    if (sends + receives &&
        (flight_is_over(f, sends) || (!f->counts && !f->now.send_count && !f->open_receives)))
        next_exchange(tally.began);
    if (sends + receives)
        flight_note_site(f, tally.caller);
    for (const part *p = parts; p < parts + count; p++) {
        amount *kind = p->role == PART_LEFT_OUT ? charge_left_out(p) : NULL;
        if (kind)
            *kind = (amount){kind->count + 1, kind->bytes + p->bytes, kind->ticks};
        if (p->role == PART_SEND && is_peer(p->peer))
            flight_send(f, p->peer, p->bytes);
        if (p->role == PART_SEND)
            tally.history.seen[p->kind] += is_peer(p->peer) ? f->counts : counts_at(tally.began);
    }
    f->has_unwaited |= sends && !blocks;
    return receives;
}

static void arrive(const part *parts, int count, const communicator *wildcard,
                   const MPI_Status *status) {
    for (const part *p = parts; p < parts + count; p++) {
        int source = p->peer;
        if (p->role == PART_LEFT_OUT)
            charge_left_out(p);
        if (p->role != PART_RECEIVE)
            continue;
        if (source < 0 && status && wildcard && status->MPI_SOURCE >= 0 &&
            status->MPI_SOURCE < wildcard->size)
            source = wildcard->job_ranks[status->MPI_SOURCE];
        if (is_peer(source))
            flight_receive(&tally.flight, source);
    }
}

void tally_done(const MPI_Status *status) {
    post(tally.parts, tally.part_count, true);
    arrive(tally.parts, tally.part_count, tally.wildcard, status);
    flight_settle(&tally.flight);
}

static operation *keep(MPI_Request request) {
    operation *o = operations_add(request, tally.parts, tally.part_count);
    tally.history.seen[SEEN_LOST] += !o;
    if (o && tally.wildcard) {
        o->wildcard = communicator_hold(tally.wildcard);
        tally_state.wildcards++;
    }
    return o;
}

static void activate(operation *o, int receives) {
    o->active = true;
    o->flight = receives ? tally.flight.number : UINT64_MAX;
    tally.flight.open_receives += receives > 0;
}

static void deactivate(operation *o) {
    tally.flight.open_receives -= o->active && o->flight == tally.flight.number;
    o->active = false;
}

static void drop(operation *o) {
    deactivate(o);
    if (o->wildcard)
        tally_state.wildcards--;
    operations_remove(o);
}

void tally_started(MPI_Request request) {
    int receives = post(tally.parts, tally.part_count, false);
    operation *o =
        receives || (tally.part_count && tally.parts->role == PART_LEFT_OUT) ? keep(request) : NULL;
    if (o)
        activate(o, receives);
}

void tally_prepared(MPI_Request request) {
    operation *o = tally.part_count ? keep(request) : NULL;
    if (o)
        o->persistent = true;
    tally.charged = NULL;
}

void tally_restarted(MPI_Request request) {
    operation *o = operations_find(request);
    if (o)
        activate(o, post(operation_parts(o), o->count, false));
}

void tally_cancelled(MPI_Request request) {
    operation *o = operations_find(request);
    if (o)
        deactivate(o);
}

void tally_forget(MPI_Request request) {
    operation *o = operations_find(request);
    if (o)
        drop(o);
}

void tally_completed(MPI_Request request, const MPI_Status *status) {
    operation *o = operations_find(request);
    if (o && o->active)
        arrive(operation_parts(o), o->count, o->wildcard, status);
    if (o && o->persistent)
        deactivate(o);
    else if (o)
        drop(o);
}

void tally_waited(void) {
    /* A wait that completed only a left-out collective does not show that the sends are done. */
    if (tally.charged != &tally.flight.now.ticks && !tally.flight.has_received)
        return;
    tally.flight.has_unwaited = false;
    flight_settle(&tally.flight);
}
