/* `nvshmem`: a put with a signal for each neighbour, and a wait for each signal, all on the stream.
 * Buffers are in the symmetric heap.
 *
 * Signals carry the round's number, and rounds use two slots in turn. A rank ends a round only when
 * its neighbours have begun it, which a link that runs one way has to signal.
 *
 * A CUDA graph would repeat those numbers and slots. A captured round therefore has a slot of its
 * own, and a handshake that leaves every signal as it found it. */
#include "base/text.h"
#include "comm/channel.h"
#include "comm/engines/native/nvshmem_library.h"
#include "comm/engines/native/stream_wait.h"
#include "gpu/triggered.h"

enum { CAPTURED = 2, SLOTS, ALIGNMENT = 256 };

/* What one rank signals to another. The heap's block begins with these, for every rank. */
typedef struct signals {
    uint64_t full[SLOTS], begun[SLOTS];
} signals;

typedef struct nvshmem {
    nvshmem_library library;
    signals *signals;
    char *slots;
    size_t slot_stride, *targets; /* each destination's offset for this rank */
    uint64_t round;               /* captured ones do not count */
    size_t slot;
} nvshmem;

static void needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)m;
    nvshmem_library_needs(ctx, d, need);
    need->bytes = (SLOTS - 1) * (double)p->in.buffer_bytes;
}

static size_t largest(context *ctx, size_t bytes) {
    return round_up((size_t)collective_max(ctx, (int64_t)bytes), ALIGNMENT);
}

static void allocate_heap(channel *w) {
    nvshmem *s = w->state;
    context *ctx = w->ctx;
    s->slot_stride = largest(ctx, w->plan->in.buffer_bytes);
    size_t signal_bytes = round_up((size_t)ctx->ranks * sizeof *s->signals, ALIGNMENT),
           bytes = signal_bytes + SLOTS * s->slot_stride + largest(ctx, w->plan->out.buffer_bytes);
    if (!(s->signals = s->library.allocate(bytes))) {
        context_fail(ctx, STATUS_UNAVAILABLE, "NVSHMEM's heap has no room for %s on %s",
                     text_bytes((double)bytes).text, ctx->topology.host);
        return;
    }
    gpu_zero(w->memory.gpu, s->signals, signal_bytes);
    memory_finish(&w->memory);
    s->slots = (char *)s->signals + signal_bytes;
    memory_free(&w->memory, w->send);
    w->send = s->slots + SLOTS * s->slot_stride;
    for (int i = 0; i < w->plan->out.count; i++)
        w->send_at[i] = w->send + w->plan->out.links[i].offset;
}

static int open_nvshmem(channel *w) {
    nvshmem *s = w->state;
    const plan *p = w->plan;
    size_t *offsets = NEW(w->ctx, size_t, p->in.count);
    s->targets = NEW(w->ctx, size_t, p->out.count);
    gpu_load_kernels(w->memory.gpu);
    if (!nvshmem_library_open(w->ctx, &s->library))
        allocate_heap(w);
    for (int i = 0; offsets && i < p->in.count; i++)
        offsets[i] = p->in.links[i].offset;
    channel_tell_sources(w->ctx, p, offsets, s->targets, sizeof *offsets);
    alloc_free(offsets);
    return w->ctx->failure.status;
}

static void close_nvshmem(channel *w) {
    nvshmem *s = w->state;
    if (s->signals) {
        s->library.release(s->signals);
        w->send = NULL;
    }
    nvshmem_library_close(&s->library);
    alloc_free(s->targets);
}

static uint64_t signal_value(const nvshmem *s) {
    return s->slot == CAPTURED ? 1 : s->round;
}

/* With a driver before 12.5, NVSHMEM 3.4 sets a signal by copying from its own stack, which a graph
 * would read again long after. */
static int signal_op(const nvshmem *s) {
    return s->slot == CAPTURED ? NVSHMEM_SIGNAL_ADD : NVSHMEM_SIGNAL_SET;
}

static void send_signal(const channel *w, uint64_t *signal, uint64_t value, int rank) {
    const nvshmem *s = w->state;
    s->library.signal(signal, value, signal_op(s), s->library.pe_of[rank],
                      gpu_stream_handle(w->memory.gpu, GPU_MAIN));
}

static void await_signal(const channel *w, uint64_t *signal) {
    const nvshmem *s = w->state;
    s->library.wait_until(signal, NVSHMEM_CMP_GE, signal_value(s),
                          gpu_stream_handle(w->memory.gpu, GPU_MAIN));
    if (s->slot == CAPTURED)
        send_signal(w, signal, (uint64_t)-1, w->ctx->rank);
}

static void put(const channel *w, int link) {
    const nvshmem *s = w->state;
    const link_plan *to = &w->plan->out.links[link];
    uint64_t *full = &s->signals[w->ctx->rank].full[s->slot];
    if (to->bytes)
        s->library.put_with_signal(s->slots + s->slot * s->slot_stride + s->targets[link],
                                   w->send_at[link], to->bytes, full, signal_value(s), signal_op(s),
                                   s->library.pe_of[to->rank],
                                   gpu_stream_handle(w->memory.gpu, GPU_MAIN));
    else
        send_signal(w, full, signal_value(s), to->rank);
}

static void find_slots(channel *w, size_t slot) {
    const nvshmem *s = w->state;
    for (int i = 0; i < w->plan->in.count; i++)
        w->receive_at[i] = s->slots + slot * s->slot_stride + w->plan->in.links[i].offset;
}

static void find_captured_slots(channel *w) {
    find_slots(w, CAPTURED);
}

static void start(channel *w) {
    nvshmem *s = w->state;
    const plan *p = w->plan;
    s->slot = w->queued && gpu_is_capturing(w->memory.gpu, GPU_MAIN) ? CAPTURED : ++s->round & 1;
    for (const link_plan *from = p->in.links; from < p->in.links + p->in.count; from++)
        if (s->slot == CAPTURED || !from->two_way)
            send_signal(w, &s->signals[w->ctx->rank].begun[s->slot], signal_value(s), from->rank);
    for (int i = 0; i < p->out.count; i++) {
        if (s->slot == CAPTURED)
            await_signal(w, &s->signals[p->out.links[i].rank].begun[CAPTURED]);
        put(w, i);
    }
}

static void finish(channel *w) {
    const nvshmem *s = w->state;
    const plan *p = w->plan;
    for (const link_plan *from = p->in.links; from < p->in.links + p->in.count; from++)
        await_signal(w, &s->signals[from->rank].full[s->slot]);
    for (const link_plan *to = p->out.links; to < p->out.links + p->out.count; to++)
        if (s->slot != CAPTURED && !to->two_way)
            await_signal(w, &s->signals[to->rank].begun[s->slot]);
    find_slots(w, s->slot);
    stream_wait(w);
}

const engine nvshmem_engine = {"nvshmem",
                               .state_bytes = sizeof(nvshmem),
                               .merges = true,
                               .owns_receive = true,
                               .device_only = true,
                               .moves_alone = true,
                               .on_stream = &nvshmem_engine,
                               .loads_peer = true,
                               .needs = needs,
                               .open = open_nvshmem,
                               .close = close_nvshmem,
                               .rebind = find_captured_slots,
                               .start = start,
                               .wait = finish};
