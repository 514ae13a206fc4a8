/* The kernels of gpu/triggered.h.
 *
 * Only one block of a rank ever waits for long. Ranks that share a card under MPS therefore leave
 * room for each other's kernels, and without MPS the card's time slices let each have its turn. */
#include "gpu/triggered.h"

#include "gpu/tiles.cuh"

enum { WARPS = BLOCK_THREADS / WARP_THREADS, POLLS_BETWEEN_LOOKS = 256 };

/* On a processor. More would leave the copying too few registers. */
enum { RESIDENT_BLOCKS = 3 };

/* Up to here, the block that has waited unpacks sooner than another kernel could start. */
enum { INLINE_TILES = 4 };

/* A longer gap between two looks is the job being suspended, which is nobody's lateness. */
enum { LONGEST_GAP_NS = 250000000 };

/* One thread's waiting, over all its links. */
struct waiter {
    unsigned polls;
    uint64_t waited_ns, last_look;
    bool failed;
};

static __device__ bool is_overdue(uint64_t deadline_ns, waiter &w) {
    const uint64_t now = device_nanoseconds();
    w.waited_ns += w.last_look ? LESSER(now - w.last_look, (uint64_t)LONGEST_GAP_NS) : 0;
    w.last_look = now;
    return deadline_ns && w.waited_ns >= deadline_ns;
}

/* `mark` is the link's place in the report. */
template <class Test>
static __device__ void await(const trigger_round &r, const trigger_link &link, int mark, waiter &w,
                             Test has_come) {
    while (!has_come()) {
        if (++w.polls % POLLS_BETWEEN_LOOKS)
            continue;
        const bool has_left = trigger_peek(&link.peer_state->has_left);
        if (!has_left && !is_overdue(r.deadline_ns, w))
            continue;
        __threadfence_system();
        if (has_come())
            return;
        r.lacking[mark] = w.failed = true;
        if (has_left)
            r.report->abandoned = 1;
        return;
    }
}

/* Several blocks may ask about one link, and all must get the same answer. */
static __device__ char *choose_target(trigger_link &to, uint64_t round, uint64_t start_ns) {
    char *ghosts = NULL;
    uint64_t decision;
    while ((decision = trigger_peek(&to.decision)) / 2 != round)
        if (trigger_has_begun(&to, round, &ghosts) ||
            device_nanoseconds() - start_ns > trigger_patience_ns(&to))
            atomicCAS((unsigned long long *)&to.decision, decision, 2 * round + (ghosts != NULL));
    while (decision % 2 && !trigger_has_begun(&to, round, &ghosts))
        continue;
    return decision % 2 ? ghosts : NULL;
}

template <typename unit>
static __device__ void move_span(const segment &s, size_t item_bytes, uint32_t first,
                                 uint32_t end) {
    constexpr size_t PART_BYTES = TILE_UNITS * sizeof(unit),
                     PARTS = TRIGGER_TILE_BYTES / PART_BYTES;
#pragma unroll 1
    for (size_t part = first * PARTS; part < end * PARTS && part * PART_BYTES < s.bytes; part++)
        move_tile<unit, true>(s, item_bytes, part);
}

/* Copies tiles `first` to `end` - 1 of a side. One thread calls `segment_of` for each link. */
template <class Segment>
static __device__ void move_tiles(const trigger_round &r, trigger_link *link, uint32_t first,
                                  uint32_t end, Segment segment_of) {
    __shared__ segment s;
    for (uint32_t link_first = 0; first < end; link_first = link++->tile_end) {
        const uint32_t stop = LESSER(end, link->tile_end);
        if (first >= stop)
            continue;
        __syncthreads();
        if (threadIdx.x == 0)
            s = segment_of(*link);
        __syncthreads();
        with_unit(unit_bytes_of(s, r.item_bytes), [&](auto unit) {
            move_span<decltype(unit)>(s, r.item_bytes, first - link_first, stop - link_first);
        });
        first = stop;
    }
}

static __device__ uint32_t first_tile(uint32_t tiles, unsigned block) {
    return (uint32_t)((uint64_t)tiles * block / gridDim.x);
}

static __device__ void send_short_links(const trigger_round &r, uint64_t round) {
    for (int i = BLOCK_THREADS - 1 - (int)threadIdx.x; i < r.in_count; i += BLOCK_THREADS)
        trigger_announce(&r.in[i], round, r.place);
    for (int i = threadIdx.x / WARP_THREADS; i < r.out_count; i += WARPS) {
        const trigger_link to = r.out[i];
        for (unsigned word = threadIdx.x % WARP_THREADS;
             trigger_is_short(to.bytes) && word < trigger_words(to.bytes); word += WARP_THREADS)
            trigger_send_word(&r, &to, round, word);
    }
}

/* Returns whether this block was the last. That one has seen every other block's fence, so its own
 * publishes all the data. */
static __device__ bool send_long_links(const trigger_round &r, uint64_t round) {
    __shared__ uint64_t start_ns;
    if (threadIdx.x == 0 && r.pushes)
        start_ns = device_nanoseconds();
    move_tiles(r, r.out, first_tile(r.out_tiles, blockIdx.x),
               first_tile(r.out_tiles, blockIdx.x + 1), [&](trigger_link &to) {
                   return trigger_sending(&r, &to, round,
                                          r.pushes ? choose_target(to, round, start_ns) : NULL);
               });
    __syncthreads();
    bool is_last = gridDim.x == 1;
    if (threadIdx.x == 0 && !is_last) {
        __threadfence();
        is_last = atomicInc(&r.state->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__syncthreads_or(is_last))
        return false;
    for (int i = threadIdx.x; i < r.out_count; i += BLOCK_THREADS) {
        if (trigger_is_short(r.out[i].bytes))
            continue;
        __threadfence_system();
        trigger_raise(&r.out[i], round, r.pushes && trigger_peek(&r.out[i].decision) % 2);
    }
    return true;
}

static __device__ void unpack_tiles(const trigger_round &r, uint64_t round, uint32_t first,
                                    uint32_t end) {
    move_tiles(r, r.in, first, end,
               [&](const trigger_link &from) { return trigger_unpacking(&r, &from, round); });
}

/* Warps take the links from the other end than they do in sending, so that a few do both at once.
 */
template <bool LONG> static __device__ void receive(const trigger_round &r, uint64_t round) {
    const unsigned lane = threadIdx.x % WARP_THREADS;
    waiter w = {};
    for (int i = WARPS - 1 - threadIdx.x / WARP_THREADS; i < r.in_count; i += WARPS) {
        const trigger_link from = r.in[i];
        if (trigger_is_short(from.bytes))
            for (unsigned word = lane; word < trigger_words(from.bytes); word += WARP_THREADS)
                await(r, from, i, w, [&] { return trigger_take_word(&r, &from, round, word); });
        else if (lane == 0)
            await(r, from, i, w, [&] { return trigger_has_arrived(&from, round); });
    }
    char *unused;
    for (int i = threadIdx.x; i < r.out_count; i += BLOCK_THREADS)
        if (!r.out[i].two_way)
            await(r, r.out[i], r.in_count + i, w,
                  [&] { return trigger_has_begun(&r.out[i], round, &unused); });
    const bool unpacks = LONG && r.to && r.in_tiles && r.in_tiles <= INLINE_TILES;
    if (w.failed || (unpacks && lane == 0))
        __threadfence_system();
    const bool failed = __syncthreads_or(w.failed);
    if (threadIdx.x == 0)
        trigger_conclude(&r, round, failed);
    if (unpacks && !failed)
        unpack_tiles(r, round, 0, r.in_tiles);
}

/* A rank with only short links gets a kernel without the code for tiles, which starts sooner. */
template <bool LONG>
__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    exchange(const __grid_constant__ trigger_round r, int steps) {
    const uint64_t round = r.state->round;
    if (!round)
        return;
    if (steps & TRIGGER_SEND && blockIdx.x == 0)
        send_short_links(r, round);
    if (LONG && steps & TRIGGER_SEND && r.out_tiles && !send_long_links(r, round))
        return;
    if (steps & TRIGGER_RECEIVE)
        receive<LONG>(r, round);
}

__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    unpack(const __grid_constant__ trigger_round r) {
    if (const uint64_t next_round = r.state->round)
        unpack_tiles(r, next_round - 1, first_tile(r.in_tiles, blockIdx.x),
                     first_tile(r.in_tiles, blockIdx.x + 1));
}

/* A rank that waits for its receivers to begin must leave them room on the card to do so. */
void gpu_trigger(gpu *g, const trigger_round *r, int steps) {
    cudaStream_t stream = g->streams[GPU_MAIN];
    const unsigned all = (unsigned)g->trigger_blocks,
                   room = r->pushes ? all / (unsigned)r->sharers : all,
                   blocks = steps & TRIGGER_SEND ? LESSER(r->out_tiles, room) : 1;
    (r->out_tiles || r->in_tiles
         ? exchange<true>
         : exchange<false>)<<<GREATER(blocks, 1), BLOCK_THREADS, 0, stream>>>(*r, steps);
    if (steps & TRIGGER_RECEIVE && r->to && r->in_tiles > INLINE_TILES)
        unpack<<<LESSER(r->in_tiles, all), BLOCK_THREADS, 0, stream>>>(*r);
    require(g, cudaGetLastError(), "the launch of an exchange");
}

void gpu_load_kernels(gpu *g) {
    int blocks = 1;
    load_kernels(g, exchange<false>, exchange<true>, unpack);
    load_move_kernels(g);
    load_combine_kernels(g);
    REQUIRED(g, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, exchange<true>,
                                                              BLOCK_THREADS, 0));
    g->trigger_blocks = blocks * g->processors;
}
