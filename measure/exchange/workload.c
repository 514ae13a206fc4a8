/* A round is: pack, start, work, wait, unpack. Latency and bandwidth rounds have only the start
 * and the wait, unless an option adds more. */
#include "measure/exchange/workload.h"

#include "comm/collective.h"
#include "comm/wait.h"
#include "gpu/compute/compute.h"
#include "measure/exchange/message_case.h"

/* What a simulated core is taken to read and write in a second. */
#define MODELLED_BYTES_PER_SECOND 1e10

int resident_open(context *ctx, resident *r, const experiment *e, const traffic *t,
                  const devices *d, bool on_host, bool on_device) {
    *r = (resident){d};
    for (int device = 0; device < 2 && experiment_computes(e); device++)
        if (device ? on_device : on_host)
            row_kernel_open(
                device ? &r->device_work : &r->host_work,
                &(memory){ctx, device ? d->gpu : NULL, device ? SPACE_DEVICE : SPACE_HOST},
                &(row_set){t->graph}, (row_operation)(ROW_ADD + (e->work - WORK_ADD)),
                e->progress_calls + 1, NULL);
    if (experiment_uses_library(e, 1))
        return halo_vertices_open(ctx, &r->halo, e, t, on_device ? d->gpu : NULL);
    return collective_agree(ctx);
}

void resident_close(resident *r) {
    halo_vertices_close(&r->halo);
    row_kernel_close(&r->host_work);
    row_kernel_close(&r->device_work);
}

double workload_value_bytes(const experiment *e, const traffic *t, int64_t size_bytes) {
    return experiment_uses_library(e, size_bytes)
               ? (double)(t->graph->owned + t->graph->ghosts) * (double)size_bytes
               : 0;
}

int workload_open(context *ctx, workload *w, const plan *p) {
    const experiment *e = w->experiment;
    const devices *d = w->resident->devices;
    w->memory = (memory){ctx, w->kind->space == SPACE_HOST ? NULL : d->gpu,
                         e->hollow ? SPACE_HOLLOW : w->kind->space};
    int64_t queue = e->rounds ? LESSER(e->queue, e->rounds) : e->queue;
    w->plan = p;
    w->delay_seconds =
        ctx->topology.launch_rank[ctx->rank] == e->delayed_rank ? e->delay_seconds : 0;
    if (experiment_uses_library(e, (int64_t)w->size_bytes)) {
        w->halo = (halo_case){e, w->traffic, &w->resident->halo, w->memory, w->size_bytes};
        if (!halo_case_open(&w->halo, w->engine, w->kind, d) &&
            halo_case_figure(&w->halo, "on_stream"))
            w->queue = GREATER(queue, 1);
        return ctx->failure.status;
    }
    /* A program gets this engine's shared memory only from the library, which copies twice. */
    if (workload_is_as_in_program(w) && w->engine->halo && w->engine->owns_receive) {
        size_t vertex_bytes = halo_vertices_of_plan(ctx, &w->runs, p);
        w->halo = (halo_case){e, w->traffic, &w->runs, w->memory, vertex_bytes};
        return halo_case_open(&w->halo, w->engine, w->kind, d);
    }
    if (w->engine == &auto_engine)
        return context_fail(ctx, STATUS_UNAVAILABLE,
                            "auto chooses by exchanging values, and this halo has none");
    const engine *on_stream = e->queue ? engine_on_stream(w->engine, ctx) : NULL;
    w->queue = on_stream ? queue : 0;
    w->channel = (channel){.ctx = ctx,
                           .engine = w->kind->staged ? &staging_engine
                                     : on_stream     ? on_stream
                                                     : w->engine,
                           .plan = p,
                           .memory = w->memory,
                           .inner = w->kind->staged ? w->engine : NULL,
                           .stages = e->stages,
                           .queued = on_stream,
                           .at_once = !e->work,
                           .sharers = d->sharers};
    return channel_open(&w->channel);
}

/* NCCL cannot close while a graph holds its work. */
void workload_close(workload *w) {
    for (int part = 0; part < ROUND_PARTS; part++)
        if (w->graphs[part])
            gpu_graph_free(w->memory.gpu, w->graphs[part]);
    halo_case_close(&w->halo);
    halo_vertices_close(&w->runs);
    channel_close(&w->channel);
}

int64_t workload_messages(const workload *w) {
    return w->halo.halo ? halo_case_figure(&w->halo, "messages") : w->channel.messages;
}

int64_t workload_wire_bytes(const workload *w) {
    return w->engine->delivers_nothing                 ? 0
           : w->halo.halo && w->halo.input != &w->runs ? halo_case_figure(&w->halo, "wire_bytes")
                                                       : plan_off_node_bytes(w->plan);
}

bool workload_is_plain(const workload *w) {
    return !workload_has_phases(w) && !w->experiment->work && w->experiment->delayed_rank < 0 &&
           !w->memory.gpu && !workload_is_as_in_program(w);
}

static void write_payload(workload *w) {
    if (w->halo.halo)
        halo_case_fill(&w->halo, ++w->fills);
    else
        message_case_fill(&w->channel, w->experiment, ++w->fills);
}

void workload_fill(workload *w) {
    write_payload(w);
    memory_finish(&w->memory);
}

void workload_queue_fill(workload *w) {
    gpu_merge_main(w->memory.gpu, true);
    write_payload(w);
    gpu_merge_main(w->memory.gpu, false);
}

bool workload_find_fault(const workload *w, queued_checks *checks, char fault[MESSAGE_BYTES]) {
    return w->halo.halo
               ? halo_case_find_fault(&w->halo, checks, fault)
               : message_case_find_fault(&w->channel, w->experiment, w->fills, checks, fault);
}

void workload_report_fault(const workload *w, const char *fault, uint64_t round, const char *when) {
    const experiment *e = w->experiment;
    context_fail(w->memory.ctx, STATUS_WRONG_DATA,
                 "wrong data %s, in round %llu (%s) of %s with %s on %s memory at %s", fault,
                 (unsigned long long)round, when, e->mode->name, w->engine->name, w->kind->name,
                 experiment_size_text(e, (int64_t)w->size_bytes).text);
}

void workload_check(workload *w, const round_clock *clock, const char *when) {
    const experiment *e = w->experiment;
    char fault[MESSAGE_BYTES];
    if (w->engine->delivers_nothing)
        return;
    /* Sums wrap round, so an even number of the same term would hide a fault in its top bits. */
    bool needs_another = w->halo.halo && e->reduces && w->halo.reductions % 2 == 0;
    if (needs_another && w->queue) {
        workload_queue_round(w, COMMUNICATION_ONLY);
        workload_wait(w);
    } else if (needs_another) {
        workload_round(w, COMMUNICATION_ONLY, clock, &(round_marks){0});
    }
    if (workload_find_fault(w, NULL, fault))
        workload_report_fault(w, fault, workload_rounds(w), when);
}

static void write_sent(workload *w) {
    if (w->experiment->rewrite)
        workload_fill(w);
    else if (w->halo.halo && !w->memory.gpu)
        halo_case_touch(&w->halo);
}

static void start(workload *w) {
    if (w->halo.halo) {
        w->halo_rounds++;
        halo_case_begin(&w->halo);
    } else {
        channel_begin(&w->channel);
        w->channel.engine->start(&w->channel);
    }
}

static void keep_moving(void *data) {
    workload *w = data;
    if (w->halo.halo)
        halo_check(w->memory.ctx, firn_halo_progress(w->halo.halo));
    else
        channel_progress(&w->channel);
}

static void finish(workload *w) {
    if (w->halo.halo)
        halo_case_end(&w->halo);
    else
        w->channel.engine->wait(&w->channel);
}

static void read_received(workload *w) {
    if (w->memory.space == SPACE_HOST && (w->halo.halo || w->experiment->read_received))
        w->read_sum = w->halo.halo ? halo_case_read(&w->halo) : message_case_read(&w->channel);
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

void workload_measure_load(const workload *w, double load[LOAD_KINDS]) {
    const plan *p = w->plan;
    load[LOAD_BYTES_SENT] = (double)p->out.payload_bytes;
    load[LOAD_BYTES_RECEIVED] = (double)p->in.payload_bytes;
    load[LOAD_MESSAGES_SENT] = (double)workload_messages(w);
    load[LOAD_MESSAGES_RECEIVED] = (double)p->in.messages;
    load[LOAD_WIRE_BYTES] = (double)workload_wire_bytes(w);
    load[LOAD_OFF_NODE_MESSAGES] = 0;
    for (const link_plan *to = p->out.links; to < p->out.links + p->out.count; to++)
        load[LOAD_OFF_NODE_MESSAGES] += to->same_node ? 0 : (double)to->messages;
    load[LOAD_WORK] = w->experiment->work ? modelled_seconds(w) : 0;
}

/* Linux wakes a sleeper at least 50 us late, so the end of a pause is spun. */
static void pause_until(const workload *w, double end) {
    double asleep = end - MPI_Wtime() - (port.real_time ? 100e-6 : 0);
    if (asleep > 0)
        port_sleep(asleep);
    for (unsigned polls = 0; port.real_time && MPI_Wtime() < end; polls++)
        wait_yield(w->memory.ctx, polls);
}

/* The pieces aim at fixed instants, so that polling between them does not lengthen the work. */
static void sleep_as_work(workload *w, bool moving) {
    const experiment *e = w->experiment;
    double seconds = modelled_seconds(w), start = MPI_Wtime();
    for (int piece = 0; piece <= e->progress_calls; piece++) {
        if (piece && moving)
            keep_moving(w);
        pause_until(w, start + seconds * (piece + 1) / (e->progress_calls + 1));
    }
}

static void work(workload *w, bool moving) {
    if (!experiment_computes(w->experiment))
        sleep_as_work(w, moving);
    else
        row_kernel_run(workload_work(w), moving ? keep_moving : NULL, w);
}

/* Ends the NVTX range of one phase and begins the next; NULL is neither. */
static void next_phase(const workload *w, bool after_one, const char *name) {
    if (w->memory.gpu && after_one)
        gpu_range_end();
    if (w->memory.gpu && name)
        gpu_range_begin(name);
}

void workload_round(workload *w, round_part part, const round_clock *clock, round_marks *marks) {
    bool works = w->experiment->work && part != COMMUNICATION_ONLY,
         communicates = part != WORK_ONLY;
    next_phase(w, false, "pack");
    if (communicates)
        write_sent(w);
    marks->starting = marks->packed = clock_ticks(clock);
    next_phase(w, true, "start");
    if (w->delay_seconds > 0 && communicates) {
        pause_until(w, MPI_Wtime() + w->delay_seconds);
        marks->starting = clock_ticks(clock);
    }
    if (works && w->experiment->work_first)
        work(w, false);
    if (communicates)
        start(w);
    marks->waiting = marks->posted = clock_ticks(clock);
    /* The library packs within its begin. To a program that has packed already, that is exchange.
     */
    if (w->halo.halo && !workload_is_as_in_program(w))
        marks->packed += marks->posted - marks->starting;
    if (works && !w->experiment->work_first) {
        next_phase(w, true, "work");
        work(w, communicates);
        marks->waiting = clock_ticks(clock);
    }
    next_phase(w, true, "wait");
    if (communicates)
        finish(w);
    if (works && w->experiment->work != WORK_SLEEP)
        row_kernel_finish(workload_work(w));
    marks->arrived = clock_ticks(clock);
    next_phase(w, true, "unpack");
    if (communicates)
        read_received(w);
    next_phase(w, true, NULL);
}

/* A delay and a sleep hold up the stream, since the host is far ahead of it. Another library's
 * start may wait on the device, so beside work it gets a stream of its own, as it does in libfirn.
 */
void workload_queue_round(workload *w, round_part part) {
    gpu *g = w->memory.gpu;
    bool works = w->experiment->work && part != COMMUNICATION_ONLY,
         communicates = part != WORK_ONLY,
         forks = works && communicates && !w->halo.halo && w->engine->loads_peer;
    if (communicates && w->experiment->rewrite)
        workload_queue_fill(w);
    if (communicates && w->delay_seconds > 0)
        gpu_pause(g, w->delay_seconds);
    if (forks)
        gpu_order(g, GPU_WORK, GPU_MAIN);
    gpu_merge_main(g, !forks);
    if (communicates)
        start(w);
    if (works && w->experiment->work == WORK_SLEEP)
        gpu_pause(g, modelled_seconds(w));
    else if (works)
        work(w, false);
    if (communicates)
        finish(w);
    gpu_merge_main(g, false);
    if (forks)
        gpu_order(g, GPU_MAIN, GPU_WORK);
}

/* The engine reports a wait that has failed on the device, and the watchdog any other. */
void workload_wait(workload *w) {
    context *ctx = w->memory.ctx;
    for (unsigned polls = 0; !gpu_poll(w->memory.gpu, GPU_WORK) && !ctx->broken; polls++) {
        keep_moving(w);
        wait_yield(ctx, polls);
    }
    keep_moving(w);
}
