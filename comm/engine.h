/* An engine moves a plan's bytes. It never packs, times, checks or prints.
 *
 * A round is  start, any number of progress, then wait. Send data is frozen from start to
 * wait. Received data is valid from wait until this rank's next round, and no peer may overwrite it
 * sooner. */
#pragma once

#include "comm/devices.h"
#include "comm/memory.h"
#include "comm/plan.h"

/* Tags on the context's communicator; lower ones belong to base/ and to the sparse exchange. */
enum {
    TAG_SETUP = 8,
    TAG_DATA,
    TAG_GATHER,
    TAG_MERGED,
    TAG_SPREAD,
    TAG_PARTITIONED,
    TAG_UNUSED, /* for a probe that only keeps MPI moving */
    TAG_NUMBERED = 16
};

typedef struct engine engine;

/* An engine, opened on a plan. */
typedef struct channel {
    context *ctx;
    const engine *engine;
    const plan *plan;
    memory memory;

    const engine *inner; /* what the staging engine wraps */
    int stages;          /* for staging; 0 lets it choose */

    /* For an engine that works in stream order. With `queued`, `start` and `wait` only queue their
     * work on GPU_MAIN. With `at_once`, nothing is queued between the two. */
    bool queued, at_once;
    int sharers; /* the ranks on this rank's card */

    char *send, *receive;
    /* Where each link's bytes are. The caller may move those that the engine takes in place, and
     * then calls `rebind`. `wait` may move the rest of receive_at. */
    char **send_at, **receive_at;
    uint64_t round; /* counted from 1 */

    int64_t messages;                        /* what this rank really sends in a round */
    int64_t arrived_messages, arrived_bytes; /* in all rounds; only a simulator build counts them */
    void *state;
} channel;

/* What opening would take on this rank, beyond the plan's two buffers. */
typedef struct engine_needs {
    double bytes;
    double window_bytes; /* the part of all buffers that lies in shared memory */
    int64_t held_requests;
    char refusal[MESSAGE_BYTES]; /* why this plan cannot run; one rank's is enough */
} engine_needs;

/* Whether an engine can use bytes where the caller has them, and not in the channel's buffer. */
typedef enum {
    IN_PLACE_NEVER,
    IN_PLACE_ANY_LINK,
    IN_PLACE_ALL_LINKS /* or none, and within 2 GiB of each other */
} in_place;

/* What an engine sends beside the plan's messages, or in their place. Predictions follow it. */
typedef enum {
    PROTOCOL_PLAIN,
    PROTOCOL_PARTITIONS,    /* plain, but a link's messages must be of one size */
    PROTOCOL_CONSENSUS,     /* each message is acknowledged, and a barrier follows */
    PROTOCOL_FENCES,        /* puts between two barriers */
    PROTOCOL_EPOCHS,        /* the target invites, and the origin says when it has finished */
    PROTOCOL_COUNTERS,      /* puts, a flush, a counter, and a flush */
    PROTOCOL_SHARED_MEMORY, /* merged and without MPI on a node, and plain between nodes */
    PROTOCOL_GATEWAYS       /* see engines/node_aware/gateway_rules.h */
} engine_protocol;

struct engine {
    const char *name;
    const char *missing;  /* set, in place of the functions, if this MPI lacks it */
    const char *modelled; /* how a simulator build stands in for what it lacks, or NULL */
    size_t state_bytes;

    bool delivers_nothing;
    bool merges;           /* sends fewer messages than the plan has, when a link has several */
    bool one_block;        /* every destination gets the first link's bytes */
    bool owns_receive;     /* allocates the receive buffers itself */
    bool device_only;      /* works on device memory only, in stream order, without MPI's help */
    const char *no_device; /* why it cannot take device pointers */

    engine_protocol protocol;
    in_place sends_in_place, receives_in_place;
    bool blocks;        /* `start` or `wait` is a blocking call that waits for other ranks' own */
    bool moves_alone;   /* once started, it needs only MPI's own progress for the peers to finish */
    bool never_best;    /* `auto` need not try it, since another engine does the same with less */
    bool between_nodes; /* it can only be the best if there are several */
    /* Carries a halo in its own way, and not as packed messages through the functions below. */
    const struct halo_method *halo;

    /* What carries its rounds without the host waiting: itself, another form of it, or NULL. */
    const engine *on_stream;
    bool one_node;   /* that other form works only if all ranks are on one node */
    bool loads_peer; /* it starts another library, which takes too long for `auto` to try */

    /* Collective, and optional. */
    void (*needs)(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *needs);
    /* Collective. `close` accepts whatever a failed `open` left. */
    int (*open)(channel *w);
    void (*close)(channel *w);

    /* Optional. It is also called after a CUDA graph has replayed rounds and `round` has been
     * moved on, so that an engine can set receive_at. */
    void (*rebind)(channel *w);

    void (*start)(channel *w);
    bool (*progress)(channel *w); /* optional; true once `wait` would return at once */
    void (*wait)(channel *w);
};

/* The registry. NULL past the last. */
const engine *engine_at(size_t index);

const engine *engine_named(const char *name);

/* The engine's form for stream order, if it has one for these ranks. */
static inline const engine *engine_on_stream(const engine *e, const context *ctx) {
    return e->one_node && ctx->topology.nodes > 1 ? NULL : e->on_stream;
}

/* Not in the registry: one wraps any engine for `cuda-staged`, and the other is `ring`'s. */
extern const engine staging_engine, sendrecv_engine;

static inline char *channel_send_message(const channel *w, int link, int64_t message) {
    if (!w->send_at[link])
        return NULL;
    return w->send_at[link] + link_message_start(&w->plan->out.links[link], message);
}

static inline char *channel_receive_message(const channel *w, int link, int64_t message) {
    if (!w->receive_at[link])
        return NULL;
    return w->receive_at[link] + link_message_start(&w->plan->in.links[link], message);
}
