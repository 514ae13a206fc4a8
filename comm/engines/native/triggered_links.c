/* A rank's region holds, in this order: its state, mail from every rank, its tables of links and
 * of tiles, each destination's arrays, a slot for each source, and those slots again for odd
 * rounds. */
#include "comm/engines/native/triggered_links.h"

#include <stdlib.h>

#include "comm/channel.h"

/* No two writers share a cache line, and every slot can be copied with the widest accesses. */
enum { ALIGNMENT = 256 };

typedef struct layout {
    size_t links, tiles, arrays, slots, slot_stride;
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

static uint32_t count_tiles(const plan_side *side) {
    uint32_t tiles = 0;
    for (int i = 0; i < side->count; i++)
        tiles += trigger_tiles(side->links[i].bytes);
    return tiles;
}

static layout layout_of(const context *ctx, const plan *p) {
    layout at = {(1 + (size_t)ctx->ranks) * ALIGNMENT};
    at.tiles = at.links + (size_t)(p->out.count + p->in.count) * sizeof(trigger_link);
    at.arrays =
        at.tiles + ((size_t)count_tiles(&p->out) + count_tiles(&p->in)) * sizeof(trigger_tile);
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

static void describe_side(const triggered_links *d, const plan_side *side,
                          const slot_address *slots, trigger_link *links) {
    int rank = d->region.memory.ctx->rank;
    for (int i = 0; i < side->count; i++) {
        const link_plan *link = &side->links[i];
        char *own = d->region.own, *other = node_region_base(&d->region, link->rank);
        links[i] = (trigger_link){link->bytes,
                                  .slot = (links == d->in ? own : other) + slots[i].offset,
                                  .slot_stride = slots[i].stride,
                                  .inbox = mail_from(own, link->rank),
                                  .outbox = mail_from(other, rank),
                                  .peer_state = (trigger_state *)other,
                                  .two_way = link->two_way};
    }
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
        r->out = (trigger_side){(trigger_link *)(d->region.own + at.links),
                                (trigger_tile *)(d->region.own + at.tiles), p->out.count,
                                count_tiles(&p->out)};
        r->in = (trigger_side){r->out.links + r->out.count, r->out.tiles + r->out.tile_count,
                               p->in.count, count_tiles(&p->in)};
        describe_side(d, &p->out, heard, d->out);
        describe_side(d, &p->in, told, d->in);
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
    *d = (triggered_links){
        p,
        {*m},
        .out = NEW(ctx, trigger_link, p->out.count),
        .in = NEW(ctx, trigger_link, p->in.count),
        .round = {.item_bytes = 1, .slot_stride = at.slot_stride, .sharers = GREATER(sharers, 1)}};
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

static int compare_tiles(const void *left, const void *right, void *links) {
    const trigger_tile *a = left, *b = right;
    const trigger_link *link = links;
    uint64_t a_share = (uint64_t)a->number * trigger_tiles(link[b->link].bytes),
             b_share = (uint64_t)b->number * trigger_tiles(link[a->link].bytes);
    return a_share != b_share ? (a_share < b_share ? -1 : 1) : (int)a->link - (int)b->link;
}

static void upload_side(const triggered_links *d, const trigger_side *side, trigger_link *links) {
    trigger_tile *tiles = NEW(d->region.memory.ctx, trigger_tile, side->tile_count), *next = tiles;
    if (!tiles)
        return;
    for (int i = 0; i < side->count; i++)
        for (uint32_t number = 0; number < trigger_tiles(links[i].bytes); number++)
            *next++ = (trigger_tile){(uint32_t)i, number};
    qsort_r(tiles, side->tile_count, sizeof *tiles, compare_tiles, links);
    upload(d, side->tiles, tiles, side->tile_count * sizeof *tiles);
    upload(d, side->links, links, (size_t)side->count * sizeof *links);
    alloc_free(tiles);
}

int triggered_links_upload(const triggered_links *d) {
    const trigger_round *r = &d->round;
    upload(d, r->state, &(trigger_state){.round = 1}, sizeof *r->state);
    upload_side(d, &r->out, d->out);
    upload_side(d, &r->in, d->in);
    return collective_agree(d->region.memory.ctx);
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
