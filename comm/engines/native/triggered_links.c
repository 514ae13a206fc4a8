/* A rank's region holds, in this order: its state, mail from every rank, its table of links, each
 * destination's arrays, a slot for each source, and those slots again for odd rounds. */
#include "comm/engines/native/triggered_links.h"

#include "comm/channel.h"

/* No two writers share a cache line, and every slot can be copied with the widest accesses. */
enum { ALIGNMENT = 256 };

typedef struct layout {
    size_t links, arrays, slots, slot_stride;
} layout;

/* What a receiver tells a source. */
typedef struct slot_address {
    size_t offset, stride;
} slot_address;

static size_t room_for_slot(const link_plan *link) {
    return round_up(trigger_slot_bytes(link->bytes), ALIGNMENT);
}

static trigger_mail *mail_from(char *region, int rank) {
    return (trigger_mail *)(region + (1 + (size_t)rank) * ALIGNMENT);
}

static layout layout_of(const context *ctx, const plan *p) {
    layout at = {(1 + (size_t)ctx->ranks) * ALIGNMENT};
    at.arrays = at.links + (size_t)(p->out.count + p->in.count) * sizeof(trigger_link);
    at.slots =
        round_up(at.arrays + (size_t)p->out.count * TRIGGER_ARRAYS * sizeof(char *), ALIGNMENT);
    for (int i = 0; i < p->in.count; i++)
        at.slot_stride += room_for_slot(&p->in.links[i]);
    return at;
}

size_t triggered_links_bytes(const context *ctx, const plan *p) {
    layout at = layout_of(ctx, p);
    return at.slots + 2 * at.slot_stride;
}

/* Returns the side's tiles. */
static uint32_t describe_side(const triggered_links *d, const plan_side *side,
                              const slot_address *slots, trigger_link *links) {
    int rank = d->region.memory.ctx->rank;
    uint32_t tiles = 0;
    for (int i = 0; i < side->count; i++) {
        const link_plan *link = &side->links[i];
        char *own = d->region.own, *other = node_region_base(&d->region, link->rank);
        if (!trigger_is_short(link->bytes))
            tiles += (uint32_t)((link->bytes - 1) / TRIGGER_TILE_BYTES + 1);
        links[i] = (trigger_link){link->bytes,
                                  .slot = (links == d->in ? own : other) + slots[i].offset,
                                  .slot_stride = slots[i].stride,
                                  .inbox = mail_from(own, link->rank),
                                  .outbox = mail_from(other, rank),
                                  .peer_state = (trigger_state *)other,
                                  .tile_end = tiles,
                                  .two_way = link->two_way};
    }
    return tiles;
}

static void describe_links(triggered_links *d, layout at) {
    context *ctx = d->region.memory.ctx;
    const plan *p = d->plan;
    trigger_round *r = &d->round;
    slot_address *told = NEW(ctx, slot_address, p->in.count),
                 *heard = NEW(ctx, slot_address, p->out.count);
    size_t offset = at.slots;
    for (int i = 0; told && i < p->in.count; offset += room_for_slot(&p->in.links[i++]))
        told[i] = (slot_address){offset, at.slot_stride};
    if (!channel_tell_sources(ctx, p, told, heard, sizeof *told)) {
        r->state = (trigger_state *)d->region.own;
        r->out = (trigger_link *)(d->region.own + at.links);
        r->in = r->out + p->out.count;
        r->out_tiles = describe_side(d, &p->out, heard, d->out);
        r->in_tiles = describe_side(d, &p->in, told, d->in);
        for (int i = 0; i < p->out.count; i++)
            d->out[i].peer_arrays =
                (char **)(d->region.own + at.arrays) + (size_t)i * TRIGGER_ARRAYS;
    }
    alloc_free(told);
    alloc_free(heard);
}

/* The node's word has a cache line to itself, at the start of rank 0's part. */
static int open_board(triggered_links *d, const memory *m) {
    context *ctx = m->ctx;
    size_t marks = (size_t)d->plan->in.count + (size_t)d->plan->out.count;
    if (!ctx->topology.nodes_share_memory)
        context_fail(ctx, STATUS_UNAVAILABLE, NODES_CANNOT_SHARE);
    if (node_memory_open(ctx, ALIGNMENT + sizeof *d->report + marks, &d->board))
        return ctx->failure.status;
    size_t offset = (size_t)(d->board.own - d->board.all);
    collective_broadcast(ctx, &offset, sizeof offset, 0);
    d->node_word = (void *)(d->board.all + offset);
    d->report = (trigger_report *)(d->board.own + ALIGNMENT);
    char *pinned = gpu_pin(m->gpu, d->board.own, d->board.own_bytes);
    if (!pinned) {
        memory_note_gpu_failure(m, STATUS_UNAVAILABLE, "pin the node's flags");
    } else {
        d->round.report = (trigger_report *)(pinned + ALIGNMENT);
        d->round.lacking = (char *)(d->round.report + 1);
    }
    return collective_agree(ctx);
}

int triggered_links_open(triggered_links *d, const memory *m, const plan *p, int sharers) {
    context *ctx = m->ctx;
    layout at = layout_of(ctx, p);
    *d = (triggered_links){p,
                           {*m},
                           .out = NEW(ctx, trigger_link, p->out.count),
                           .in = NEW(ctx, trigger_link, p->in.count),
                           .round = {.out_count = p->out.count,
                                     .in_count = p->in.count,
                                     .item_bytes = 1,
                                     .slot_stride = at.slot_stride,
                                     .sharers = GREATER(sharers, 1)}};
    gpu_load_kernels(m->gpu);
    if (!open_board(d, m) &&
        !node_region_open_for_plan(&d->region, p, m, triggered_links_bytes(ctx, p)))
        describe_links(d, at);
    return ctx->failure.status;
}

void triggered_links_close(triggered_links *d) {
    memory m = d->region.memory;
    node_region_close(&d->region);
    if (d->round.report)
        gpu_unpin(m.gpu, d->board.own);
    node_memory_close(m.ctx, &d->board);
    alloc_free(d->out);
    alloc_free(d->in);
}

static void upload(const triggered_links *d, const void *to, const void *from, size_t bytes) {
    gpu_copy(d->region.memory.gpu, GPU_MAIN, (void *)to, from, bytes);
    memory_finish(&d->region.memory);
}

void triggered_links_upload(const triggered_links *d) {
    const trigger_round *r = &d->round;
    upload(d, r->state, &(trigger_state){.round = 1}, sizeof *r->state);
    upload(d, r->out, d->out, (size_t)r->out_count * sizeof *d->out);
    upload(d, r->in, d->in, (size_t)r->in_count * sizeof *d->in);
}

void triggered_links_add_array(const triggered_links *d, int array, const node_region *region) {
    for (int i = 0; array < TRIGGER_ARRAYS && i < d->plan->out.count; i++) {
        char *base = node_region_base(region, d->plan->out.links[i].rank);
        upload(d, d->out[i].peer_arrays + array, &base, sizeof base);
    }
}

void triggered_links_leave(const triggered_links *d) {
    upload(d, &d->round.state->has_left, &(uint64_t){1}, sizeof(uint64_t));
}

void triggered_links_inspect(const triggered_links *d) {
    context *ctx = d->region.memory.ctx;
    if (!__atomic_load_n(&d->report->failed, __ATOMIC_ACQUIRE) || ctx->broken)
        return;
    const plan *p = d->plan;
    const char *marks = (const char *)(d->report + 1);
    awaited lacking = {0};
    char text[MESSAGE_BYTES / 2] = "";
    for (int i = 0; i < p->in.count + p->out.count; i++)
        if (marks[i])
            awaited_add(&lacking,
                        i < p->in.count ? p->in.links[i].rank : p->out.links[i - p->in.count].rank);
    awaited_describe(ctx, &lacking, text, sizeof text);
    if (d->report->abandoned)
        context_break(ctx, STATUS_CALL_FAILED, "an exchange lacks %s, whose halo has been freed",
                      text);
    else
        context_break(ctx, STATUS_STALLED, "waits on its GPU for %s", text);
}
