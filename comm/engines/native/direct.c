/* In its begin a rank posts a notice: the round, and where its two arrays are. A link is then
 * carried in one of three ways, and whoever carries it writes a receipt that both ends watch.
 *
 *   slot   The sender packs into a slot, and the receiver unpacks in its end. A sender whose array
 *          nobody else can reach does this at once, in its begin.
 *   push   The sender copies from its array into the receiver's.
 *   pull   The receiver copies, or reduces, out of the sender's array.
 *
 * Nobody can push into a sum, so a reduction that is asked to push uses the slots. For a reachable
 * array, one end is meant to do the work. If the other runs out of patience first, it does the work
 * itself, and an atomic claim keeps the two from both doing so. So a rank can always finish once
 * its neighbours have begun, whatever they go on to do, and ranks with little to copy help those
 * with much.
 *
 * A rank ends a round only after all its neighbours have begun it. None can therefore be two rounds
 * ahead, and two slots, used in turn, are always enough. Links between nodes go through `isend`. */
#include "comm/engines/native/direct.h"

#include "comm/engines/native/direct_links.h"
#include "comm/engines/waves.h"
#include "comm/halo/packed.h"

/* How long a rank waits before it takes on the other end's work. A slot adds a copy, so that waits
 * about as long as the copy would take. A kernel takes microseconds just to launch. */
#define PATIENCE_SECONDS 5e-6
#define DEVICE_PATIENCE_SECONDS 50e-6
#define LINGER_SECONDS 5e-6
#define SLOT_PATIENCE_SECONDS 100e-6
#define SLOT_BYTES_PER_SECOND 2e9

/* A claim waits for all earlier stores, so short links are claimed together and then copied. */
enum { BATCH_BYTES = 32 << 10, POLLS_BETWEEN_QUERIES = 1024 };

/* Once a rank moves this much in an exchange, it would push itself out of the caches, and fetching
 * the lines to overwrite is waste. A slot holds a second copy, and so gets there sooner. */
enum { STREAMED_SLOT_BYTES = 2 << 20, STREAMED_BYTES = 8 << 20 };

typedef enum { PATIENT, TAKES_OVER, FALLS_BACK } temper;

typedef struct direct {
    direct_links links;
    packed off_node;
    bool has_off_node, off_node_done;
    uint64_t round;
    location from, to;
    int unfinished;      /* links within the node */
    bool moved;          /* something has happened since the last look */
    int next, next_link; /* the first arrival that is not yet reduced, and its place in links.in */

    segment *batch;
    int batched;
    size_t batch_bytes;
    bool batch_in_slot;
} direct;

static int open_direct(transfer *t) {
    direct *d = t->state;
    context *ctx = t->shape->ctx;
    d->batch = NEW(ctx, segment, t->out->count + t->in->count);
    if (direct_links_open(&d->links, t))
        return ctx->failure.status;
    t->messages = d->links.out_count;
    if (ctx->topology.nodes > 1 && !packed_open(&d->off_node, t, engine_named("isend"), true))
        d->has_off_node = d->off_node.plan.out.count + d->off_node.plan.in.count > 0;
    return ctx->failure.status;
}

static void close_direct(transfer *t) {
    direct *d = t->state;
    packed_close(&d->off_node);
    direct_links_close(&d->links, t);
    alloc_free(d->batch);
}

static int share(halo_shape *shape, size_t bytes, halo_array *array) {
    node_region *region = array->sharing = NEW(shape->ctx, node_region, 1);
    if (!collective_agree(shape->ctx) && !node_region_open(region, shape, &shape->memory, bytes))
        array->values = region->own;
    return shape->ctx->failure.status;
}

static void unshare(halo_shape *shape, halo_array *array) {
    (void)shape;
    if (array->sharing)
        node_region_close(array->sharing);
    alloc_free(array->sharing);
}

static location location_of(const halo_shape *shape, const char *values, const halo_side *side) {
    size_t offset = 0;
    int array = node_region_holding(shape, values, side, &offset);
    return array < 0 || array >= UINT16_MAX
               ? (location){0}
               : (location){(uint16_t)(array + 1), offset & 0xffffffffffff};
}

static char *peer_array(const transfer *t, const direct_link *link, location where) {
    const node_region *region = t->shape->arrays->items[where.array - 1].sharing;
    return region->peers[link->peer].base + where.offset;
}

static inline bool peer_has_begun(direct *d, direct_link *link) {
    if (!link->peer_begun &&
        atomic_load_explicit(&link->notice->begun, memory_order_acquire) >= d->round)
        link->peer_begun = d->moved = true;
    return link->peer_begun;
}

static inline bool has_receipt(const direct *d, const direct_link *link) {
    return atomic_load_explicit(link->receipts[d->round & 1], memory_order_acquire) / 2 == d->round;
}

/* Whether this end got the link. Either way it is now taken. */
static bool claim(direct *d, direct_link *link) {
    uint64_t earlier = atomic_load_explicit(link->claim, memory_order_relaxed);
    link->stage = LINK_TAKEN;
    d->moved = true;
    return earlier < d->round && atomic_compare_exchange_strong(link->claim, &earlier, d->round);
}

static void finish_link(direct *d, direct_link *link) {
    link->stage = LINK_DONE;
    d->unfinished--;
    d->moved = true;
}

/* Makes the batched copies, and writes their receipts. On a GPU one kernel does both. */
static void carry_batch(transfer *t) {
    direct *d = t->state;
    const halo_shape *shape = t->shape;
    if (!d->batched)
        return;
    uint64_t receipt = 2 * d->round + d->batch_in_slot;
    for (segment *s = d->batch; s < d->batch + d->batched; s++) {
        if (shape->memory.gpu) {
            t->copied_bytes += (int64_t)s->bytes;
            s->flag = (uint64_t *)(d->links.board_on_device +
                                   ((char *)s->flag - d->links.board.shared.all));
        } else {
            transfer_copy_on_host(t, s,
                                  t->plan.out.payload_bytes >=
                                      (d->batch_in_slot ? STREAMED_SLOT_BYTES : STREAMED_BYTES));
            __atomic_store_n(s->flag, receipt, __ATOMIC_RELEASE);
        }
    }
    if (shape->memory.gpu)
        gpu_move_and_signal(shape->memory.gpu, d->batch, d->batched, shape->element.bytes, receipt);
    d->batched = 0;
    d->batch_bytes = 0;
}

static void add_to_batch(transfer *t, direct_link *link, segment copy, bool in_slot) {
    direct *d = t->state;
    if (in_slot != d->batch_in_slot)
        carry_batch(t);
    d->batch_in_slot = in_slot;
    copy.flag = (uint64_t *)link->receipts[d->round & 1];
    link->carried = true;
    d->batch[d->batched++] = copy;
    if ((d->batch_bytes += copy.bytes) >= BATCH_BYTES && !t->shape->memory.gpu)
        carry_batch(t);
}

static void fill_slot(transfer *t, direct_link *to) {
    const direct *d = t->state;
    add_to_batch(
        t, to,
        transfer_segment(t, to->link, to->slots[d->round & 1], NULL, t->from, &to->link->near),
        true);
}

/* A launch is dear, so a GPU waits until one kernel can take all of a side's open links. */
static bool worth_a_launch(transfer *t, direct_link *links, int count, temper mood) {
    for (int i = 0; t->shape->memory.gpu && mood == PATIENT && i < count; i++)
        if (links[i].stage == LINK_OPEN && !peer_has_begun(t->state, &links[i]))
            return false;
    return true;
}

/* Once the caller's own kernels fill the GPU, a push can only come after them. A moment's lingering
 * lets it go first, when the ranks begin at about the same time. */
static void linger(transfer *t) {
    direct *d = t->state;
    double until = MPI_Wtime() + LINGER_SECONDS;
    while (!worth_a_launch(t, d->links.out, d->links.out_count, PATIENT) && MPI_Wtime() < until)
        continue;
}

static void take_sends(transfer *t, temper mood) {
    direct *d = t->state;
    bool pushes = !t->reduces && (t->copy != COPY_PULL || mood != PATIENT);
    if ((!pushes && mood != FALLS_BACK) ||
        !worth_a_launch(t, d->links.out, d->links.out_count, mood))
        return;
    for (direct_link *to = d->links.out; to < d->links.out + d->links.out_count; to++) {
        if (to->stage != LINK_OPEN || !peer_has_begun(d, to))
            continue;
        location target = t->reduces ? (location){0} : to->notice->to[d->round & 1];
        if ((!target.array && mood != FALLS_BACK) || !claim(d, to))
            continue;
        if (target.array)
            add_to_batch(t, to,
                         transfer_segment(t, to->link, peer_array(t, to, target), &to->link->far,
                                          t->from, &to->link->near),
                         false);
        else
            fill_slot(t, to);
    }
    carry_batch(t);
}

/* If this end can have the link, notes its arrival as lying in the sender's array. */
static bool take_arrival(transfer *t, direct_link *from) {
    direct *d = t->state;
    if (from->stage != LINK_OPEN || !peer_has_begun(d, from))
        return false;
    location source = from->notice->from[d->round & 1];
    if (!source.array)
        from->stage = LINK_TAKEN;
    if (!source.array || !claim(d, from))
        return false;
    transfer_note_arrival(t, from->index, peer_array(t, from, source), false);
    return true;
}

static void take_receives(transfer *t, temper mood) {
    direct *d = t->state;
    bool pulls = t->copy == COPY_PULL || mood != PATIENT || (d->from.array && !d->to.array);
    if (t->reduces || !pulls || !worth_a_launch(t, d->links.in, d->links.in_count, mood))
        return;
    for (direct_link *from = d->links.in; from < d->links.in + d->links.in_count; from++)
        if (take_arrival(t, from))
            add_to_batch(t, from, t->arrivals[from->index], false);
    carry_batch(t);
}

/* This rank need not read a receipt that it has written itself. */
static bool is_carried(const transfer *t, const direct_link *link) {
    return (link->carried && !t->shape->memory.gpu) || has_receipt(t->state, link);
}

/* A two-way link shows that the receiver has begun by what comes back on it. */
static void collect_sends(transfer *t) {
    direct *d = t->state;
    for (direct_link *to = d->links.out; to < d->links.out + d->links.out_count; to++)
        if (to->stage != LINK_DONE && is_carried(t, to) && (to->two_way || peer_has_begun(d, to)))
            finish_link(d, to);
}

/* The host unpacks each slot as it comes. A GPU does them all at the end, in one launch. */
static void collect_updates(transfer *t) {
    direct *d = t->state;
    for (direct_link *from = d->links.in; from < d->links.in + d->links.in_count; from++) {
        if (from->stage == LINK_DONE || !is_carried(t, from))
            continue;
        bool in_slot = !from->carried && *from->receipts[d->round & 1] % 2;
        transfer_note_arrival(t, from->index, from->slots[d->round & 1], true);
        if (in_slot && !t->shape->memory.gpu)
            transfer_copy_on_host(t, &t->arrivals[from->index],
                                  t->plan.in.payload_bytes >= STREAMED_BYTES);
        if (!in_slot || !t->shape->memory.gpu)
            t->arrivals[from->index].bytes = 0;
        finish_link(d, from);
    }
}

static bool term_is_ready(transfer *t, direct_link *from) {
    direct *d = t->state;
    if (from->carried)
        return true;
    if (!has_receipt(d, from))
        return from->carried = take_arrival(t, from);
    transfer_note_arrival(t, from->index, from->slots[d->round & 1], true);
    return true;
}

/* Reduces as many links as have arrived, strictly in their order. */
static void collect_terms(transfer *t, temper mood) {
    direct *d = t->state;
    const memory *m = &t->shape->memory;
    direct_link *first = d->links.in + d->next_link, *ready = first,
                *last = d->links.in + d->links.in_count;
    int end = d->next;
    for (; end < t->in->count; end++) {
        bool on_node = ready < last && ready->index == end;
        if (on_node && !term_is_ready(t, ready))
            break;
        ready += on_node;
    }
    if (end == d->next || (m->gpu && end < t->in->count && mood == PATIENT))
        return;
    if (m->gpu) {
        transfer_deliver(t, d->next, end);
        memory_finish(m);
    }
    for (direct_link *from = first; d->next < end; d->next++) {
        if (!m->gpu)
            transfer_deliver(t, d->next, d->next + 1);
        if (from == ready || from->index != d->next)
            continue;
        if (from->carried)
            atomic_store_explicit(from->receipts[d->round & 1], 2 * d->round, memory_order_release);
        finish_link(d, from++);
    }
    d->next_link = (int)(ready - d->links.in);
}

static void reset_links(direct_link *links, int count, bool asks_for_notices) {
    for (direct_link *link = links; link < links + count; link++) {
        link->stage = LINK_OPEN;
        link->peer_begun = link->carried = false;
        /* Asking for all the notices at once overlaps their cache misses. */
        if (asks_for_notices)
            __builtin_prefetch(link->notice);
    }
}

static void begin(transfer *t) {
    direct *d = t->state;
    direct_links *links = &d->links;
    d->round++;
    links->notice->from[d->round & 1] = d->from =
        t->reduces && t->copy == COPY_PUSH ? (location){0} : location_of(t->shape, t->from, t->out);
    links->notice->to[d->round & 1] = d->to = location_of(t->shape, t->to, t->in);
    atomic_store_explicit(&links->notice->begun, d->round, memory_order_release);
    reset_links(links->out, links->out_count, d->from.array);
    reset_links(links->in, links->in_count, false);
    d->unfinished = links->out_count + links->in_count;
    d->next = d->next_link = 0;
    if (!(d->off_node_done = !d->has_off_node))
        packed_begin(&d->off_node);
    for (direct_link *to = links->out; !d->from.array && to < links->out + links->out_count; to++) {
        to->stage = LINK_TAKEN;
        fill_slot(t, to);
    }
    carry_batch(t);
    if (t->shape->memory.gpu && d->from.array && t->copy != COPY_PULL)
        linger(t);
    take_sends(t, PATIENT);
}

static void advance(transfer *t, temper mood) {
    direct *d = t->state;
    take_sends(t, mood);
    take_receives(t, mood);
    if (!d->off_node_done && packed_progress(&d->off_node))
        d->off_node_done = packed_wait(&d->off_node);
}

/* A kernel that has failed would never write its receipts. */
static void watch_stream(const transfer *t) {
    if (t->shape->memory.gpu)
        gpu_poll(t->shape->memory.gpu, GPU_MAIN);
}

static bool is_complete(const transfer *t) {
    const direct *d = t->state;
    return !d->unfinished && d->off_node_done && (!t->reduces || d->next == t->in->count);
}

static bool collect(transfer *t, temper mood) {
    if (t->reduces)
        collect_terms(t, mood);
    else
        collect_updates(t);
    collect_sends(t);
    return is_complete(t);
}

static bool progress(transfer *t) {
    advance(t, PATIENT);
    watch_stream(t);
    return t->is_stage && collect(t, PATIENT);
}

static temper temper_after(const transfer *t, double idle_seconds) {
    if (idle_seconds >
        SLOT_PATIENCE_SECONDS + (double)t->plan.out.payload_bytes / SLOT_BYTES_PER_SECOND)
        return FALLS_BACK;
    return idle_seconds > (t->shape->memory.gpu ? DEVICE_PATIENCE_SECONDS : PATIENCE_SECONDS)
               ? TAKES_OVER
               : PATIENT;
}

static void report_stall(const transfer *t) {
    const direct *d = t->state;
    awaited lacking = {0};
    for (int i = 0; i < d->links.in_count + d->links.out_count; i++) {
        const direct_link *link =
            i < d->links.in_count ? &d->links.in[i] : &d->links.out[i - d->links.in_count];
        if (link->stage != LINK_DONE && link->notice->begun < d->round)
            awaited_add(&lacking, link->link->rank);
    }
    if (!d->off_node_done)
        awaited_add_requests(&lacking, &((const waves *)d->off_node.channel.state)->pending);
    awaited_report(t->shape->ctx, &lacking);
}

static void end(transfer *t) {
    direct *d = t->state;
    context *ctx = t->shape->ctx;
    for (const direct_link *from = d->links.in; from < d->links.in + d->links.in_count; from++)
        __builtin_prefetch((const void *)from->receipts[d->round & 1]);
    for (idler idle = {0}; !ctx->broken;) {
        temper mood = idle.seconds > 0 ? temper_after(t, idle.seconds) : PATIENT;
        d->moved = false;
        advance(t, mood);
        if (collect(t, mood))
            break;
        if (idle.polls % POLLS_BETWEEN_QUERIES == POLLS_BETWEEN_QUERIES - 1 ||
            ctx->wait == WAIT_SLEEP)
            watch_stream(t);
        if (d->moved)
            idle = (idler){0};
        else if (node_memory_idle(ctx, &idle))
            report_stall(t);
    }
    if (ctx->broken)
        return;
    int64_t before = t->copied_bytes;
    if (t->reduces)
        transfer_deliver_far(t);
    else
        transfer_deliver(t, 0, t->in->count);
    if (t->copied_bytes > before)
        memory_finish(&t->shape->memory);
}

const halo_method direct_method = {sizeof(direct), open_direct, close_direct, begin,
                                   progress,       end,         share,        unshare};
