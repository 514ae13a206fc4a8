/* `latency`, `bandwidth`, `halo`, `replay` and `ring`. */
#include "base/collective.h"
#include "base/error.h"
#include "cli/commands/exchange/experiment_options.h"
#include "cli/commands/exchange/result_rows.h"
#include "cli/session/input_facts.h"
#include "measure/exchange/size_scan.h"
#include "traffic/placement/placement.h"

static void describe_experiment(session *s, value *run, const context *ctx, const experiment *e) {
    const char *waits[] = {[WAIT_POLL] = "poll", [WAIT_SLEEP] = "sleep", [WAIT_BLOCK] = "block"};
    const char *works[] = {"none", "sleep", "add", "max", "spmv"};
    const options *o = s->options;
    put_text(run, "wait", waits[ctx->wait]);
    put_text(run, "buffers", e->rewrite ? "rewrite" : "reuse");
    put_bool(run, "read_received", e->read_received);
    put_integer(run, "window", e->in_flight);
    put_text(run, "order", e->walk_order ? "csr" : "neighbor");
    put_text(run, "work", works[e->work]);
    put_real(run, "shrink_percent", e->keep_percent);
    char extras[400] = "";
    if (e->mode->per_edge)
        text_append(extras, sizeof extras, ", %d sends in flight in %s order", e->in_flight,
                    e->walk_order ? "CSR" : "neighbour");
    if (e->work)
        text_append(extras, sizeof extras, ", work: %s", works[e->work]);
    if (o->placement) {
        put_text(run, "placement", o->placement);
        text_append(extras, sizeof extras, ", ranks placed by %.60s", o->placement);
    }
    if (e->hollow) {
        put_text(run, "payload", "none");
        text_append(extras, sizeof extras, ", no payload: arrivals are only counted");
    }
    if (e->keep_percent < 100)
        text_append(extras, sizeof extras, ", %g%% of the load", e->keep_percent);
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

/* The input's figures cover all ranks, even when only a neighbourhood measures. */
static void measure(session *s, context *ctx, const experiment *e, const traffic *t,
                    const input *in) {
    devices d = {0};
    if (experiment_uses_gpu(e) && !session_open_devices(s, ctx, &d) && d.gpu &&
        e->mode == &ring_mode)
        d.peers = gpu_set_peer_access(d.gpu, s->options->peer_access == 0);
    result_rows r = {s, ctx, e, in && ctx == s->ctx ? in : NULL};
    char stopped[MESSAGE_BYTES] = "";
    if (!session_begin_output(s, ctx, &d) && r.input)
        describe_process_graph(s, in, ctx->node_of);
    if (!ctx->status && ctx->rank == 0) {
        if (in) {
            describe_input(s, in);
        } else if (d.gpu) {
            put_bool(s->run, "peer_access", s->options->peer_access == 0);
            output_line(&s->output, "peers", "access is %s; rank 0's GPU can reach %d others",
                        s->options->peer_access ? "off" : "on", d.peers);
        }
        describe_experiment(s, s->run, ctx, e);
        result_rows_open(&r);
    }
    if (!agree(ctx) && !size_scan_run(ctx, e, t, &d, result_rows_take, &r, stopped) &&
        ctx->rank == 0) {
        if (stopped[0]) {
            show_progress(ctx, "%s", stopped);
            put_text(s->output.root, "stopped", stopped);
            output_line(&s->output, "note", "%s", stopped);
        }
        result_rows_summarise(&r);
    }
    put_integer(s->output.root, "peak_memory_bytes", peak_memory_bytes(ctx));
    result_rows_close(&r);
    session_finish_output(s, ctx);
    devices_close(&d);
}

static void measure_neighborhood(session *s, const experiment *e, traffic t, const input *in) {
    context members;
    pattern among;
    if (!neighborhood_open(s->ctx, t.pattern, (int)s->options->neighborhood, &members, &among) &&
        members.ranks) {
        t.pattern = &among;
        measure(s, &members, e, &t, in);
    }
    neighborhood_close(s->ctx, &members, &among);
}

/* The process that was launched i-th becomes the i-th rank of the order. */
static int apply_placement(context *ctx, const char *path) {
    placement p;
    if (placement_open(ctx, &p, ctx->ranks, 1) && ctx->rank == 0)
        placement_read(ctx, &p, path);
    if (!agree(ctx)) {
        broadcast(ctx, p.order, (size_t)ctx->ranks * sizeof *p.order, 0);
        context_renumber(ctx, p.order[ctx->rank]);
    }
    placement_free(&p);
    return ctx->status;
}

static int prepare(session *s, experiment *e) {
    context *ctx = s->ctx;
    if (experiment_from_options(ctx, s->options, e) ||
        (s->options->placement && apply_placement(ctx, s->options->placement)) ||
        session_try_outputs(s))
        return ctx->status;
    warn_if_crowded(ctx);
    return STATUS_OK;
}

static int suit_to_traffic(session *s, experiment *e, const traffic *t) {
    context *ctx = s->ctx;
    if (!t->graph->offsets && (e->walk_order || (e->work >= WORK_ADD && !SIMULATED)))
        return fail(ctx, STATUS_BAD_INPUT, "%s needs a graph, and %s holds only traffic",
                    e->walk_order ? "--order csr" : "this --work", s->options->arguments[0]);
    if (e->mode->recorded && !option_was_given(s->options, "--shrink") &&
        (e->keep_percent = experiment_percent_that_fits(ctx, e, t)) < 100)
        warn(ctx,
             "the whole recording is too much for one round, so %g%% of each pair's traffic is "
             "replayed; --shrink or --max-buffers changes that",
             e->keep_percent);
    return STATUS_OK;
}

int run_exchange(session *s) {
    experiment e;
    input in = {0};
    traffic t = {0};
    if (!prepare(s, &e) && !input_load_for_exchange(s, e.mode, &in, &t) &&
        !suit_to_traffic(s, &e, &t)) {
        if (s->options->neighborhood >= 0)
            measure_neighborhood(s, &e, t, &in);
        else
            measure(s, s->ctx, &e, &t, &in);
    }
    input_free(&in);
    return s->ctx->status;
}

#if !SIMULATED
int run_ring(session *s) {
    context *ctx = s->ctx;
    experiment e;
    if (prepare(s, &e))
        return ctx->status;
    e.engines[0] = &sendrecv_engine;
    e.sizes[0] = (s->options->count < 0 ? 1 << 20 : s->options->count) * (int64_t)sizeof(int32_t);
    peer next = {(ctx->rank + 1) % ctx->ranks, 1, 1, 0},
         previous = {(ctx->rank + ctx->ranks - 1) % ctx->ranks, 1, 1, 0};
    measure(s, ctx, &e, &(traffic){&(pattern){.out = {1, &next}, .in = {1, &previous}}}, NULL);
    return ctx->status;
}
#endif
