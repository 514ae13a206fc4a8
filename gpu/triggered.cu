/* The kernels of gpu/triggered.h.
 *
 * Only one block of a rank ever waits for long. Ranks that share a card under MPS therefore leave
 * room for each other's kernels, and without MPS the card's time slices let each have its turn. */
#include "gpu/triggered.h"

#include "gpu/tiles.cuh"

enum { WARPS = BLOCK_THREADS / WARP_THREADS, POLLS_BETWEEN_LOOKS = 256 };

/* On a processor. More would leave the copying too few registers. */
enum { RESIDENT_BLOCKS = 4 };

/* Up to here, the block that has waited unpacks sooner than another kernel could start. */
enum { INLINE_TILES = (64 << 10) / TRIGGER_TILE_BYTES };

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
static __device__ char *choose_target(const trigger_round &r, trigger_link &to, uint64_t round) {
    const uint64_t start_ns = device_nanoseconds();
    char *ghosts = NULL;
    uint64_t decision;
    while ((decision = trigger_peek(&to.decision)) / 2 != round)
        if (trigger_has_begun(&to, round, &ghosts) ||
            device_nanoseconds() - start_ns > trigger_patience_ns(&r))
            atomicCAS((unsigned long long *)&to.decision, decision, 2 * round + (ghosts != NULL));
    while (decision % 2 && !trigger_has_begun(&to, round, &ghosts))
        continue;
    return decision % 2 ? ghosts : NULL;
}

/* Copies part `part` of `parts` of a side. One thread calls `segment_of` for each long link. */
template <class Segment>
static __device__ void move_tiles(const trigger_round &r, const trigger_side &side, unsigned part,
                                  unsigned parts, Segment segment_of) {
    extern __shared__ segment segments[];
    const uint32_t end = (uint32_t)((uint64_t)side.tile_count * (part + 1) / parts);
    uint32_t i = (uint32_t)((uint64_t)side.tile_count * part / parts) + threadIdx.x / WARP_THREADS;
    trigger_tile next = side.tiles[LESSER(i, end - 1)];
    for (int link = threadIdx.x; link < side.count; link += BLOCK_THREADS)
        if (!trigger_is_short(side.links[link].bytes))
            segments[link] = segment_of(side.links[link]);
    __syncthreads();
    for (; i < end; i += WARPS) {
        const trigger_tile tile = next;
        next = side.tiles[LESSER(i + WARPS, end - 1)];
        const segment &s = segments[tile.link];
        with_unit(unit_bytes_of(s, r.item_bytes), [&](auto unit) {
            move_warps_tile<decltype(unit), TRIGGER_TILE_BYTES>(s, r.item_bytes, tile.number);
        });
    }
}

/* A kernel may be started while the one before it ends, and must then wait for its results. */
static __device__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* Only after the last wait for another rank: the next kernel might take that rank's room. */
static __device__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Each warp takes its own links, and has `to` as the first. */
static __device__ void send_short_links(const trigger_round &r, uint64_t round, trigger_link to) {
    for (int i = threadIdx.x / WARP_THREADS; i < r.out.count;) {
        for (unsigned word = threadIdx.x % WARP_THREADS;
             trigger_is_short(to.bytes) && word < trigger_words(to.bytes); word += WARP_THREADS)
            trigger_send_word(&r, &to, round, word);
        if ((i += WARPS) < r.out.count)
            to = r.out.links[i];
    }
    for (int i = BLOCK_THREADS - 1 - (int)threadIdx.x; i < r.in.count; i += BLOCK_THREADS)
        trigger_announce(&r.in.links[i], round, r.place);
}

/* Returns whether this block was the last. That one has seen every other block's fence, so its own
 * publishes all the data. */
static __device__ bool send_long_links(const trigger_round &r, uint64_t round) {
    move_tiles(r, r.out, blockIdx.x, gridDim.x, [&](trigger_link &to) {
        return trigger_sending(&r, &to, round, r.pushes ? choose_target(r, to, round) : NULL);
    });
    __syncthreads();
    bool is_last = gridDim.x == 1;
    if (threadIdx.x == 0 && !is_last) {
        __threadfence();
        is_last = atomicInc(&r.state->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__syncthreads_or(is_last))
        return false;
    for (int i = threadIdx.x; i < r.out.count; i += BLOCK_THREADS) {
        if (trigger_is_short(r.out.links[i].bytes))
            continue;
        __threadfence_system();
        trigger_raise(&r.out.links[i], round,
                      r.pushes && trigger_peek(&r.out.links[i].decision) % 2);
    }
    return true;
}

static __device__ void unpack_tiles(const trigger_round &r, uint64_t round, unsigned part,
                                    unsigned parts) {
    move_tiles(r, r.in, part, parts,
               [&](const trigger_link &from) { return trigger_unpacking(&r, &from, round); });
}

/* Warps take the links in the other order than for sending, so that few have to do both. */
template <bool LONG> static __device__ void receive(const trigger_round &r, uint64_t round) {
    const unsigned lane = threadIdx.x % WARP_THREADS;
    waiter w = {};
    bool lies_in_slots = false;
    for (int i = WARPS - 1 - threadIdx.x / WARP_THREADS; i < r.in.count; i += WARPS) {
        const trigger_link from = r.in.links[i];
        if (trigger_is_short(from.bytes))
            for (unsigned word = lane; word < trigger_words(from.bytes); word += WARP_THREADS)
                await(r, from, i, w, [&] { return trigger_take_word(&r, &from, round, word); });
        else if (LONG && lane == 0) {
            await(r, from, i, w, [&] { return trigger_has_arrived(&from, round); });
            lies_in_slots |= !trigger_is_in_ghosts(&from, round);
        }
    }
    char *unused;
    for (int i = threadIdx.x; i < r.out.count; i += BLOCK_THREADS)
        if (!r.out.links[i].two_way)
            await(r, r.out.links[i], r.in.count + i, w,
                  [&] { return trigger_has_begun(&r.out.links[i], round, &unused); });
    const bool unpacks = LONG && r.to && r.in.tile_count <= INLINE_TILES;
    if (w.failed || (unpacks && lies_in_slots))
        __threadfence_system();
    const bool failed = __syncthreads_or(w.failed);
    admit_next_kernel();
    lies_in_slots = LONG && !failed && __syncthreads_or(lies_in_slots);
    if (threadIdx.x == 0) {
        trigger_conclude(&r, round, failed);
        r.state->lies_in_slots = lies_in_slots;
    }
    if (unpacks && lies_in_slots)
        unpack_tiles(r, round, 0, 1);
}

/* A rank with only short links gets a kernel without the code for tiles, which starts sooner. */
template <bool LONG>
__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    exchange(const __grid_constant__ trigger_round r, int steps) {
    /* Reading this while the earlier kernel ends takes a quarter off the shortest round. */
    const bool sends_short = steps & TRIGGER_SEND && blockIdx.x == 0;
    trigger_link first;
    if (const int warp = threadIdx.x / WARP_THREADS; sends_short && warp < r.out.count)
        first = r.out.links[warp];
    await_earlier_kernel();
    const uint64_t round = r.state->round;
    if (!round)
        return;
    if (sends_short)
        send_short_links(r, round, first);
    if (LONG && steps & TRIGGER_SEND && r.out.tile_count && !send_long_links(r, round))
        return;
    if (steps & TRIGGER_RECEIVE)
        receive<LONG>(r, round);
}

__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    unpack(const __grid_constant__ trigger_round r) {
    await_earlier_kernel();
    if (r.state->lies_in_slots)
        unpack_tiles(r, r.state->round - 1, blockIdx.x, gridDim.x);
}

template <class... Arguments>
static void launch(gpu *g, void (*kernel)(trigger_round, Arguments...), unsigned blocks,
                   const trigger_round *r, Arguments... arguments) {
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {GREATER(blocks, 1),
                                       BLOCK_THREADS,
                                       (size_t)GREATER(r->out.count, r->in.count) * sizeof(segment),
                                       g->streams[GPU_MAIN],
                                       &early,
                                       g->starts_early};
    require(g, cudaLaunchKernelEx(&config, kernel, *r, arguments...), "the launch of an exchange");
}

/* A rank keeps to its share of the card. Its receivers then have room to begin while it waits. */
static unsigned blocks_for(const gpu *g, const trigger_round *r, const trigger_side &side) {
    return LESSER((side.tile_count + WARPS - 1) / WARPS,
                  (unsigned)(g->trigger_blocks / r->sharers));
}

void gpu_trigger(gpu *g, const trigger_round *r, int steps) {
    launch(g, r->out.tile_count || r->in.tile_count ? exchange<true> : exchange<false>,
           steps & TRIGGER_SEND ? blocks_for(g, r, r->out) : 1, r, steps);
    if (steps & TRIGGER_RECEIVE && r->to && r->in.tile_count > INLINE_TILES)
        launch(g, unpack, blocks_for(g, r, r->in), r);
}

void gpu_load_kernels(gpu *g) {
    int blocks = 1;
    load_kernels(g, exchange<false>, exchange<true>, unpack);
    load_move_kernels(g);
    load_combine_kernels(g);
    REQUIRED(g, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, exchange<true>,
                                                              BLOCK_THREADS, 0));
    g->trigger_blocks = blocks * g->processors;
    /* Code for an older card lacks the wait, and an older CUDA cannot capture an early start. */
    cudaFuncAttributes built;
    int driver = 0;
    REQUIRED(g, cudaFuncGetAttributes(&built, unpack));
    REQUIRED(g, cudaDriverGetVersion(&driver));
    g->starts_early = built.ptxVersion >= 90 && LESSER(driver, CUDART_VERSION) >= 12030;
}
