/* Lays messages out in buffers and cuts them into waves. */
#include "comm/plan.h"

#include <stdlib.h>

#include "base/groups.h"
#include "comm/collective.h"

bool plan_open(context *ctx, plan *p, int destinations, int sources) {
    *p = (plan){.out.links = NEW(ctx, link_plan, destinations),
                .in.links = NEW(ctx, link_plan, sources)};
    return p->out.links && p->in.links;
}

/* Sizes saturate at more than any host has, so that their sums cannot overflow. */
static size_t saturated(double bytes) {
    return (size_t)LESSER(bytes, 0x1p52);
}

static void append(plan_side *side, link_plan link) {
    size_t bytes = link.bytes;
    link.offset = side->buffer_bytes;
    side->links[side->count++] = link;
    side->messages += link.messages;
    side->payload_bytes = saturated((double)side->payload_bytes + (double)bytes);
    side->buffer_bytes =
        saturated((double)side->buffer_bytes + (double)round_up(bytes, CACHE_LINE_BYTES));
}

void plan_add(plan_side *side, int rank, int64_t messages, size_t message_bytes) {
    if (messages)
        append(side, (link_plan){.rank = rank,
                                 .messages = messages,
                                 .message_bytes = message_bytes,
                                 .bytes = saturated((double)messages * (double)message_bytes)});
}

void plan_add_uneven(context *ctx, plan_side *side, int rank, int64_t messages,
                     const size_t *starts) {
    link_plan link = {.rank = rank, .messages = messages, .bytes = starts[messages] - starts[0]};
    for (int64_t i = 0; i < messages; i++)
        link.message_bytes = GREATER(link.message_bytes, starts[i + 1] - starts[i]);
    if ((double)link.message_bytes * (double)messages > (double)link.bytes &&
        (link.starts = NEW(ctx, size_t, messages + 1)))
        for (int64_t i = 0; i <= messages; i++)
            link.starts[i] = starts[i] - starts[0];
    if (messages)
        append(side, link);
}

enum { DEGREE, MESSAGES, LINK_BYTES, MESSAGE_SIZE, EXTREMES };

static void survey(context *ctx, plan_side *side, const plan_side *other, int64_t most[EXTREMES]) {
    most[DEGREE] = GREATER(most[DEGREE], side->count);
    for (link_plan *link = side->links; link < side->links + side->count; link++) {
        link->same_node = ctx->topology.node_of[link->rank] == ctx->topology.node_of[ctx->rank];
        link->two_way = plan_find(other, link->rank) >= 0;
        most[MESSAGES] = GREATER(most[MESSAGES], link->messages);
        most[LINK_BYTES] = GREATER(most[LINK_BYTES], (int64_t)link->bytes);
        most[MESSAGE_SIZE] = GREATER(most[MESSAGE_SIZE], (int64_t)link->message_bytes);
    }
}

int plan_seal(context *ctx, plan *p, int in_flight) {
    if (collective_agree(ctx))
        return ctx->failure.status;
    int64_t most[EXTREMES] = {[DEGREE] = 1};
    survey(ctx, &p->out, &p->in, most);
    survey(ctx, &p->in, &p->out, most);
    int64_t own_messages = most[MESSAGES];
    collective_reduce(ctx, most, EXTREMES, MPI_INT64_T, MPI_MAX);
    p->in_flight = in_flight;
    p->per_wave = plan_per_wave(in_flight, most[DEGREE]);
    p->waves = (own_messages + p->per_wave - 1) / p->per_wave;
    p->most_waves = (most[MESSAGES] + p->per_wave - 1) / p->per_wave;
    p->largest_link_bytes = (size_t)most[LINK_BYTES];
    p->largest_message_bytes = (size_t)most[MESSAGE_SIZE];
    return STATUS_OK;
}

static void count_message(void *count, int link, int64_t message) {
    (void)link, (void)message;
    ++*(int64_t *)count;
}

typedef struct walking {
    const plan *plan;
    const int *links;
    int64_t *messages; /* for each step of the walk, its message's number on its link */
} walking;

/* Steps past their link's last message go into a group after the last wave. */
static int64_t wave_of(void *data, int64_t step) {
    const walking *w = data;
    return w->messages[step] < w->plan->out.links[w->links[step]].messages
               ? w->messages[step] / w->plan->per_wave
               : w->plan->waves;
}

static void place_posting(void *data, int64_t step, int64_t position) {
    const walking *w = data;
    if (position < w->plan->out.messages)
        w->plan->out.order[position] =
            (posting){w->links[step], (int)(w->messages[step] % w->plan->per_wave)};
}

void plan_follow_walk(context *ctx, plan *p, const int *walk, int64_t length) {
    plan_side *out = &p->out;
    walking w = {p, walk, NEW(ctx, int64_t, length)};
    int64_t *met = NEW(ctx, int64_t, out->count);
    out->order = NEW(ctx, posting, out->messages);
    out->wave_starts = NEW(ctx, int64_t, p->waves + 3);
    if (!ctx->failure.status) {
        for (int64_t step = 0; step < length; step++)
            w.messages[step] = met[walk[step]]++;
        group_by_key(&w, length, wave_of, place_posting, p->waves + 1, out->wave_starts);
    }
    p->walks = true;
    alloc_free(w.messages);
    alloc_free(met);
}

void plan_stagger_sends(context *ctx, plan *p) {
    int *order = NEW(ctx, int, p->out.count), first = 0;
    while (first < p->out.count && p->out.links[first].rank < ctx->rank)
        first++;
    for (int i = 0; order && i < p->out.count; i++)
        order[i] = (first + i) % p->out.count;
    plan_follow_walk(ctx, p, order, p->out.count);
    alloc_free(order);
}

void plan_free(plan *p) {
    for (int link = 0; link < p->out.count + p->in.count; link++)
        alloc_free((link < p->out.count ? &p->out.links[link] : &p->in.links[link - p->out.count])
                       ->starts);
    alloc_free(p->out.links);
    alloc_free(p->in.links);
    alloc_free(p->out.order);
    alloc_free(p->out.wave_starts);
    *p = (plan){0};
}

int64_t plan_off_node_bytes(const plan *p) {
    int64_t bytes = 0;
    for (const link_plan *link = p->out.links; link < p->out.links + p->out.count; link++)
        bytes += link->same_node ? 0 : (int64_t)link->bytes;
    return bytes;
}

static int compare_rank(const void *rank, const void *link) {
    return *(const int *)rank - ((const link_plan *)link)->rank;
}

int plan_find(const plan_side *side, int rank) {
    const link_plan *found =
        bsearch(&rank, side->links, (size_t)side->count, sizeof(link_plan), compare_rank);
    return found ? (int)(found - side->links) : -1;
}

int plan_match(const plan_side *side, const int64_t *arrived, int rank, int bytes) {
    int link = plan_find(side, rank);
    return link >= 0 && arrived[link] < side->links[link].messages &&
                   link_message_bytes(&side->links[link], arrived[link]) == bytes
               ? link
               : -1;
}

int plan_wave_capacity(const plan *p, const plan_side *side) {
    int64_t count = 0;
    plan_visit(p, side, 0, count_message, &count);
    return (int)count;
}
