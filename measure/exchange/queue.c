/* Launching a kernel takes the host about as long as a short round takes the GPU. Replaying a CUDA
 * graph removes that cost, as it does for a program that captures its time step. */
#include "measure/exchange/queue.h"

/* A longer queue replays its graph several times. */
enum { MOST_GRAPH_ROUNDS = 256 };

static int64_t graph_rounds(const workload *w) {
    int64_t replays = (w->queue + MOST_GRAPH_ROUNDS - 1) / MOST_GRAPH_ROUNDS;
    return w->queue / replays;
}

/* Recording counts rounds that have not run, and replaying runs some without counting them. */
static void count_rounds(workload *w, round_part part, int64_t rounds) {
    if (part == WORK_ONLY)
        return;
    *(w->halo.halo ? &w->halo_rounds : &w->channel.round) += (uint64_t)rounds;
    if (w->halo.halo && w->experiment->reduces)
        w->halo.reductions += (uint64_t)rounds;
}

/* A graph would repeat its payloads, where --buffers rewrite asks for new ones. */
void queue_prepare(workload *w, round_part part) {
    if (w->queue < 2 || w->graphs[part] || w->experiment->rewrite)
        return;
    gpu_graph_begin(w->memory.gpu);
    for (int64_t i = 0; i < graph_rounds(w); i++)
        workload_queue_round(w, part);
    w->graphs[part] = gpu_graph_end(w->memory.gpu);
    count_rounds(w, part, -graph_rounds(w));
    workload_wait(w);
}

void queue_run(workload *w, round_part part, int64_t rounds) {
    for (; w->graphs[part] && rounds >= graph_rounds(w); rounds -= graph_rounds(w)) {
        gpu_graph_launch(w->memory.gpu, w->graphs[part]);
        count_rounds(w, part, graph_rounds(w));
        if (!w->halo.halo && part != WORK_ONLY && w->channel.engine->rebind)
            w->channel.engine->rebind(&w->channel);
    }
    for (; rounds > 0; rounds--)
        workload_queue_round(w, part);
    workload_wait(w);
}

/* Each round's own terms stay in the sums, so one check at the end covers them all. */
static void run_checked_reductions(workload *w, int64_t rounds) {
    char fault[MESSAGE_BYTES];
    workload_queue_fill(w);
    for (int64_t i = 0; i < rounds; i++) {
        gpu_merge_main(w->memory.gpu, true);
        if (i)
            halo_case_renew_terms(&w->halo, ++w->fills);
        workload_queue_round(w, WHOLE_ROUND);
        context_beat(w->memory.ctx);
    }
    workload_wait(w);
    if (workload_find_fault(w, NULL, fault))
        workload_report_fault(w, fault, workload_rounds(w), "untimed, or earlier in its queue");
}

void queue_run_checked(workload *w, int64_t rounds) {
    gpu *g = w->memory.gpu;
    char fault[MESSAGE_BYTES];
    if (w->halo.halo && w->experiment->reduces) {
        run_checked_reductions(w, rounds);
        return;
    }
    uint64_t earlier_rounds = workload_rounds(w);
    queued_checks checks = {.found = {-1}};
    for (int64_t i = 0; i < rounds; i++) {
        workload_queue_fill(w);
        workload_queue_round(w, WHOLE_ROUND);
        gpu_merge_main(g, true);
        workload_find_fault(w, &checks, fault);
        gpu_merge_main(g, false);
        context_beat(w->memory.ctx);
    }
    workload_wait(w);
    gpu_finding found = gpu_take_finding(g);
    int64_t each_round = GREATER(checks.count / rounds, 1);
    checks = (queued_checks){.found = {found.check % each_round, found.position}};
    if (found.check >= 0 && workload_find_fault(w, &checks, fault))
        workload_report_fault(w, fault, earlier_rounds + 1 + (uint64_t)(found.check / each_round),
                              "untimed");
}
