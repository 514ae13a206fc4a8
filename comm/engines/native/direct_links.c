/* A rank's board begins with its notice. Then comes an area for each link into it: the claim, and
 * two receipts, each followed by its slot. On a GPU the slots are in a region of their own. */
#include "comm/engines/native/direct_links.h"

#include "comm/channel.h"

/* Processors fetch cache lines in pairs, so what two ranks write is kept a pair apart. */
enum { LINE_PAIR_BYTES = 2 * CACHE_LINE_BYTES, DEVICE_ALIGNMENT = 256 };

typedef struct area {
    size_t on_board, on_device;
} area;

/* A short payload shares its receipt's line, and so arrives with it. */
static size_t receipt_bytes(size_t bytes) {
    size_t aligned = _Alignof(max_align_t);
    return bytes <= CACHE_LINE_BYTES - aligned ? aligned : CACHE_LINE_BYTES;
}

/* From one receipt, or one slot on the device, to the other. */
static area strides(const transfer *t, size_t bytes) {
    if (t->shape->memory.gpu)
        return (area){LINE_PAIR_BYTES, round_up(bytes, DEVICE_ALIGNMENT)};
    return (area){round_up(receipt_bytes(bytes) + bytes, LINE_PAIR_BYTES)};
}

/* Gives each incoming link of the plan its area, and returns the end of the last. */
static area lay_out(const transfer *t, area *areas) {
    area next = {LINE_PAIR_BYTES};
    for (int i = 0; areas && i < t->plan.in.count; i++) {
        const link_plan *link = &t->plan.in.links[i];
        area stride = strides(t, link->bytes);
        areas[i] = next;
        next.on_board += link->same_node ? LINE_PAIR_BYTES + 2 * stride.on_board : 0;
        next.on_device += link->same_node ? 2 * stride.on_device : 0;
    }
    return next;
}

static void locate(const direct_links *d, const transfer *t, area place, bool incoming,
                   direct_link *link) {
    size_t bytes = transfer_link_bytes(t, link->link);
    area stride = strides(t, bytes);
    char *board = (incoming ? d->board.own : d->board.peers[link->peer].base) + place.on_board;
    link->notice = (const rank_notice *)d->board.peers[link->peer].base;
    link->claim = (void *)board;
    for (size_t parity = 0; parity < 2; parity++) {
        char *receipt = board + LINE_PAIR_BYTES + parity * stride.on_board;
        link->receipts[parity] = (void *)receipt;
        link->slots[parity] =
            !t->shape->memory.gpu
                ? receipt + receipt_bytes(bytes)
                : (incoming ? d->device_slots.own : d->device_slots.peers[link->peer].base) +
                      place.on_device + parity * stride.on_device;
    }
}

/* Returns how many of the side's links are within the node. */
static int list_links(const direct_links *d, const transfer *t, const area *areas, bool incoming,
                      direct_link *links) {
    const halo_side *side = incoming ? t->in : t->out;
    const plan_side *planned = incoming ? &t->plan.in : &t->plan.out;
    int count = 0, first = 0;
    /* Starting after this rank keeps the ranks from all turning to the same one first. A reduction
     * takes its terms in the order of the ranks. */
    while (!(incoming && t->reduces) && first < side->count &&
           side->links[first].rank < t->shape->ctx->rank)
        first++;
    for (int i = 0; i < side->count; i++) {
        int index = (first + i) % side->count, rank = side->links[index].rank,
            found = plan_find(planned, rank);
        if (found < 0 || !planned->links[found].same_node)
            continue;
        links[count] = (direct_link){&side->links[index], index, node_region_find(&d->board, rank),
                                     planned->links[found].two_way};
        locate(d, t, areas[found], incoming, &links[count++]);
    }
    return count;
}

static int open_regions(direct_links *d, transfer *t, area end) {
    context *ctx = t->shape->ctx;
    const memory *m = &t->shape->memory;
    if (node_region_open(&d->board, t->shape, &(memory){ctx, NULL, SPACE_HOST}, end.on_board) ||
        !m->gpu)
        return ctx->failure.status;
    if (!(d->board_on_device = gpu_pin(m->gpu, d->board.shared.all, d->board.shared.all_bytes)))
        memory_note_gpu_failure(m, STATUS_UNAVAILABLE, "pin the node's flags");
    return node_region_open(&d->device_slots, t->shape, m, end.on_device);
}

int direct_links_open(direct_links *d, transfer *t) {
    context *ctx = t->shape->ctx;
    area *told = NEW(ctx, area, t->plan.in.count), *heard = NEW(ctx, area, t->plan.out.count);
    *d = (direct_links){.out = NEW(ctx, direct_link, t->out->count),
                        .in = NEW(ctx, direct_link, t->in->count)};
    if (!open_regions(d, t, lay_out(t, told)) &&
        !channel_tell_sources(ctx, &t->plan, told, heard, sizeof *told)) {
        d->notice = (rank_notice *)d->board.own;
        d->out_count = list_links(d, t, heard, false, d->out);
        d->in_count = list_links(d, t, told, true, d->in);
    }
    alloc_free(told);
    alloc_free(heard);
    return ctx->failure.status;
}

void direct_links_close(direct_links *d, const transfer *t) {
    node_region_close(&d->device_slots);
    if (d->board_on_device)
        gpu_unpin(t->shape->memory.gpu, d->board.shared.all);
    node_region_close(&d->board);
    alloc_free(d->out);
    alloc_free(d->in);
}
