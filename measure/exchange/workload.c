/* A round is: pack, start, work, wait, unpack. Latency and bandwidth rounds have only the start
 * and the wait, unless an option adds more. */
#include "measure/exchange/workload.h"

#include "base/text.h"
#include "comm/collective.h"
#include "gpu/compute/compute.h"
#include "measure/payload.h"

/* What a simulated core is taken to read and write in a second. */
#define MODELLED_BYTES_PER_SECOND 1e10

static bool packs_halo(const experiment *e) {
    return e->mode->halo && !e->hollow;
}

void resident_open(resident *r, const memory *m, const experiment *e, const traffic *t) {
    *r = (resident){.memory = *m};
    if (e->mode->halo) {
        const pattern *p = t->pattern;
        r->send_items = m->gpu ? memory_upload(m, p->send_items,
                                               (size_t)p->send_item_count * sizeof *p->send_items)
                               : p->send_items;
        r->ghost_ids = m->gpu ? memory_upload(m, t->graph->ghost_ids,
                                              (size_t)t->graph->ghosts * sizeof(uint64_t))
                              : t->graph->ghost_ids;
    }
    if (experiment_computes(e))
        row_kernel_open(&r->work, m, t->graph, (row_operation)(ROW_ADD + (e->work - WORK_ADD)),
                        e->progress_calls + 1, NULL);
}

void resident_close(resident *r) {
    if (r->memory.gpu) {
        memory_free(&r->memory, (void *)r->send_items);
        memory_free(&r->memory, (void *)r->ghost_ids);
    }
    row_kernel_close(&r->work);
}

double workload_value_bytes(const experiment *e, const traffic *t, int64_t size_bytes) {
    return packs_halo(e) ? (double)(t->graph->owned + t->graph->ghosts) * (double)size_bytes : 0;
}

int workload_open(context *ctx, workload *w, const plan *p, gpu *g) {
    const experiment *e = w->experiment;
    w->channel = (channel){.ctx = ctx,
                           .engine = w->kind->staged ? &staging_engine : w->engine,
                           .plan = p,
                           .memory = {ctx, w->kind->space == SPACE_HOST ? NULL : g,
                                      e->hollow ? SPACE_HOLLOW : w->kind->space},
                           .packs = e->mode->halo,
                           .inner = w->kind->staged ? w->engine : NULL,
                           .stages = e->stages};
    w->delay_seconds =
        ctx->topology.launch_rank[ctx->rank] == e->delayed_rank ? e->delay_seconds : 0;
    if (packs_halo(e)) {
        w->values =
            memory_allocate(&w->channel.memory,
                            (size_t)workload_value_bytes(e, w->traffic, (int64_t)w->size_bytes));
        w->segments = NEW(ctx, segment, GREATER(p->in.count, p->out.count));
    }
    return channel_open(&w->channel);
}

void workload_close(workload *w) {
    memory_free(&w->channel.memory, w->values);
    alloc_free(w->segments);
    w->values = NULL;
    w->segments = NULL;
    channel_close(&w->channel);
}

bool workload_is_plain(const workload *w) {
    return !workload_has_phases(w) && !w->experiment->work && w->experiment->delayed_rank < 0 &&
           !w->channel.memory.gpu;
}

/* Keyed by sender, receiver, message and round. */
static payload link_payload(const workload *w, int sender, int receiver, const link_plan *link) {
    const int *numbers = w->channel.ctx->topology.launch_rank;
    uint64_t key = random_at(random_at(w->experiment->seed, (uint64_t)numbers[sender]),
                             w->engine->one_block ? 0 : 1 + (uint64_t)numbers[receiver]);
    return (payload){key,
                     w->fills,
                     0,
                     NULL,
                     link->starts ? 1 : (size_t)link->messages,
                     link->starts ? link->bytes : link->message_bytes};
}

/* A halo is keyed by vertex, which names the sender too. */
static payload vertex_payload(const workload *w, const uint64_t *ids, size_t vertices) {
    return (payload){
        w->experiment->seed, w->fills, (uint64_t)w->traffic->graph->first, ids, vertices,
        w->size_bytes};
}

static char *ghost_values(const workload *w, int link) {
    return w->values +
           (size_t)(w->traffic->graph->owned + w->traffic->pattern->in.peers[link].first_item) *
               w->size_bytes;
}

static void queue_fill(workload *w) {
    const channel *x = &w->channel;
    w->fills++;
    if (w->experiment->hollow)
        return;
    if (w->values) {
        payload owned = vertex_payload(w, NULL, (size_t)w->traffic->graph->owned);
        payload_fill(&x->memory, w->values, &owned);
        return;
    }
    for (int i = 0; i < (w->engine->one_block ? LESSER(x->plan->out.count, 1) : x->plan->out.count);
         i++) {
        const link_plan *to = &x->plan->out.links[i];
        payload messages = link_payload(w, x->ctx->rank, to->rank, to);
        payload_fill(&x->memory, x->send + to->offset, &messages);
    }
}

void workload_fill(workload *w) {
    queue_fill(w);
    memory_finish(&w->channel.memory);
}

static void check_link(workload *w, int link, const char *when) {
    const channel *x = &w->channel;
    context *ctx = x->ctx;
    const link_plan *from = &x->plan->in.links[link];
    int64_t first_ghost = w->traffic->pattern->in.peers[link].first_item;
    payload expected = w->values ? vertex_payload(w, w->resident->ghost_ids + first_ghost,
                                                  from->bytes / w->size_bytes)
                                 : link_payload(w, from->rank, ctx->rank, from);
    int64_t wrong = payload_check(
        &x->memory, w->values ? ghost_values(w, link) : x->receive_at[link], &expected);
    if (wrong < 0)
        return;
    int64_t item = wrong / (int64_t)expected.item_bytes,
            byte = wrong % (int64_t)expected.item_bytes;
    for (; from->starts && from->starts[item + 1] <= (size_t)wrong; item++)
        byte -= link_message_bytes(from, item);
    context_fail(
        ctx, STATUS_WRONG_DATA,
        "wrong data from rank %d to rank %d (on %s): byte %lld of %s %lld, in round %llu (%s) of "
        "%s with %s on %s memory at %s",
        ctx->topology.launch_rank[from->rank], ctx->topology.launch_rank[ctx->rank],
        ctx->topology.host, (long long)byte, w->values ? "ghost vertex" : "message",
        w->values ? (long long)w->traffic->graph->ghost_ids[first_ghost + item] : (long long)item,
        (unsigned long long)x->round, when, w->experiment->mode->name, w->engine->name,
        w->kind->name, experiment_size_text(w->experiment, (int64_t)w->size_bytes).text);
}

static void check_arrivals(const workload *w) {
    const channel *x = &w->channel;
    int64_t messages = (int64_t)x->round * x->plan->in.messages,
            bytes = (int64_t)(x->round * x->plan->in.payload_bytes);
    if (x->arrived_messages != messages || x->arrived_bytes != bytes)
        context_fail(
            x->ctx, STATUS_WRONG_DATA,
            "rank %d got %lld messages with %lld bytes in %llu rounds with %s, and should have "
            "got %lld with %lld",
            x->ctx->topology.launch_rank[x->ctx->rank], (long long)x->arrived_messages,
            (long long)x->arrived_bytes, (unsigned long long)x->round, w->engine->name,
            (long long)messages, (long long)bytes);
}

void workload_check(workload *w, const char *when) {
    if (w->engine->delivers_nothing)
        return;
    if (port.hollow)
        check_arrivals(w);
    for (int link = 0; !w->experiment->hollow && link < w->channel.plan->in.count; link++)
        if (w->channel.plan->in.links[link].bytes)
            check_link(w, link, when);
}

static void pack(workload *w) {
    channel *x = &w->channel;
    if (w->experiment->rewrite)
        queue_fill(w);
    channel_begin(x);
    for (int i = 0; w->values && i < x->plan->out.count; i++)
        w->segments[i] =
            (segment){x->send_at[i], w->values,
                      w->resident->send_items + w->traffic->pattern->out.peers[i].first_item,
                      x->plan->out.links[i].bytes, NULL};
    if (w->values)
        memory_move(&x->memory, w->segments, x->plan->out.count, w->size_bytes);
    /* MPI ignores streams. An engine that works in stream order need not wait. */
    if ((w->values || w->experiment->rewrite) && !x->engine->device_only)
        memory_finish(&x->memory);
}

static void unpack(workload *w) {
    const channel *x = &w->channel;
    for (int i = 0; i < x->plan->in.count; i++) {
        if (w->values)
            w->segments[i] = (segment){ghost_values(w, i), x->receive_at[i], NULL,
                                       x->plan->in.links[i].bytes, NULL};
        else if (w->experiment->read_received && x->memory.space == SPACE_HOST)
            w->read_sum = payload_read(x->receive_at[i], x->plan->in.links[i].bytes);
    }
    if (w->values) {
        memory_move(&x->memory, w->segments, x->plan->in.count, w->size_bytes);
        memory_finish(&x->memory);
    }
}

static void keep_moving(void *x) {
    channel_progress(x);
}

static double modelled_seconds(const workload *w) {
    const experiment *e = w->experiment;
    const traffic *t = w->traffic;
    if (e->work == WORK_SLEEP)
        return e->sleep_seconds >= 0 ? e->sleep_seconds : 1e-6 * (double)t->graph->owned;
    return ((e->work == WORK_SPMV ? 24 : 16) * (double)t->graph->owned +
            (e->work == WORK_SPMV ? 12 : 8) * (double)t->arcs) /
           MODELLED_BYTES_PER_SECOND;
}

/* Naps aim at fixed instants, so that their overshoot does not add up. */
static void sleep_as_work(const workload *w, channel *moving) {
    const experiment *e = w->experiment;
    double seconds = modelled_seconds(w), start = MPI_Wtime();
    for (int piece = 0; piece <= e->progress_calls; piece++) {
        if (piece && moving)
            channel_progress(moving);
        double left = start + seconds * (piece + 1) / (e->progress_calls + 1) - MPI_Wtime();
        if (left > 0)
            port_sleep(left);
    }
}

static void work(const workload *w, channel *moving) {
    if (!experiment_computes(w->experiment))
        sleep_as_work(w, moving);
    else
        row_kernel_run(&w->resident->work, moving ? keep_moving : NULL, moving);
}

/* Ends the NVTX range of one phase and begins the next; NULL is neither. */
static void next_phase(const workload *w, bool after_one, const char *name) {
    if (w->channel.memory.gpu && after_one)
        gpu_range_end();
    if (w->channel.memory.gpu && name)
        gpu_range_begin(name);
}

void workload_round(workload *w, round_part part, const round_clock *clock, round_marks *marks) {
    channel *x = &w->channel;
    bool works = w->experiment->work && part != COMMUNICATION_ONLY,
         communicates = part != WORK_ONLY;
    next_phase(w, false, "pack");
    if (communicates)
        pack(w);
    marks->packed = clock_ticks(clock);
    next_phase(w, true, "start");
    if (w->delay_seconds > 0 && communicates)
        port_sleep(w->delay_seconds);
    if (works && w->experiment->work_first)
        work(w, NULL);
    if (communicates)
        x->engine->start(x);
    marks->posted = clock_ticks(clock);
    if (works && !w->experiment->work_first) {
        next_phase(w, true, "work");
        work(w, communicates ? x : NULL);
    }
    next_phase(w, true, "wait");
    if (communicates)
        x->engine->wait(x);
    if (works && w->experiment->work != WORK_SLEEP)
        row_kernel_finish(&w->resident->work);
    marks->arrived = clock_ticks(clock);
    next_phase(w, true, "unpack");
    if (communicates)
        unpack(w);
    next_phase(w, true, NULL);
}
