/* A probe runs through the same code as a pattern file, so the fit is to what the modes really
 * measure. */
#include "measure/calibration/observation.h"

#include "comm/collective.h"
#include "measure/exchange/size_scan.h"
#include "network/model/prediction.h"
#include "traffic/share.h"

typedef struct observer {
    context *ctx;
    const probe *probe;
    const traffic_matrix *sent;
    observation_list *list;
    double seconds;
} observer;

static void take_row(void *data, const result *row) {
    observer *o = data;
    observation_list *list = o->list;
    if (row->skipped[0] ||
        !context_grow(o->ctx, &list->items, (size_t)(list->count + 1) * sizeof *list->items))
        return;
    observation *added = &list->items[list->count++];
    *added = (observation){*o->probe, engine_named(row->engine), row->seconds.median};
    o->seconds = GREATER(o->seconds, added->seconds);
    /* The placement affects only which messages are merged. Only `shared` merges, and it is probed
     * on one node, so all ranks can be taken to share a node. */
    placement together;
    if (placement_open(o->ctx, &together, o->ctx->ranks, o->ctx->ranks))
        engine_round_build(o->ctx,
                           &(round_request){added->engine, o->sent, &together,
                                            o->probe->mode->halo ? o->probe->size_bytes : 0},
                           &added->round);
    placement_free(&together);
}

/* `rma-pscw` runs only in a job of one node: its window spans all ranks, and many MPIs cannot make
 * one across nodes, or make a slower one. */
static experiment experiment_for(const context *ctx, const probe *p, double case_seconds) {
    return (experiment){
        .mode = p->mode,
        .engine_count = p->nodes > 1              ? 1
                        : ctx->topology.nodes > 1 ? 2
                                                  : 3,
        .memory_count = 1,
        .size_count = 1,
        .engines = {engine_named("isend"), engine_named("shared"), engine_named("rma-pscw")},
        .memories = {memory_kind_at(0)},
        .sizes = {p->size_bytes},
        .warmup_rounds = -1,
        .check_rounds = 1,
        .case_seconds = case_seconds,
        .buffer_limit_bytes = (size_t)256 << 20,
        .in_flight = USUAL_IN_FLIGHT,
        .seed = 1,
        .keep_percent = 100,
        .delayed_rank = -1};
}

double observe(context *ctx, const probe *p, double case_seconds, observation_list *list) {
    traffic_matrix m = {0};
    traffic_share share = {0};
    observer o = {ctx, p, &m, list};
    experiment e = experiment_for(ctx, p, case_seconds);
    if (ctx->rank == 0)
        probe_traffic(ctx, p, &m);
    if (!traffic_share_out(ctx, &m, p->mode->halo, &share) && ctx->rank == 0)
        traffic_matrix_as_sent(ctx, &m,
                               p->mode->halo       ? SEND_HALO
                               : p->mode->per_edge ? SEND_BANDWIDTH
                                                   : SEND_LATENCY,
                               p->size_bytes);
    char stopped[MESSAGE_BYTES];
    if (!collective_agree(ctx))
        size_scan_run(ctx, &e, &(traffic){&share.stand_in.pattern, &share.stand_in}, &(devices){0},
                      take_row, &o, stopped);
    traffic_share_free(&share);
    traffic_matrix_free(&m);
    return collective_agree(ctx) ? 0 : collective_max_real(ctx, o.seconds);
}

void observation_list_free(observation_list *list) {
    for (int i = 0; i < list->count; i++)
        engine_round_free(&list->items[i].round);
    alloc_free(list->items);
    *list = (observation_list){0};
}

double observation_predict(context *ctx, const observation *o, const network *n, bool rough) {
    fabric f;
    prediction p = {0};
    if (!fabric_open(ctx, n, ctx->topology.nodes, &f))
        predict(
            ctx,
            &(prediction_request){{&f, &o->round.schedule, ctx->topology.node_of}, .rough = rough},
            &p);
    return p.seconds;
}
