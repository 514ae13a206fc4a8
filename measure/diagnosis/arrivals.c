/* Polls each receive by itself, and keeps the quickest of a few rounds, since noise can only slow a
 * round down. */
#include "measure/diagnosis/arrivals.h"

#include <math.h>

#include "comm/requests.h"

enum { TRACED_ROUNDS = 3 };

typedef struct tracer {
    context *ctx;
    const common_clock *clock;
    const plan *plan;
    request_set requests; /* the receives, then the sends */
    char *sent, *received;
    double *arrived; /* for each source */
} tracer;

static int traced_bytes(const link_plan *link) {
    return (int)LESSER(link->bytes, MAX_TRANSFER_BYTES);
}

static void post(tracer *t) {
    context *ctx = t->ctx;
    const plan_side *in = &t->plan->in, *out = &t->plan->out;
    t->requests.count = 0;
    for (const link_plan *from = in->links; from < in->links + in->count; from++)
        CHECKED(ctx, MPI_Irecv(t->received + from->offset, traced_bytes(from), MPI_BYTE, from->rank,
                               TAG_BYTES, ctx->comm, requests_add(&t->requests, from->rank)));
    for (const link_plan *to = out->links; to < out->links + out->count; to++)
        CHECKED(ctx, MPI_Isend(t->sent, traced_bytes(to), MPI_BYTE, to->rank, TAG_BYTES, ctx->comm,
                               requests_add(&t->requests, to->rank)));
}

static void stamp_arrivals(tracer *t) {
    int sources = t->plan->in.count, lacking = sources;
    for (idler idle = {0}; lacking && !t->ctx->broken;) {
        for (int i = 0; i < sources; i++) {
            request_set one = requests_part(&t->requests, i, i + 1);
            if (*one.requests == MPI_REQUEST_NULL || !requests_test(t->ctx, &one))
                continue;
            t->arrived[i] = common_clock_now(t->clock);
            lacking--;
            context_beat(t->ctx);
        }
        if (lacking && wait_is_overdue(t->ctx, &idle))
            requests_report_stall(t->ctx, &t->requests);
    }
}

/* Sets the seconds of `a`, and returns this rank's view. */
static rank_arrivals trace_round(tracer *t, arrivals *a) {
    context *ctx = t->ctx;
    const int *host_of = ctx->topology.host_of;
    double begun = common_clock_meet(ctx, t->clock);
    context_begin_wait(ctx);
    post(t);
    stamp_arrivals(t);
    requests_wait(ctx, &t->requests);
    context_end_wait(ctx, 0);

    rank_arrivals mine = {0, -1};
    double last[2] = {0};
    for (int i = 0; i < t->plan->in.count; i++) {
        int source = t->plan->in.links[i].rank;
        double seconds = fmax(t->arrived[i] - begun, 0);
        bool crosses = (host_of[source] == a->host) != (host_of[ctx->rank] == a->host);
        last[crosses] = fmax(last[crosses], seconds);
        if (seconds >= mine.last_seconds)
            mine = (rank_arrivals){seconds, source};
    }
    collective_reduce(ctx, last, COUNT_OF(last), MPI_DOUBLE, MPI_MAX);
    a->rest_seconds = last[false];
    a->host_seconds = last[true];
    return mine;
}

/* `bytes` has room for two figures for each host. */
static void weigh_hosts(context *ctx, const plan *p, double *bytes, arrivals *a) {
    const topology *t = &ctx->topology;
    const plan_side *sides[] = {&p->out, &p->in};
    int own = t->host_of[ctx->rank], busiest = 0;
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < sides[side]->count; i++)
            if (t->host_of[sides[side]->links[i].rank] != own)
                bytes[side * t->hosts + own] += traced_bytes(&sides[side]->links[i]);
    collective_reduce(ctx, bytes, 2 * (size_t)t->hosts, MPI_DOUBLE, MPI_SUM);
    for (int host = 0; host < t->hosts; host++) {
        bytes[host] = fmax(bytes[host], bytes[t->hosts + host]);
        busiest = bytes[host] > bytes[busiest] ? host : busiest;
        a->mean_bytes += bytes[host] / t->hosts;
    }
    a->host = a->host < 0 ? busiest : a->host;
    a->host_bytes = bytes[a->host];
    for (int host = 0; host < t->hosts; host++)
        a->most_other_bytes = fmax(a->most_other_bytes, host == a->host ? 0 : bytes[host]);
}

static void trace_rounds(tracer *t, arrivals *a) {
    rank_arrivals mine = {0};
    for (int round = 0; round < TRACED_ROUNDS; round++) {
        arrivals tried = *a;
        rank_arrivals seen = trace_round(t, &tried);
        if (!round ||
            fmax(tried.host_seconds, tried.rest_seconds) < fmax(a->host_seconds, a->rest_seconds)) {
            *a = tried;
            mine = seen;
        }
    }
    collective_gather(t->ctx, &mine, sizeof mine, a->ranks, 0);
}

int arrivals_trace(context *ctx, const common_clock *clock, const plan *p, int host, arrivals *a) {
    *a = (arrivals){host, .ranks = NEW(ctx, rank_arrivals, ctx->rank ? 0 : ctx->ranks)};
    tracer t = {ctx,
                clock,
                p,
                .sent = NEW(ctx, char, LESSER(p->largest_link_bytes, p->out.buffer_bytes)),
                .received = NEW(ctx, char, p->in.buffer_bytes),
                .arrived = NEW(ctx, double, p->in.count)};
    double *bytes = NEW(ctx, double, 2 * ctx->topology.hosts);
    requests_open(ctx, &t.requests, p->in.count + p->out.count);
    if (!collective_agree(ctx) && bytes && t.arrived) {
        weigh_hosts(ctx, p, bytes, a);
        trace_rounds(&t, a);
    }
    requests_close(&t.requests);
    alloc_free(t.sent);
    alloc_free(t.received);
    alloc_free(t.arrived);
    alloc_free(bytes);
    return ctx->failure.status;
}

void arrivals_free(arrivals *a) {
    alloc_free(a->ranks);
}
