/* Copies, gathers, fills and checks, with loops that the compiler can vectorise. */
#include "base/host_transfer.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

SPECIALISED void gather_items(const segment *s, size_t item_bytes) {
    char *restrict to = s->to;
    const char *restrict from = s->from;
    const uint32_t *restrict items = s->items;
#pragma GCC unroll 4
    for (size_t i = 0, count = s->bytes / item_bytes; i < count; i++)
        memcpy(to + i * item_bytes, from + items[i] * item_bytes, item_bytes);
}

/* A constant size turns memcpy into a load and a store. */
#define GATHER_CASE(size)      \
    case size:                 \
        gather_items(s, size); \
        break

void host_move(const segment *segments, int count, size_t item_bytes) {
    for (const segment *s = segments; s < segments + count; s++) {
        if (!s->items || !s->bytes) {
            memcpy(s->to, s->from, s->bytes);
            continue;
        }
        switch (item_bytes) {
            GATHER_CASE(1);
            GATHER_CASE(2);
            GATHER_CASE(4);
            GATHER_CASE(8);
            GATHER_CASE(16);
            GATHER_CASE(32);
            GATHER_CASE(64);
        default:
            gather_items(s, item_bytes);
        }
    }
}

void host_stream(char *to, const char *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    enum { LINE = 64, VECTOR = sizeof(__m128i) };
    done = LESSER(bytes, -(uintptr_t)to % LINE);
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE)
        for (size_t at = done; at < done + LINE; at += VECTOR)
            _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

CPU_TUNED void host_fill(char *restrict buffer, const payload *p) {
    const uint64_t mask = payload_round_mask(p->round);
    const size_t words = p->item_bytes / 8, tail = p->item_bytes % 8;
    for (size_t item = 0; p->item_bytes && item < p->items; item++, buffer += p->item_bytes) {
        uint64_t seed = payload_item_seed(p, item);
        for (size_t word = 0; word < words; word++) {
            uint64_t value = payload_word(seed, mask, word);
            memcpy(buffer + 8 * word, &value, sizeof value);
        }
        for (size_t b = 0; b < tail; b++)
            buffer[8 * words + b] = (char)(payload_word(seed, mask, words) >> 8 * b);
    }
}

CPU_TUNED int64_t host_check(const char *buffer, const payload *p) {
    const uint64_t mask = payload_round_mask(p->round);
    const size_t words = p->item_bytes / 8;
    for (size_t item = 0; p->item_bytes && item < p->items; item++, buffer += p->item_bytes) {
        uint64_t seed = payload_item_seed(p, item), difference = 0;
        for (size_t word = 0; word < words; word++) {
            uint64_t value;
            memcpy(&value, buffer + 8 * word, sizeof value);
            difference |= value ^ payload_word(seed, mask, word);
        }
        for (size_t b = difference ? 0 : 8 * words; b < p->item_bytes; b++)
            if (buffer[b] != (char)(payload_word(seed, mask, b / 8) >> 8 * (b % 8)))
                return (int64_t)(item * p->item_bytes + b);
    }
    return -1;
}

uint64_t host_read(const char *buffer, size_t bytes) {
    uint64_t sum = bytes ? (unsigned char)buffer[bytes - 1] : 0;
    for (size_t at = 0; at < bytes; at += 64)
        sum += (unsigned char)buffer[at];
    return sum;
}
