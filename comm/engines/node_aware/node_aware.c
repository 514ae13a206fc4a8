/* `node-aware`: all traffic from one node to another travels as one message (Bienz, Gropp and
 * Olson, 2019). Within a node it works like `isend`. Only MPI touches the bytes, so any kind of
 * memory will do. Halos go through forwarding.c instead. */
#include <limits.h>
#include <stdio.h>

#include "comm/channel.h"
#include "comm/engines/node_aware/forwarding.h"
#include "comm/engines/node_aware/node_route.h"
#include "comm/engines/scattered.h"
#include "comm/engines/waves.h"

typedef struct hop_message {
    hop_kind hop;
    bool incoming;
    int rank;
    scattered bytes;
    int64_t delivered; /* how many of the plan's messages it delivers to their receiver */
} hop_message;

typedef struct node_aware {
    waves on_node;
    char *gateway;
    hop_message *messages;
    int count;
    request_set arriving[HOP_KINDS], leaving;
    /* The hop whose arrivals are awaited. At HOP_KINDS only the sends remain, and beyond that the
     * round is over. */
    int hop;
} node_aware;

static void needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)m, (void)d;
    node_route route;
    if (!node_route_find(ctx, p, &route))
        need->bytes = (double)route.gateway_bytes;
    for (int i = 0; i < route.count; i++)
        if (route.pieces[i].bytes > INT_MAX)
            snprintf(need->refusal, sizeof need->refusal,
                     "the merged message between two nodes would pass 2 GiB");
    node_route_free(&route);
}

static char *piece_address(const channel *w, const route_piece *piece) {
    if (piece->link < 0)
        return ((node_aware *)w->state)->gateway + piece->offset;
    return (piece->incoming ? w->receive_at : w->send_at)[piece->link];
}

static hop_message describe_message(const channel *w, const route_piece *pieces, int count,
                                    int *lengths, MPI_Aint *offsets) {
    hop_message message = {pieces->hop, pieces->incoming, pieces->rank};
    char *base = piece_address(w, pieces);
    int blocks = 0;
    for (const route_piece *piece = pieces; piece < pieces + count; piece++) {
        MPI_Aint offset = (MPI_Aint)(piece_address(w, piece) - base);
        if (piece->incoming && piece->link >= 0)
            message.delivered += w->plan->in.links[piece->link].messages;
        if (blocks && offsets[blocks - 1] + (MPI_Aint)lengths[blocks - 1] == offset &&
            piece->bytes <= (size_t)(INT_MAX - lengths[blocks - 1])) {
            lengths[blocks - 1] += (int)piece->bytes;
        } else {
            offsets[blocks] = offset;
            lengths[blocks++] = (int)piece->bytes;
        }
    }
    message.bytes = scattered_open(&w->memory, base, blocks, lengths, offsets);
    return message;
}

static void describe_messages(channel *w, const node_route *route) {
    node_aware *s = w->state;
    int *lengths = NEW(w->ctx, int, route->count);
    MPI_Aint *offsets = NEW(w->ctx, MPI_Aint, route->count);
    for (int first = 0, end = 0; !w->ctx->failure.status && first < route->count; first = end) {
        while (end < route->count && route_same_message(&route->pieces[first], &route->pieces[end]))
            end++;
        hop_message message =
            describe_message(w, &route->pieces[first], end - first, lengths, offsets);
        s->messages[s->count++] = message;
        w->messages += !message.incoming && message.rank != w->ctx->rank;
    }
    alloc_free(lengths);
    alloc_free(offsets);
}

static int open_node_aware(channel *w) {
    node_aware *s = w->state;
    node_route route;
    int off_node_links = 0;
    waves_open(&s->on_node, w, ON_NODE_LINKS);
    w->messages = waves_messages(&s->on_node, &off_node_links);
    if (!node_route_find(w->ctx, w->plan, &route)) {
        s->gateway = memory_allocate(&w->memory, route.gateway_bytes);
        s->messages = NEW(w->ctx, hop_message, route.count);
        requests_open(w->ctx, &s->leaving, route.count);
        for (int hop = 0; hop < HOP_KINDS; hop++)
            requests_open(w->ctx, &s->arriving[hop], route.count);
        describe_messages(w, &route);
    }
    node_route_free(&route);
    return w->ctx->failure.status;
}

static void close_node_aware(channel *w) {
    node_aware *s = w->state;
    for (int i = 0; i < s->count; i++)
        scattered_close(&w->memory, &s->messages[i].bytes);
    for (int hop = 0; hop < HOP_KINDS; hop++)
        requests_close(&s->arriving[hop]);
    requests_close(&s->leaving);
    alloc_free(s->messages);
    memory_free(&w->memory, s->gateway);
    waves_close(&s->on_node);
}

static void send_hop(channel *w, int hop) {
    node_aware *s = w->state;
    s->hop = hop;
    for (const hop_message *m = s->messages; m < s->messages + s->count; m++) {
        if ((int)m->hop != hop || m->incoming)
            continue;
        scattered_pack(&m->bytes);
        port_charge_message(w->ctx, m->rank, false);
        CHECKED(w->ctx,
                MPI_Isend(m->bytes.buffer, m->bytes.count, m->bytes.type, m->rank, TAG_GATHER + hop,
                          w->ctx->comm, requests_add(&s->leaving, m->rank)));
    }
}

static void start(channel *w) {
    node_aware *s = w->state;
    s->leaving.count = 0;
    for (int hop = 0; hop < HOP_KINDS; hop++)
        s->arriving[hop].count = 0;
    for (const hop_message *m = s->messages; m < s->messages + s->count; m++)
        if (m->incoming)
            CHECKED(w->ctx, MPI_Irecv(m->bytes.buffer, m->bytes.count, m->bytes.type, m->rank,
                                      TAG_GATHER + (int)m->hop, w->ctx->comm,
                                      requests_add(&s->arriving[m->hop], m->rank)));
    for (int hop = 0; hop < HOP_KINDS; hop++)
        s->arriving[hop].receives = s->arriving[hop].count;
    send_hop(w, HOP_GATHER);
    waves_start(&s->on_node);
}

static const request_set *awaited_set(const node_aware *s) {
    return s->hop < HOP_KINDS ? &s->arriving[s->hop] : &s->leaving;
}

/* Call it once the awaited set is complete. Unpacks what arrived, and sends the next hop. */
static void end_hop(channel *w) {
    node_aware *s = w->state;
    MPI_Status *status = awaited_set(s)->statuses; /* only a simulator build has any */
    for (const hop_message *m = s->messages; status && m < s->messages + s->count; m++) {
        if ((int)m->hop != s->hop || !m->incoming)
            continue;
        scattered_unpack(&m->bytes);
        if (m->hop == HOP_SPREAD)
            channel_count_arrival(w, status++, m->rank, m->delivered);
    }
    send_hop(w, s->hop + 1);
}

/* A gateway forwards only when this is called, so it drives the hops and the traffic within the
 * node together. */
static bool advance(channel *w) {
    node_aware *s = w->state;
    while (s->hop <= HOP_KINDS && requests_test(w->ctx, awaited_set(s)))
        end_hop(w);
    return waves_progress(&s->on_node) && s->hop > HOP_KINDS;
}

/* No hop depends on the waves within a node, so those can come last. */
static void finish_without_polling(channel *w) {
    node_aware *s = w->state;
    while (s->hop <= HOP_KINDS && requests_wait(w->ctx, awaited_set(s)))
        end_hop(w);
    waves_wait(&s->on_node);
}

static void finish(channel *w) {
    node_aware *s = w->state;
    if (!port.can_poll) {
        finish_without_polling(w);
        return;
    }
    for (idler idle = {0}; !advance(w) && !w->ctx->broken;) {
        if (wait_is_overdue(w->ctx, &idle)) {
            awaited lacking = {0};
            awaited_add_requests(&lacking, awaited_set(s));
            awaited_add_requests(&lacking, &s->on_node.pending);
            awaited_report(w->ctx, &lacking);
        }
    }
}

const engine node_aware_engine = {"node-aware",
                                  .modelled = "modelled with messages within a node",
                                  .state_bytes = sizeof(node_aware),
                                  .between_nodes = true,
                                  .protocol = PROTOCOL_GATEWAYS,
                                  .halo = &forwarding_method,
                                  .needs = needs,
                                  .open = open_node_aware,
                                  .close = close_node_aware,
                                  .start = start,
                                  .progress = advance,
                                  .wait = finish};
