/* In each stage a rank posts its messages one after another, the links carry them, and the rank
 * then takes in its own in the order of their arrival. */
#include "network/model/timeline.h"

#include <math.h>
#include <stdlib.h>

typedef struct passage_times {
    double release;      /* when the first message may leave */
    double last_release; /* and the last */
    double done;         /* when the last byte has left */
} passage_times;

typedef struct rank_clock {
    double now, busy;
    double first_release;
    double held; /* when its last send that needed a handshake completes */
} rank_clock;

typedef struct player {
    context *ctx;
    const routed_job *job;
    const network *network;
    adjustment by;
    const stage *stage;
    const routed_stage *routed;
    rank_clock *clocks;
    passage_times *times;
    timeline result;
    double longest_wait;
} player;

static const node_pair *pair_of(const player *p, int64_t index) {
    return &p->routed->pairs[p->routed->pair_of[index]];
}

static double speed_of(const player *p, const node_pair *pair) {
    return pair->from == pair->to ? p->by.node_bandwidth : p->by.link_bandwidth;
}

static double capacity_of(const load_table *t, const load *l, adjustment by) {
    return l->capacity * (l->link < t->fabric->links ? by.link_bandwidth : by.node_bandwidth);
}

static void post_sends(player *p) {
    for (int rank = 0; rank < p->job->layout.schedule->ranks; rank++)
        p->clocks[rank].first_release = INFINITY;
    for (int64_t i = 0; i < p->stage->count; i++) {
        batch b = stage_batch(p->stage, i);
        message_cost cost = cost_to_send(p->network, &p->job->paces[b.source],
                                         passage_of(p->stage, pair_of(p, i)), b.bytes);
        double each = cost.overhead * p->by.overhead + cost.copying;
        rank_clock *clock = &p->clocks[b.source];
        /* A copy's bytes cross the node's memory during the copy, so they are released when it
         * begins. */
        p->times[i].release = clock->now + each - cost.copying;
        clock->now += (double)b.count * each;
        clock->busy += (double)b.count * each;
        p->times[i].last_release = clock->now - cost.copying;
        p->times[i].done = clock->now;
    }
}

static void note_wait(player *p, batch b, double seconds, double *longest_of_stage) {
    *longest_of_stage = GREATER(*longest_of_stage, seconds);
    if (seconds > p->longest_wait) {
        p->longest_wait = seconds;
        p->result.farthest = b;
    }
}

/* Delays each batch for handshakes and waves. A receiver answers a handshake only once it has
 * posted its own sends, and a pair's next wave waits for the one before to arrive. Afterwards
 * `done` is the earliest that the batch could finish with the links to itself. */
static void release_sends(player *p) {
    double longest = 0;
    for (int64_t i = 0; i < p->stage->count; i++) {
        batch b = stage_batch(p->stage, i);
        const node_pair *pair = pair_of(p, i);
        passage_times *t = &p->times[i];
        double latency = pair->latency * p->by.latency, wait = latency;
        if (needs_handshake(p->network, passage_of(p->stage, pair), b.bytes)) {
            double listening = p->clocks[b.target].now;
            t->release = GREATER(t->release + latency, listening) + latency;
            t->last_release = GREATER(t->last_release + latency, listening) + latency;
            wait = 3 * latency;
        }
        if (p->stage->per_wave && b.count > p->stage->per_wave) {
            int64_t later_waves = (b.count - 1) / p->stage->per_wave;
            t->last_release = GREATER(t->last_release, t->release + (double)later_waves * wait);
            wait += (double)later_waves * wait;
        }
        note_wait(p, b, wait, &longest);
        double alone = wire_bytes_of(p->network, pair, b.bytes) * pair->alone / speed_of(p, pair);
        t->done = GREATER(t->done, t->last_release + alone);
        t->done = GREATER(t->done, t->release + (double)b.count * alone);
        rank_clock *clock = &p->clocks[b.source];
        clock->first_release = LESSER(clock->first_release, t->release);
    }
    p->result.latency_seconds += longest;
}

/* Estimates a flow's time as if each link served its flows in equal shares, and none were slowed
 * elsewhere. A very small flow then shares the link with all the others throughout, and the largest
 * ends when the link is drained. Sizes in between are put on a curve that is right at both ends. */
static double seconds_among_others(const node_pair *pair, double bytes) {
    double part = pair->drain > 0 ? bytes / pair->rival : 1;
    if (part > 0.999999)
        return pair->drain;
    return pair->drain * (1 - pow(1 - part, fmax(pair->crowded * pair->rival / pair->drain, 1)));
}

static double estimate_done(const player *p, int64_t index) {
    batch b = stage_batch(p->stage, index);
    const node_pair *pair = pair_of(p, index);
    double bytes = (double)b.count * wire_bytes_of(p->network, pair, b.bytes);
    double done =
        p->clocks[b.source].first_release + seconds_among_others(pair, bytes) / speed_of(p, pair);
    return GREATER(done, p->times[index].done);
}

static int list_streams(const player *p, byte_stream *streams) {
    const routed_stage *r = p->routed;
    int count = 0;
    for (int64_t i = 0; i < p->stage->count; i++) {
        batch b = stage_batch(p->stage, i);
        const int64_t *path = &r->path_starts[r->pair_of[i]];
        double bytes = wire_bytes_of(p->network, pair_of(p, i), b.bytes);
        streams[count++] = (byte_stream){
            r->crossings + path[0],  r->crossings + path[1], bytes,
            (double)b.count * bytes, p->times[i].release,    p->times[i].last_release};
    }
    for (int64_t i = 0; i < p->job->background.count; i++) {
        const node_pair *pair = &p->job->background.pairs[i];
        const int64_t *path = &r->path_starts[r->pair_count + i];
        if (path[0] < path[1])
            streams[count++] = (byte_stream){r->crossings + path[0], r->crossings + path[1],
                                             .endless_rate = pair->bytes / pair->flows};
    }
    return count;
}

/* Small stages can afford finer steps. */
static void share_stepwise(player *p, double span) {
    enum { FEWEST_STEPS = 64, MOST_STEPS = 2048, CROSSINGS_OF_ALL_STEPS = 1 << 21 };
    const load_table *table = &p->job->table;
    byte_stream *streams = NEW(p->ctx, byte_stream, p->stage->count + p->job->background.count);
    double *capacities = NEW(p->ctx, double, table->count), crossings = 1;
    if (streams && capacities) {
        for (int i = 0; i < table->count; i++)
            capacities[i] = capacity_of(table, &table->loads[i], p->by);
        int count = list_streams(p, streams);
        for (int i = 0; i < count; i++)
            crossings += (double)(streams[i].path_end - streams[i].path);
        double steps = fmin(fmax(CROSSINGS_OF_ALL_STEPS / crossings, FEWEST_STEPS), MOST_STEPS);
        fair_share_run(p->ctx, capacities, table->count, streams, count, span / steps);
        for (int64_t i = 0; i < p->stage->count; i++)
            p->times[i].done = GREATER(p->times[i].done, streams[i].done);
    }
    alloc_free(streams);
    alloc_free(capacities);
}

static void carry(player *p) {
    double first = INFINITY, last = 0;
    for (int64_t i = 0; p->routed->crossings && i < p->stage->count; i++) {
        first = fmin(first, p->times[i].release);
        last = fmax(last, estimate_done(p, i));
    }
    if (last > first)
        share_stepwise(p, last - first);
    else
        for (int64_t i = 0; i < p->stage->count; i++)
            p->times[i].done = estimate_done(p, i);
}

typedef struct chore {
    double ready, seconds;
} chore;

static int by_readiness(const void *first, const void *second) {
    const chore *a = first, *b = second;
    return (a->ready > b->ready) - (a->ready < b->ready);
}

static void sort_chores(chore *chores, int64_t count) {
    enum { SHORT_LIST = 32 };
    if (count > SHORT_LIST) {
        qsort(chores, (size_t)count, sizeof *chores, by_readiness);
        return;
    }
    for (int64_t i = 1, at; i < count; i++) {
        chore moved = chores[i];
        for (at = i; at && chores[at - 1].ready > moved.ready; at--)
            chores[at] = chores[at - 1];
        chores[at] = moved;
    }
}

/* Plays a rank's receiving. Only the overhead of a batch's last message must wait for the last
 * byte; the rest of the work can start when the first byte arrives. */
static void take_in(player *p, int rank, chore *chores) {
    const routed_stage *r = p->routed;
    int64_t count = 0;
    for (int64_t at = r->target_starts[rank]; at < r->target_starts[rank + 1]; at++) {
        uint32_t i = r->by_target[at];
        batch b = stage_batch(p->stage, i);
        const node_pair *pair = pair_of(p, i);
        passage way = passage_of(p->stage, pair);
        message_cost cost = cost_to_receive(p->network, &p->job->paces[rank], way, b.bytes);
        double latency = pair->latency * p->by.latency, overhead = cost.overhead * p->by.overhead;
        double early = (double)(b.count - 1) * overhead + (double)b.count * cost.copying;
        if (early > 0)
            chores[count++] = (chore){p->times[i].release + latency, early};
        chores[count++] = (chore){p->times[i].done + latency, overhead};
        if (needs_handshake(p->network, way, b.bytes))
            p->clocks[b.source].held = GREATER(p->clocks[b.source].held, p->times[i].done);
    }
    sort_chores(chores, count);
    rank_clock *clock = &p->clocks[rank];
    for (const chore *c = chores; c < chores + count; c++) {
        clock->now = GREATER(clock->now, c->ready) + c->seconds;
        clock->busy += c->seconds;
    }
}

static void play_messages(player *p) {
    p->times = NEW(p->ctx, passage_times, p->stage->count);
    chore *chores = NEW(p->ctx, chore, 2 * p->routed->most_received);
    if (p->times && chores) {
        post_sends(p);
        release_sends(p);
        carry(p);
        for (int rank = 0; rank < p->job->layout.schedule->ranks; rank++)
            take_in(p, rank, chores);
    }
    alloc_free(p->times);
    alloc_free(chores);
}

/* One round of a dissemination barrier: each rank signals the one `distance` after it. */
static void signal_ahead(player *p, int distance, double *arrivals, route *r) {
    const job_layout *layout = &p->job->layout;
    int ranks = layout->schedule->ranks;
    double longest = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int rank = 0; rank < ranks; rank++) {
            int peer = (rank + (pass ? ranks - distance : distance)) % ranks;
            int from = layout->node_of[rank], to = layout->node_of[peer];
            double overhead =
                (pass ? cost_to_receive : cost_to_send)(p->network, &p->job->paces[rank],
                                                        from == to ? BY_MPI_IN_NODE : BY_NETWORK, 0)
                    .overhead *
                p->by.overhead;
            rank_clock *clock = &p->clocks[rank];
            clock->now = GREATER(clock->now, pass ? arrivals[rank] : 0) + overhead;
            clock->busy += overhead;
            if (pass)
                continue;
            r->latency = p->network->node_latency;
            if (from != to)
                fabric_route(layout->fabric, from, to, r);
            arrivals[peer] = clock->now + r->latency * p->by.latency;
            note_wait(p, (batch){rank, peer, 1}, r->latency * p->by.latency, &longest);
        }
    }
    p->result.latency_seconds += longest;
}

static void play_barrier(player *p) {
    int ranks = p->job->layout.schedule->ranks;
    double *arrivals = NEW(p->ctx, double, ranks);
    route *r = NEW(p->ctx, route, 1);
    for (int distance = 1; arrivals && r && distance < ranks; distance *= 2)
        signal_ahead(p, distance, arrivals, r);
    alloc_free(arrivals);
    alloc_free(r);
}

/* Each stage is simulated as if it had the links to itself, though stages may overlap. This lower
 * bound corrects for that: no round is shorter than the time that one link, or one node's memory,
 * needs for the bytes of all stages. */
static double busiest_load_seconds(const load_table *t, adjustment by) {
    double most = 0;
    for (const load *l = t->loads; l < t->loads + t->count; l++) {
        double seconds = l->round_bytes / capacity_of(t, l, by);
        most = GREATER(most, seconds);
    }
    return most;
}

timeline timeline_play(context *ctx, const routed_job *job, adjustment by) {
    const schedule *s = job->layout.schedule;
    player p = {ctx, job, &job->layout.fabric->network, by,
                .clocks = NEW(ctx, rank_clock, s->ranks)};
    if (!p.clocks)
        return p.result;
    for (int rank = 0; rank < s->ranks; rank++)
        p.clocks[rank].now = p.clocks[rank].busy = job->paces[rank].before;
    for (int i = 0; i < s->stage_count; i++) {
        p.stage = &s->stages[i];
        p.routed = &job->stages[i];
        (p.stage->kind == STAGE_BARRIER ? play_barrier : play_messages)(&p);
    }
    for (int rank = 0; rank < s->ranks; rank++) {
        const rank_clock *clock = &p.clocks[rank];
        double end = fmax(clock->now, clock->held);
        if (end > p.result.seconds)
            p.result.seconds = end, p.result.last_rank = rank;
        if (clock->busy > p.result.busiest_seconds)
            p.result.busiest_seconds = clock->busy, p.result.busiest_rank = rank;
    }
    if (s->stage_count > 1)
        p.result.seconds = fmax(p.result.seconds, busiest_load_seconds(&job->table, by));
    alloc_free(p.clocks);
    return p.result;
}
