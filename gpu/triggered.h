/* An exchange that the GPUs of a node carry out by themselves, in stream order. These are its
 * rules, in a form that kernels and a host-side model of a GPU can both follow.
 *
 * A round has two steps. *Send* never waits for long, and *receive* needs only the neighbours'
 * sends. Exchanges can therefore be queued in any order without a deadlock.
 *
 *   send      Tells each source that this rank has begun the round, and where its ghosts are. Then
 *             writes each link into the receiver's slot, or into its ghosts if it has begun.
 *
 *   receive   Waits for each source's data, and for each destination to have begun. A link that
 *             runs both ways shows the second by the first.
 *
 * No rank ends a round before its neighbours have begun it, so none gets two rounds ahead, and two
 * of every slot and flag, used in turn, are enough. The round's number is kept on the device, which
 * is what lets a CUDA graph replay a round.
 *
 * A long link's data is followed by a fence and a flag. That fence is most of a short link's time,
 * so a short link goes as 8-byte words, each with 4 bytes of data and the round's number, as in
 * NCCL's LL protocol. */
#pragma once

#include "base/compiler.h"
#include "gpu/gpu.h"

enum {
    TRIGGER_SHORT_BYTES = 512,
    TRIGGER_TILE_BYTES = 2 << 10, /* warps share out the long links in these */
    TRIGGER_ARRAYS = 64           /* of the library's, that neighbours can write into */
};

/* A rank's own, at the start of the memory that its neighbours have mapped. */
typedef struct trigger_state {
    uint64_t round;      /* the current one, from 1; 0 once a wait has failed */
    uint64_t slot_shift; /* from a link's first slot to that of the last round received */
    uint64_t has_left;   /* it will send no more, so nobody need wait for it */
    unsigned finished_blocks;
    bool lies_in_slots; /* a long link of the last round received */
} trigger_state;

/* What one neighbour writes to a rank, besides data. */
typedef struct trigger_mail {
    uint64_t flags[2];   /* twice the round that has arrived, plus 1 if it went into the ghosts */
    uint64_t notices[2]; /* see trigger_announce */
} trigger_mail;

/* As entry_list, but in bytes, and on the device. */
typedef struct trigger_entries {
    size_t start;
    const uint32_t *listed;
} trigger_entries;

typedef struct trigger_link {
    size_t bytes;
    trigger_entries near, far; /* in this rank's array, and in the other's */
    char *slot;                /* in the receiver's memory */
    size_t slot_stride;
    trigger_mail *inbox, *outbox; /* from the other rank, and to it */
    const trigger_state *peer_state;
    char *const *peer_arrays; /* TRIGGER_ARRAYS of them; NULL where there is none */
    uint64_t decision;        /* the flag that this round will raise, once that is known */
    bool two_way;
} trigger_link;

/* A side's tiles are listed by how far into their link they lie. Tiles that are copied together
 * then gather from the same part of the array, and all but the first find it in the cache. */
typedef struct trigger_tile {
    uint32_t link, number;
} trigger_tile;

/* One direction of a rank's links. */
typedef struct trigger_side {
    trigger_link *links;
    const trigger_tile *tiles; /* of the long links */
    int count;
    uint32_t tile_count;
} trigger_side;

/* In pinned host memory, for a wait that has failed. */
typedef struct trigger_report {
    uint32_t failed, abandoned; /* the second: a rank that it lacked had left */
} trigger_report;

/* One launch. All its pointers are the device's. */
typedef struct trigger_round {
    trigger_state *state;
    trigger_side out, in;
    size_t item_bytes, slot_stride;
    trigger_report *report;
    char *lacking; /* beside the report: a mark for each of `in`, and then of `out` */
    int sharers;   /* of the card */

    const char *from;
    char *to;             /* NULL leaves what arrives in the slots */
    uint64_t place;       /* of `to`, by trigger_place; 0 if neighbours cannot reach it */
    bool pushes;          /* it is worth asking whether the receivers' ghosts are within reach */
    uint64_t deadline_ns; /* 0 for none */
} trigger_round;

enum { TRIGGER_SEND = 1, TRIGGER_RECEIVE = 2 };

#ifdef __cplusplus
extern "C" {
#endif

/* On GPU_MAIN. Queues one of the steps, or both as one kernel. */
void gpu_trigger(gpu *g, const trigger_round *r, int steps);

/* Loads the kernels of an exchange. CUDA otherwise loads one at its first launch, and may then wait
 * for a running kernel, which may itself be waiting for another rank. */
void gpu_load_kernels(gpu *g);

#ifdef __cplusplus
}
#endif

#define TRIGGER_RULE HOST_AND_DEVICE static inline

TRIGGER_RULE uint64_t trigger_peek(const uint64_t *word) {
#ifdef __CUDACC__
    return *(const volatile uint64_t *)word;
#else
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#endif
}

TRIGGER_RULE void trigger_poke(uint64_t *word, uint64_t value) { // NOLINT(*-non-const-parameter)
#ifdef __CUDACC__
    *(volatile uint64_t *)word = value;
#else
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
#endif
}

TRIGGER_RULE bool trigger_is_short(size_t bytes) {
    return bytes <= TRIGGER_SHORT_BYTES;
}

/* An empty link still has to say that it has come. */
TRIGGER_RULE unsigned trigger_words(size_t bytes) {
    return bytes ? (unsigned)(bytes + 3) / 4 : 1;
}

TRIGGER_RULE uint32_t trigger_tiles(size_t bytes) {
    return trigger_is_short(bytes) ? 0 : (uint32_t)((bytes - 1) / TRIGGER_TILE_BYTES + 1);
}

/* A short link's words follow the room for its plain bytes. */
TRIGGER_RULE size_t trigger_slot_bytes(size_t bytes) {
    return trigger_is_short(bytes) ? TRIGGER_SHORT_BYTES + sizeof(uint64_t) * trigger_words(bytes)
                                   : bytes;
}

TRIGGER_RULE char *trigger_slot(const trigger_link *link, uint64_t round) {
    return link->slot + (round & 1) * link->slot_stride;
}

/* A notice is one word, so that it needs no fence: the round's low 16 bits, the array counted from
 * 1, and 40 bits of offset. */
enum { TRIGGER_OFFSET_BITS = 40, TRIGGER_PLACE_BITS = 48 };

TRIGGER_RULE uint64_t trigger_place(int array, size_t offset) {
    return array < TRIGGER_ARRAYS && !(offset >> TRIGGER_OFFSET_BITS)
               ? (uint64_t)(array + 1) << TRIGGER_OFFSET_BITS | offset
               : 0;
}

TRIGGER_RULE void trigger_announce(const trigger_link *from, uint64_t round, uint64_t place) {
    if (!from->two_way || !trigger_is_short(from->bytes))
        trigger_poke(&from->outbox->notices[round & 1], round << TRIGGER_PLACE_BITS | place);
}

/* If the receiver has begun the round, `ghosts` becomes its array, or NULL if out of reach. */
TRIGGER_RULE bool trigger_has_begun(const trigger_link *to, uint64_t round, char **ghosts) {
    const uint64_t notice = trigger_peek(&to->inbox->notices[round & 1]);
    if ((notice ^ round << TRIGGER_PLACE_BITS) >> TRIGGER_PLACE_BITS)
        return false;
    const uint8_t array = (uint8_t)(notice >> TRIGGER_OFFSET_BITS);
    char *base = array && to->peer_arrays ? to->peer_arrays[array - 1] : NULL;
    *ghosts = base ? base + (notice & ((1ULL << TRIGGER_OFFSET_BITS) - 1)) : NULL;
    return true;
}

/* How long a sender waits for its receivers to begin: about what the second copy would cost. With
 * less, a rank that has had to unpack would be late again, and so on for ever. */
TRIGGER_RULE uint64_t trigger_patience_ns(const trigger_round *r) {
    return 2000 + (uint64_t)r->out.tile_count * TRIGGER_TILE_BYTES / 500;
}

/* A long link's copy, into `ghosts` or else the slot. */
TRIGGER_RULE segment trigger_sending(const trigger_round *r, const trigger_link *to, uint64_t round,
                                     char *ghosts) {
    const segment s = {ghosts ? ghosts + to->far.start : trigger_slot(to, round),
                       r->from + to->near.start,
                       to->near.listed,
                       to->bytes,
                       NULL,
                       ghosts ? to->far.listed : NULL};
    return s;
}

TRIGGER_RULE void trigger_raise(const trigger_link *to, uint64_t round, bool in_ghosts) {
    trigger_poke(&to->outbox->flags[round & 1], 2 * round + in_ghosts);
}

TRIGGER_RULE bool trigger_has_arrived(const trigger_link *from, uint64_t round) {
    return trigger_peek(&from->inbox->flags[round & 1]) / 2 == round;
}

TRIGGER_RULE bool trigger_is_in_ghosts(const trigger_link *from, uint64_t round) {
    return trigger_peek(&from->inbox->flags[round & 1]) % 2;
}

/* What is left to copy of a long link that has arrived. */
TRIGGER_RULE segment trigger_unpacking(const trigger_round *r, const trigger_link *from,
                                       uint64_t round) {
    const segment s = {r->to + from->near.start,
                       trigger_slot(from, round),
                       NULL,
                       trigger_is_in_ghosts(from, round) ? 0 : from->bytes,
                       NULL,
                       from->near.listed};
    return s;
}

/* Where a short link's byte lies in this rank's array. */
TRIGGER_RULE size_t trigger_byte(const trigger_round *r, const trigger_link *link, unsigned byte) {
    const unsigned item_bytes = (unsigned)r->item_bytes;
    const uint32_t *listed = link->near.listed;
    return link->near.start +
           (listed ? listed[byte / item_bytes] * r->item_bytes + byte % item_bytes : byte);
}

TRIGGER_RULE uint64_t *trigger_word(const trigger_link *link, uint64_t round, unsigned word) {
    return (uint64_t *)(trigger_slot(link, round) + TRIGGER_SHORT_BYTES) + word;
}

/* Whether one access can move all four bytes of a word, which begin at `first`. */
TRIGGER_RULE bool trigger_is_whole(const trigger_round *r, const trigger_link *link, unsigned word,
                                   const char *first) {
    return 4 * word + 4 <= link->bytes &&
           ((uintptr_t)first | (link->near.listed ? r->item_bytes : 0)) % 4 == 0;
}

TRIGGER_RULE void trigger_send_word(const trigger_round *r, const trigger_link *to, uint64_t round,
                                    unsigned word) {
    const char *first = to->bytes ? r->from + trigger_byte(r, to, 4 * word) : NULL;
    uint32_t data = 0;
    if (trigger_is_whole(r, to, word, first))
        data = *(const uint32_t *)first;
    else
        for (unsigned byte = 4 * word; byte < LESSER(to->bytes, 4 * word + 4); byte++)
            data |= (uint32_t)(uint8_t)r->from[trigger_byte(r, to, byte)] << byte % 4 * 8;
    trigger_poke(trigger_word(to, round, word), round << 32 | data);
}

TRIGGER_RULE char *trigger_landing(const trigger_round *r, const trigger_link *from, uint64_t round,
                                   unsigned byte) {
    return r->to ? r->to + trigger_byte(r, from, byte) : trigger_slot(from, round) + byte;
}

/* False if the word has not come yet. */
TRIGGER_RULE bool trigger_take_word(const trigger_round *r, const trigger_link *from,
                                    uint64_t round, unsigned word) {
    char *first = from->bytes ? trigger_landing(r, from, round, 4 * word) : NULL;
    const uint64_t tagged = trigger_peek(trigger_word(from, round, word));
    if (tagged >> 32 != (uint32_t)round)
        return false;
    if (trigger_is_whole(r, from, word, first))
        *(uint32_t *)first = (uint32_t)tagged;
    else
        for (unsigned byte = 4 * word; byte < LESSER(from->bytes, 4 * word + 4); byte++)
            *trigger_landing(r, from, round, byte) = (char)(tagged >> byte % 4 * 8);
    return true;
}

/* After a failure every later step does nothing, so that a long queue meets the deadline once. */
TRIGGER_RULE void trigger_conclude(const trigger_round *r, uint64_t round, bool failed) {
    r->state->round = failed ? 0 : round + 1;
    r->state->slot_shift = (round & 1) * r->slot_stride;
    if (failed)
        *(volatile uint32_t *)&r->report->failed = 1;
}
