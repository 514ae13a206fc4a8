/* Copies and gathers, with loops that the compiler can vectorise. */
#include "base/host_transfer.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>

#include "base/compiler.h"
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
