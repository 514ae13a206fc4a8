/* `latency`, `bandwidth`, `halo` and `replay`. */
#include "cli/commands/exchange/exchange.h"

#include "cli/session/experiment_options.h"
#include "cli/session/input_facts.h"
#include "comm/collective.h"
#include "comm/ranks.h"
#include "gpu/compute/compute.h"
#include "measure/exchange/replay.h"
#include "measure/exchange/size_scan.h"
#include "measure/exchange/thinning.h"
#include "measure/job.h"
#include "report/findings.h"
#include "report/result_rows.h"
#include "report/summary.h"
#include "traffic/placement/placement.h"

enum { EXCHANGES = FOR_SHOWING | FOR_GRAPH | FOR_TIMING | FOR_EXCHANGE | FOR_GPU };

static void describe_experiment(session *s, value *run, context *ctx, const experiment *e,
                                bool in_steps) {
    const options *o = s->options;
    put_text(run, "wait", wait_style_names[ctx->wait]);
    put_text(run, "buffers", option_word(o, "--buffers"));
    put_bool(run, "read_received", e->read_received);
    put_integer(run, "window", e->in_flight);
    put_text(run, "order", option_word(o, "--order"));
    put_text(run, "work", option_word(o, "--work"));
    put_real(run, "shrink_percent", e->keep_percent);
    char extras[400] = "";
    if (e->mode->per_edge)
        text_append(extras, sizeof extras, ", %d sends in flight in %s order", e->in_flight,
                    e->walk_order ? "CSR" : "neighbour");
    if (e->mode->halo) {
        put_text(run, "arrays", option_word(o, "--arrays"));
        put_text(run, "direction", option_word(o, "--direction"));
        text_append(extras, sizeof extras, ", %s the %s's arrays",
                    e->reduces ? "reducing into" : "updating", option_word(o, "--arrays"));
    }
    if (e->work)
        text_append(extras, sizeof extras, ", work: %s", option_word(o, "--work"));
    if (e->queue) {
        put_integer(run, "queue", e->queue);
        text_append(extras, sizeof extras, ", %s on the stream where the engine can",
                    e->queue > 1 ? "queued" : "one at a time");
    }
    if (e->rests) {
        put_bool(run, "rest", true);
        text_append(extras, sizeof extras, ", resting between turns");
    }
    if (e->delayed_rank >= 0) {
        put_integer(run, "delayed_rank", e->delayed_rank);
        put_microseconds(run, "delay_us", e->delay_seconds);
        text_append(extras, sizeof extras, ", rank %d delayed by %s", e->delayed_rank,
                    text_seconds(e->delay_seconds).text);
    }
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
    output_line(&s->output, "method", "%s; send buffers %s, wait: %s%s",
                in_steps ? "each exchange on its slowest rank, times its count"
                         : "one round on its slowest rank, back to back",
                e->rewrite ? "rewritten" : "reused", wait_style_names[ctx->wait], extras);
}

static void name_case(const result_rows *r, value *root, const char *key, const kept_ranks *kept) {
    const result *row = &r->rows[kept->row];
    char name[128];
    snprintf(name, sizeof name, "%s on %s memory at %s", row->engine, row->memory,
             experiment_size_text(r->experiment, row->size_bytes).text);
    put_text(root, key, name);
}

/* Every case's figures would be too many for one file; --per-rank writes them all. */
static void list_ranks(const result_rows *r, const input *in, value *root) {
    if (r->fastest.row < 0 || r->ctx->ranks > MOST_LISTED_RANKS)
        return;
    bool has_baseline = r->baseline.row >= 0 && r->baseline.row != r->fastest.row;
    name_case(r, root, "per_rank_case", &r->fastest);
    if (has_baseline)
        name_case(r, root, "per_rank_baseline", &r->baseline);
    const rank_arrivals *traced = r->diagnosis->arrivals.ranks;
    value *list = put_list(root, "per_rank");
    for (int rank = 0; rank < r->ctx->ranks; rank++) {
        value *entry = put_object(list, NULL);
        describe_share(entry, in, rank);
        put_integer(entry, "node", r->ctx->topology.node_of[rank]);
        put_microseconds(entry, "mean_us", r->fastest.ranks[rank].mean_seconds);
        put_microseconds(entry, "late_us", r->fastest.ranks[rank].late_seconds);
        put_microseconds(entry, "own_us", r->fastest.ranks[rank].own_seconds);
        put_microseconds(entry, "absent_us", r->fastest.ranks[rank].absent_seconds);
        if (has_baseline) {
            put_microseconds(entry, "baseline_mean_us", r->baseline.ranks[rank].mean_seconds);
            put_microseconds(entry, "baseline_late_us", r->baseline.ranks[rank].late_seconds);
        }
        if (traced && traced[rank].last_source >= 0) {
            put_microseconds(entry, "last_arrival_us", traced[rank].last_seconds);
            put_integer(entry, "last_source", r->places[traced[rank].last_source].rank);
        }
    }
}

static bool replays_in_steps(const session *s, const experiment *e, const input *in) {
    return e->mode->recorded && in->matrix.exchange_count && s->options->neighborhood < 0;
}

/* The input's figures cover all ranks, even when only a neighbourhood measures. */
void exchange_measure(session *s, context *ctx, const experiment *e, const traffic *t,
                      const input *in) {
    devices d = {0};
    if (experiment_uses_gpu(e) && !session_open_devices(s, ctx, &d) && d.gpu &&
        e->mode == &ring_mode)
        d.peers = gpu_set_peer_access(d.gpu, s->options->peer_access == PEER_ACCESS_ON);
    bool whole = in && ctx == s->ctx;
    char stopped[MESSAGE_BYTES] = "";
    if (!session_begin_output(s, ctx, &d) && whole)
        describe_process_graph(s, in, ctx->topology.node_of);
    diagnosis found = {0};
    bool in_steps = whole && replays_in_steps(s, e, in);
    result_rows r = {&s->output, s->places, ctx, e, &found, in_steps ? in->matrix.recording : NULL};
    if (!ctx->failure.status && ctx->rank == 0) {
        if (in) {
            describe_input(s, in);
        } else if (d.gpu) {
            put_bool(s->run, "peer_access", s->options->peer_access == PEER_ACCESS_ON);
            output_line(&s->output, "peers", "access is %s; rank 0's GPU can reach %d others",
                        option_word(s->options, "--peer-access"), d.peers);
        }
        describe_experiment(s, s->run, ctx, e, in_steps);
        result_rows_open(&r, s->options->per_rank, s->options->samples);
    }
    if (!collective_agree(ctx) &&
        !diagnosis_begin(ctx, &found, e, t, s->options->probe_links == PROBE_LINKS_ON) &&
        !(in_steps ? replay_run(ctx, e, &in->matrix, !option_was_given(s->options, "--shrink"), &d,
                                result_rows_take, &r)
                   : size_scan_run(ctx, e, t, &d, result_rows_take, &r, stopped)) &&
        !diagnosis_end(ctx, &found, e, t, in_steps ? -1 : findings_size_to_trace(&r)) &&
        ctx->rank == 0) {
        if (stopped[0]) {
            context_inform(ctx, "%s", stopped);
            put_text(s->output.root, "stopped", stopped);
            output_line(&s->output, "note", "%s", stopped);
        }
        summary_add(&r);
        if (whole)
            list_ranks(&r, in, s->output.root);
    }
    put_integer(s->output.root, "peak_memory_bytes", collective_peak_memory(ctx));
    result_rows_close(&r);
    diagnosis_free(&found);
    session_finish_output(s, ctx);
    job_close_devices(&d);
}

static void measure_neighborhood(session *s, const experiment *e, traffic t, const input *in) {
    context members;
    pattern among;
    if (!neighborhood_open(s->ctx, t.pattern, (int)s->options->neighborhood, &members, &among) &&
        members.ranks) {
        t.pattern = &among;
        exchange_measure(s, &members, e, &t, in);
    }
    neighborhood_close(s->ctx, &members, &among);
}

static int apply_placement(context *ctx, const char *path) {
    placement p;
    seating seat = placement_seating(ctx);
    if (placement_open(ctx, &p, ctx->ranks, 1) && ctx->rank == 0)
        placement_read(ctx, &p, path);
    if (!collective_agree(ctx)) {
        collective_broadcast(ctx, p.order, (size_t)ctx->ranks * sizeof *p.order, 0);
        ranks_renumber(ctx, p.order[seat.place]);
        if (!seat.even)
            context_warn(ctx, "the nodes have unequal numbers of ranks, and an order from 'map' is "
                              "for equal ones, so ranks that it puts together may be apart");
    }
    placement_free(&p);
    return ctx->failure.status;
}

int exchange_prepare(session *s, experiment *e) {
    context *ctx = s->ctx;
    if (experiment_from_options(ctx, s->options, e) ||
        (s->options->placement && apply_placement(ctx, s->options->placement)) ||
        session_try_outputs(s))
        return ctx->failure.status;
    warn_if_crowded(ctx);
    return STATUS_OK;
}

static void warn_of_merging(const session *s, const experiment *e, const input *in) {
    const traffic_matrix *p = &in->matrix;
    const int64_t *total = in->totals.stats.total;
    if (!replays_in_steps(s, e, in) && p->kind == FROM_APPLICATION &&
        total[SHARE_CUT_EDGES] > total[SHARE_NEIGHBORS])
        context_warn(
            s->ctx,
            "%s, so all its messages go as one round, which flatters engines that merge them",
            p->exchange_count
                ? "--neighborhood passes over the recording's exchanges"
                : "this pattern of version 1 does not say which messages are in flight together");
    for (int i = 0; p->recording && replays_in_steps(s, e, in) && i < p->exchange_count; i++)
        if (p->recording->exchanges[i].mixed)
            context_warn(s->ctx,
                         "%s messages were too irregular to tell their exchanges apart, and go as "
                         "one round, which flatters engines that merge them",
                         text_count(p->recording->exchanges[i].messages).text);
}

static int suit_to_traffic(session *s, experiment *e, const traffic *t, const input *in) {
    context *ctx = s->ctx;
    if (!t->graph->offsets && (e->walk_order || experiment_computes(e)))
        return context_fail(ctx, STATUS_BAD_INPUT, "%s needs a graph, and %s holds only traffic",
                            e->walk_order ? "--order csr" : "this --work",
                            s->options->arguments[0]);
    if (e->mode->recorded)
        warn_of_merging(s, e, in);
    if (in->matrix.recording && !in->matrix.exchange_count && e->mode->recorded)
        context_fail(ctx, STATUS_BAD_INPUT, "%s has no message to replay",
                     s->options->arguments[0]);
    if (collective_agree(ctx))
        return ctx->failure.status;
    if (e->mode->recorded && !replays_in_steps(s, e, in) &&
        !option_was_given(s->options, "--shrink") && thinning_fit(ctx, e, t) > 1)
        context_warn(
            ctx,
            "the whole recording is too much for one round, so %g%% of each pair's traffic is "
            "replayed; --shrink or --max-buffers changes that",
            e->keep_percent);
    return ctx->failure.status;
}

static int run_exchange(session *s) {
    experiment e;
    input in = {0};
    traffic t = {0};
    if (!exchange_prepare(s, &e) && !input_load_for_exchange(s, e.mode, &in, &t) &&
        !suit_to_traffic(s, &e, &t, &in)) {
        if (s->options->neighborhood >= 0)
            measure_neighborhood(s, &e, t, &in);
        else
            exchange_measure(s, s->ctx, &e, &t, &in);
    }
    input_free(&in);
    return s->ctx->failure.status;
}

const command latency_command = {"latency",
                                 " INPUT",
                                 1,
                                 EXCHANGES,
                                 run_exchange,
                                 &latency_mode,
                                 "Time one message to each neighbouring rank",
                                 "mpiexec -n 4 firn latency graph.mtx --engine isend,nbx,neighbor"};

const command bandwidth_command = {
    "bandwidth",
    " INPUT",
    1,
    EXCHANGES,
    run_exchange,
    &bandwidth_mode,
    "Time one message for each cut edge, in each direction",
    "mpiexec -n 4 firn bandwidth graph.mtx --sizes 8:4K -o run.json"};

const command halo_command = {"halo",
                              " INPUT",
                              1,
                              EXCHANGES | FOR_HALO,
                              run_exchange,
                              &halo_mode,
                              "Time libfirn's exchange of a value for each ghost vertex",
                              "mpiexec -n 4 firn halo rgg:n=1M --engine all --sizes 8 --work spmv"};

const command replay_command = {
    "replay",
    " INPUT",
    1,
    EXCHANGES,
    run_exchange,
    &replay_mode,
    "Time a recording's exchanges, or a pattern's messages at their own sizes",
    "mpiexec -n 8 firn replay app.pattern --engine all"};
