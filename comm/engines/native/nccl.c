/* `nccl`: one group of ncclSend and ncclRecv, with a message for each neighbour, as NCCL's manual
 * has it for a neighbour exchange. NCCL makes one kernel of the group. */
#include <stdio.h>
#include <stdlib.h>

#include "comm/engines/native/peer_library.h"
#include "comm/engines/native/stream_wait.h"
#include "gpu/triggered.h"

/* From the ABI of libnccl.so.2, so that building needs no header. Calls return 0 on success. */
enum { NCCL_CHAR = 0, NCCL_IN_PROGRESS = 7 };

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

typedef int (*nccl_transfer)(void *buffer, size_t count, int type, int peer, void *comm,
                             void *stream);

typedef struct nccl {
    int (*get_id)(nccl_id *id);
    int (*join)(void **comm, int ranks, nccl_id id, int rank);
    int (*destroy)(void *comm), (*abort)(void *comm);
    int (*group_start)(void), (*group_end)(void);
    nccl_transfer send, receive;
    int (*get_failure)(void *comm, int *code);
    const char *(*describe)(int code), *(*last_message)(void *comm);

    void *comm;
    bool failed;
} nccl;

static bool load(const context *ctx, nccl *s, char why[MESSAGE_BYTES]) {
    const peer_function functions[] = {{"ncclGetUniqueId", &s->get_id},
                                       {"ncclCommInitRank", &s->join},
                                       {"ncclCommDestroy", &s->destroy},
                                       {"ncclCommAbort", &s->abort},
                                       {"ncclGroupStart", &s->group_start},
                                       {"ncclGroupEnd", &s->group_end},
                                       {"ncclSend", &s->send},
                                       {"ncclRecv", &s->receive},
                                       {"ncclCommGetAsyncError", &s->get_failure},
                                       {"ncclGetErrorString", &s->describe},
                                       {"ncclGetLastError", &s->last_message}};
    return peer_library_load(ctx, "NCCL", "libnccl.so.2", functions, COUNT_OF(functions), why);
}

static void needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)p, (void)m;
    if (load(ctx, &(nccl){0}, need->refusal) && d->sharers > 1 && !getenv("NCCL_HOSTID") &&
        !getenv("NCCL_MULTI_RANK_GPU_ENABLE"))
        snprintf(
            need->refusal, sizeof need->refusal,
            "NCCL refuses ranks that share a card; to try it over loopback, give each rank its "
            "own NCCL_HOSTID, with NCCL_SOCKET_IFNAME=lo and NCCL_IB_DISABLE=1");
    peer_library_warn_if_crowded(
        ctx, "NCCL", !need->refusal[0] && (ctx->topology.hosts > 1 || getenv("NCCL_HOSTID")));
}

/* `status` is STATUS_CALL_FAILED within an exchange, where the ranks cannot confer. */
static bool check(channel *w, int status, int code, const char *call) {
    nccl *s = w->state;
    if (!code || code == NCCL_IN_PROGRESS)
        return true;
    const char *detail = s->last_message(s->comm);
    char cause[MESSAGE_BYTES / 2];
    snprintf(cause, sizeof cause, "%s failed: %s", call, *detail ? detail : s->describe(code));
    s->failed = true;
    if (status == STATUS_CALL_FAILED)
        context_break(w->ctx, status, "%s", cause);
    else
        context_fail(w->ctx, status, "rank %d on %s: %s",
                     w->ctx->topology.launch_rank[w->ctx->rank], w->ctx->topology.host, cause);
    return false;
}

static int post_side(const channel *w, const plan_side *side, char **buffers, nccl_transfer post) {
    const nccl *s = w->state;
    void *stream = gpu_stream_handle(w->memory.gpu, GPU_MAIN);
    int code = 0;
    for (int i = 0; !code && i < side->count; i++)
        code =
            post(buffers[i], side->links[i].bytes, NCCL_CHAR, side->links[i].rank, s->comm, stream);
    return code;
}

static bool queue_round(channel *w, int status) {
    const nccl *s = w->state;
    return check(w, status, s->group_start(), "ncclGroupStart") &&
           check(w, status, post_side(w, &w->plan->out, w->send_at, s->send), "ncclSend") &
               check(w, status, post_side(w, &w->plan->in, w->receive_at, s->receive), "ncclRecv") &
               check(w, status, s->group_end(), "ncclGroupEnd");
}

/* NCCL connects two ranks at their first message, and blocks for that. A begin must not, so a first
 * round is part of opening. */
static int open_nccl(channel *w) {
    nccl *s = w->state;
    context *ctx = w->ctx;
    nccl_id id = {""};
    char why[MESSAGE_BYTES];
    if (!load(ctx, s, why))
        context_fail(ctx, STATUS_UNAVAILABLE, "%s", why);
    else if (ctx->rank == 0)
        check(w, STATUS_UNAVAILABLE, s->get_id(&id), "ncclGetUniqueId");
    if (collective_agree(ctx))
        return ctx->failure.status;
    collective_broadcast(ctx, &id, sizeof id, 0);
    cpu_mask binding = peer_library_unbind();
    check(w, STATUS_UNAVAILABLE, WAITING(ctx, s->join(&s->comm, ctx->ranks, id, ctx->rank)),
          "ncclCommInitRank");
    gpu_load_kernels(w->memory.gpu);
    if (!collective_agree(ctx))
        WAITING(ctx, queue_round(w, STATUS_UNAVAILABLE));
    machine_allow_cpus(&binding);
    if (!(s->failed = collective_agree(ctx)))
        memory_finish(&w->memory);
    return ctx->failure.status;
}

static void close_nccl(channel *w) {
    const nccl *s = w->state;
    if (s->comm)
        (s->failed ? s->abort : s->destroy)(s->comm);
}

static void start(channel *w) {
    queue_round(w, STATUS_CALL_FAILED);
}

static bool progress(channel *w) {
    const nccl *s = w->state;
    int code = 0;
    s->get_failure(s->comm, &code);
    check(w, STATUS_CALL_FAILED, code, "NCCL's transport");
    return false;
}

const engine nccl_engine = {"nccl",
                            .state_bytes = sizeof(nccl),
                            .merges = true,
                            .device_only = true,
                            .sends_in_place = IN_PLACE_ANY_LINK,
                            .receives_in_place = IN_PLACE_ANY_LINK,
                            .moves_alone = true,
                            .on_stream = &nccl_engine,
                            .loads_peer = true,
                            .needs = needs,
                            .open = open_nccl,
                            .close = close_nccl,
                            .start = start,
                            .progress = progress,
                            .wait = stream_wait};
