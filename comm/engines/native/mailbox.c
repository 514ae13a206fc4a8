/* Each incoming link has an area in its receiver's part of a shared window: the acknowledgement,
 * then each slot behind its flag. */
#include "comm/engines/native/mailbox.h"

#include <stdio.h>
#include <string.h>

#include "comm/channel.h"
#include "comm/context.h"

/* Processors fetch cache lines in pairs, so what two ranks write is kept a pair apart. */
enum { LINE_PAIR_BYTES = 2 * CACHE_LINE_BYTES };

/* A small payload shares its flag's line, and so arrives with it. */
static size_t flag_room(size_t bytes) {
    return bytes <= MAILBOX_SHORT_BYTES ? sizeof(uint64_t) : CACHE_LINE_BYTES;
}

static size_t slot_stride(const link_plan *link, bool with_slots) {
    size_t bytes = with_slots ? link->bytes : 0;
    return round_up(flag_room(bytes) + bytes, LINE_PAIR_BYTES);
}

static size_t area_bytes(const link_plan *link, bool with_slots) {
    return link->same_node ? LINE_PAIR_BYTES + link_slots(link) * slot_stride(link, with_slots) : 0;
}

static size_t own_bytes(const plan *p, bool with_slots) {
    size_t bytes = LINE_PAIR_BYTES;
    for (int link = 0; link < p->in.count; link++)
        bytes += area_bytes(&p->in.links[link], with_slots);
    return round_up(bytes, PAGE_BYTES);
}

void mailbox_needs(context *ctx, const plan *p, bool with_slots, engine_needs *need) {
    need->bytes = side_spare_bytes(&p->in);
    need->window_bytes = (double)own_bytes(p, with_slots);
    if (!ctx->topology.nodes_share_memory)
        snprintf(need->refusal, sizeof need->refusal, NODES_CANNOT_SHARE);
}

/* Returns how many of the side's links are on this node. */
static int find_links(const plan_side *side, char *base, const int64_t *offsets, bool with_slots,
                      int after_rank, mailbox_link *links) {
    int count = 0, first = 0;
    while (first < side->count && side->links[first].rank < after_rank)
        first++;
    /* Starting after this rank keeps the ranks from all writing to the same one first. */
    for (int i = 0; i < side->count; i++) {
        int link = (first + i) % side->count;
        const link_plan *planned = &side->links[link];
        if (!planned->same_node)
            continue;
        char *area = base + offsets[link];
        mailbox_link *found = &links[count++];
        *found = (mailbox_link){planned, link, link_needs_acknowledgement(planned),
                                .begun = (void *)area};
        for (unsigned parity = 0; parity < 2; parity++) {
            char *slot = area + LINE_PAIR_BYTES +
                         link_slot(planned, parity) * slot_stride(planned, with_slots);
            found->flags[parity] = (void *)slot;
            found->slots[parity] = slot + flag_room(planned->bytes);
        }
    }
    return count;
}

/* Only links from other nodes need room in the channel's own receive buffer. */
static void place_off_node_links(channel *w) {
    const plan_side *in = &w->plan->in;
    size_t bytes = 0;
    for (int link = 0; link < in->count; link++)
        bytes += in->links[link].same_node ? 0 : round_up(in->links[link].bytes, CACHE_LINE_BYTES);
    char *next = w->receive = memory_allocate(&w->memory, bytes);
    for (int link = 0; next && link < in->count; link++) {
        w->receive_at[link] = next;
        next += in->links[link].same_node ? 0 : round_up(in->links[link].bytes, CACHE_LINE_BYTES);
    }
}

int mailbox_open(mailbox *m, channel *w, bool with_slots) {
    context *ctx = w->ctx;
    const plan *p = w->plan;
    *m = (mailbox){.w = w,
                   .out = NEW(ctx, mailbox_link, p->out.count),
                   .in = NEW(ctx, mailbox_link, p->in.count)};
    int64_t *told = NEW(ctx, int64_t, p->in.count), *heard = NEW(ctx, int64_t, p->out.count);
    waves_open(&m->off_node, w, OFF_NODE_LINKS);
    place_off_node_links(w);
    node_memory_open(ctx, own_bytes(p, with_slots), &m->memory);
    int64_t offset = (int64_t)((uintptr_t)m->memory.own - (uintptr_t)m->memory.all);
    for (int link = 0; told && link < p->in.count; link++) {
        told[link] = offset;
        offset += (int64_t)area_bytes(&p->in.links[link], with_slots);
    }
    if (!channel_tell_sources(w->ctx, w->plan, told, heard, sizeof *told)) {
        m->in_count = find_links(&p->in, m->memory.all, told, with_slots, ctx->rank, m->in);
        m->out_count = find_links(&p->out, m->memory.all, heard, with_slots, ctx->rank, m->out);
        int on_node_links = 0;
        w->messages = waves_messages(&m->off_node, &on_node_links);
        w->messages += on_node_links;
    }
    alloc_free(told);
    alloc_free(heard);
    return ctx->failure.status;
}

void mailbox_close(mailbox *m) {
    node_memory_close(m->w->ctx, &m->memory);
    waves_close(&m->off_node);
    alloc_free(m->out);
    alloc_free(m->in);
}

void mailbox_idle(mailbox *m, idler *idle) {
    const channel *w = m->w;
    if (m->off_node.current < m->off_node.count)
        waves_progress(&m->off_node);
    if (!node_memory_idle(w->ctx, idle))
        return;
    awaited lacking = {0};
    for (const mailbox_link *to = m->out; to < m->out + m->out_count; to++)
        if (!mailbox_may_write(to, w->round))
            awaited_add(&lacking, to->plan->rank);
    for (const mailbox_link *from = m->in; from < m->in + m->in_count; from++)
        if (!mailbox_is_full(from, w->round))
            awaited_add(&lacking, from->plan->rank);
    awaited_add_requests(&lacking, &m->off_node.pending);
    awaited_report(w->ctx, &lacking);
}
