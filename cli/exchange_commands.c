/* `latency`, `bandwidth`, `halo` and `ring`. */
#include "base/collective.h"
#include "base/error.h"
#include "base/machine.h"
#include "cli/experiment_options.h"
#include "cli/recorder.h"
#include "measure/sweep.h"

/* The graph's figures cover all ranks, even when only a neighbourhood measures. */
typedef struct loaded {
    graph graph;
    graph_stats stats;
    load_report report;
} loaded;

static void describe_experiment(session *s, value *run, const context *ctx, const experiment *e) {
    const char *waits[] = {[WAIT_POLL] = "poll", [WAIT_SLEEP] = "sleep", [WAIT_BLOCK] = "block"};
    const char *works[] = {"none", "sleep", "add", "max", "spmv"};
    const options *o = s->options;
    put_text(run, "wait", waits[ctx->wait]);
    put_text(run, "buffers", e->rewrite ? "rewrite" : "reuse");
    put_bool(run, "read_received", e->read_received);
    put_integer(run, "window", e->window);
    put_text(run, "order", e->walk_order ? "csr" : "neighbor");
    put_text(run, "work", works[e->work]);
    put_real(run, "shrink_percent", e->keep_percent);
    char extras[200] = "";
    if (e->mode->per_edge)
        text_append(extras, sizeof extras, ", %d sends in flight in %s order", e->window,
                    e->walk_order ? "CSR" : "neighbour");
    if (e->work)
        text_append(extras, sizeof extras, ", work: %s", works[e->work]);
    if (o->neighborhood >= 0) {
        put_integer(run, "neighborhood", o->neighborhood);
        put_integer(run, "neighborhood_ranks", ctx->ranks);
        text_append(extras, sizeof extras, ", only rank %lld and its %d neighbours",
                    (long long)o->neighborhood, ctx->ranks - 1);
    }
    output_line(&s->output, "method",
                "one round on its slowest rank, back to back; send buffers %s, wait: %s%s",
                e->rewrite ? "rewritten" : "reused", waits[ctx->wait], extras);
}

static void measure(session *s, context *ctx, const experiment *e, const pattern *p,
                    const loaded *input) {
    devices d = {0};
    if (experiment_uses_gpu(e) && !session_open_devices(s, ctx, &d) && d.gpu &&
        e->mode == &ring_mode)
        d.peers = gpu_set_peer_access(d.gpu, s->options->peer_access == 0);
    recorder r = {s, ctx, e};
    char stopped[MESSAGE_BYTES] = "";
    if (!session_begin_output(s, ctx, &d) && ctx->rank == 0) {
        value *run = s->run;
        if (input) {
            describe_graph(s, &input->graph, &input->stats, &input->report);
        } else if (d.gpu) {
            put_bool(run, "peer_access", s->options->peer_access == 0);
            output_line(&s->output, "peers", "access is %s; rank 0's GPU can reach %d others",
                        s->options->peer_access ? "off" : "on", d.peers);
        }
        describe_experiment(s, run, ctx, e);
        recorder_open(&r);
    }
    if (!agree(ctx) &&
        !sweep_run(ctx, e, &(traffic){p, input ? &input->graph : NULL}, &d, recorder_take, &r,
                   stopped) &&
        ctx->rank == 0) {
        if (stopped[0]) {
            show_progress(ctx, "%s", stopped);
            put_text(s->output.root, "stopped", stopped);
            output_line(&s->output, "note", "%s", stopped);
        }
        recorder_summarise(&r);
    }
    put_integer(s->output.root, "peak_memory_bytes",
                sum_over_ranks(ctx, (int64_t)machine_peak_resident_bytes()));
    recorder_close(&r);
    session_finish_output(s, ctx);
    devices_close(&d);
}

static void measure_neighborhood(session *s, const experiment *e, const loaded *input) {
    context *ctx = s->ctx, members;
    pattern among;
    if (!neighborhood_open(ctx, &input->graph.pattern, (int)s->options->neighborhood, &members,
                           &among) &&
        members.ranks)
        measure(s, &members, e, &among, input);
    among.send_items = NULL;
    pattern_free(&among);
    context_rejoin(ctx, &members);
}

static int prepare(session *s, experiment *e) {
    if (experiment_from_options(s->ctx, s->options, e) || session_try_outputs(s))
        return s->ctx->status;
    warn_if_crowded(s->ctx);
    return STATUS_OK;
}

int run_exchange(session *s) {
    experiment e;
    loaded input = {0};
    if (!prepare(s, &e) && !session_load(s, &input.graph, &input.report)) {
        input.stats = graph_describe(s->ctx, &input.graph);
        if (s->options->neighborhood >= 0)
            measure_neighborhood(s, &e, &input);
        else
            measure(s, s->ctx, &e, &input.graph.pattern, &input);
    }
    graph_free(&input.graph);
    return s->ctx->status;
}

int run_ring(session *s) {
    context *ctx = s->ctx;
    experiment e;
    if (prepare(s, &e))
        return ctx->status;
    e.engines[0] = &sendrecv_engine;
    e.sizes[0] = (s->options->count < 0 ? 1 << 20 : s->options->count) * (int64_t)sizeof(int32_t);
    peer next = {(ctx->rank + 1) % ctx->ranks, 1, 1, 0},
         previous = {(ctx->rank + ctx->ranks - 1) % ctx->ranks, 1, 1, 0};
    measure(s, ctx, &e, &(pattern){.out = {1, &next}, .in = {1, &previous}}, NULL);
    return ctx->status;
}
