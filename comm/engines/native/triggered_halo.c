/* A halo's exchanges. The begin queues the send, and the end the receive, on the caller's own
 * stream: a send does not wait, so whatever the caller queues between them overlaps the neighbours'
 * sends. */
#include "comm/engines/native/triggered.h"
#include "comm/engines/native/triggered_links.h"

/* The node's word is twice the exchanges that the host's transfer has been given, plus this once it
 * will get no more. */
enum { TAKEN_OVER = 1 };

typedef struct triggered_halo {
    triggered_links links;
    int *in_index; /* of each of the plan's incoming links, in the transfer's side */
    bool has_taken_over;
} triggered_halo;

static trigger_entries entries_of(const transfer *t, const entry_list *list) {
    return (trigger_entries){list->first * t->shape->element.bytes, list->resident};
}

/* The plan lacks a rank's link to itself. */
static void describe_entries(const transfer *t, const halo_side *side, trigger_link *links,
                             int *indices) {
    for (int i = 0; i < side->count; i++) {
        if (side->links[i].rank == t->shape->ctx->rank)
            continue;
        links->near = entries_of(t, &side->links[i].near);
        links++->far = entries_of(t, &side->links[i].far);
        if (indices)
            *indices++ = i;
    }
}

static int open_halo(transfer *t) {
    triggered_halo *h = t->state;
    const halo_shape *shape = t->shape;
    h->in_index = NEW(shape->ctx, int, t->plan.in.count);
    if (triggered_links_open(&h->links, &shape->memory, &t->plan, shape->devices.sharers))
        return shape->ctx->failure.status;
    describe_entries(t, t->out, h->links.out, NULL);
    describe_entries(t, t->in, h->links.in, h->in_index);
    h->links.round.item_bytes = shape->element.bytes;
    h->links.round.deadline_ns = (uint64_t)(1e9 * shape->settings.device_deadline_seconds);
    t->messages = t->plan.out.count;
    return triggered_links_upload(&h->links);
}

static void close_halo(transfer *t) {
    triggered_halo *h = t->state;
    triggered_links_close(&h->links);
    alloc_free(h->in_index);
}

/* Nobody can write into a sum, so a reduction's terms stay in the slots. */
static void begin(transfer *t) {
    triggered_halo *h = t->state;
    trigger_round *r = &h->links.round;
    gpu *g = t->shape->memory.gpu;
    size_t offset = 0;
    int array = t->reduces ? -1 : node_region_holding(t->shape, t->to, t->in, &offset);
    r->from = t->from;
    r->to = t->reduces ? NULL : t->to;
    r->place = array < 0 ? 0 : trigger_place(array, offset);
    /* A rank that uses the library's arrays expects the same of its neighbours. */
    r->pushes =
        r->place || (!t->reduces && node_region_holding(t->shape, t->from, t->out, &offset) >= 0);
    t->copied_bytes += (int64_t)t->plan.out.payload_bytes;
    gpu_merge_main(g, true);
    if (r->out.count + r->in.count)
        gpu_trigger(g, r, TRIGGER_SEND);
    gpu_merge_main(g, false);
}

static bool progress(transfer *t) {
    const triggered_halo *h = t->state;
    triggered_links_inspect(&h->links);
    return false;
}

/* For a rank that has given no stream, though another has. The device keeps the deadline. */
static void wait_on_host(transfer *t) {
    for (idler idle = {0}; !t->shape->ctx->broken && !gpu_poll(t->shape->memory.gpu, GPU_WORK);)
        node_memory_idle(t->shape->ctx, &idle);
    progress(t);
}

static void end(transfer *t) {
    const triggered_halo *h = t->state;
    const trigger_round *r = &h->links.round;
    gpu *g = t->shape->memory.gpu;
    for (int i = 0; t->reduces && i < r->in.count; i++) {
        transfer_note_arrival(t, h->in_index[i], h->links.in[i].slot, true);
        t->arrivals[h->in_index[i]].flag = &r->state->slot_shift;
    }
    if (r->to && !r->place)
        t->copied_bytes += (int64_t)t->plan.in.payload_bytes;
    gpu_merge_main(g, true);
    if (r->out.count + r->in.count)
        gpu_trigger(g, r, TRIGGER_RECEIVE);
    transfer_deliver_all(t);
    gpu_merge_main(g, false);
    if (!t->queued)
        wait_on_host(t);
}

static void take_over(transfer *t) {
    const triggered_halo *h = t->state;
    atomic_fetch_or(h->links.node_word, TAKEN_OVER);
}

static bool carries(transfer *t, uint64_t next) {
    triggered_halo *h = t->state;
    uint64_t word = h->has_taken_over ? TAKEN_OVER : *h->links.node_word;
    while (word / 2 < next && !(word & TAKEN_OVER) &&
           !atomic_compare_exchange_weak(h->links.node_word, &word, 2 * next))
        continue;
    return h->has_taken_over = word / 2 < next && word & TAKEN_OVER;
}

static void adopt_array(transfer *t) {
    const triggered_halo *h = t->state;
    const halo_arrays *arrays = t->shape->arrays;
    triggered_links_add_array(&h->links, arrays->count - 1,
                              arrays->items[arrays->count - 1].sharing);
}

/* Graphs may have been launched on any stream, and the caller's may be gone by now. */
static void leave(transfer *t) {
    const triggered_halo *h = t->state;
    if (h->has_taken_over)
        gpu_finish_device(t->shape->memory.gpu);
    triggered_links_leave(&h->links);
}

static const alternative calls = {take_over, carries, adopt_array, leave};

const halo_method triggered_method = {
    sizeof(triggered_halo), open_halo, close_halo, begin, progress, end, .alternative = &calls};
