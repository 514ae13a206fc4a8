/* Each loop is written once, and specialised by constants until the compiler can vectorise it. */
#include "base/host_transfer.h"

#include <stdbool.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/alloc.h"
#include "base/compiler.h"

SPECIALISED void move_items(const segment *s, const uint32_t *items, const uint32_t *places,
                            size_t item_bytes) {
    char *restrict to = s->to;
    const char *restrict from = s->from;
#pragma GCC unroll 4
    for (size_t i = 0, count = s->bytes / item_bytes; i < count; i++)
        memcpy(to + (places ? places[i] : i) * item_bytes,
               from + (items ? items[i] : i) * item_bytes, item_bytes);
}

SPECIALISED void move_sized(const segment *s, size_t item_bytes) {
    if (s->items && !s->places)
        move_items(s, s->items, NULL, item_bytes);
    else
        move_items(s, s->items, s->places, item_bytes);
}

/* A constant size turns memcpy into a load and a store. */
#define MOVE_CASE(size)      \
    case size:               \
        move_sized(s, size); \
        break

CPU_TUNED static void move_listed(const segment *s, size_t item_bytes) {
    switch (item_bytes) {
        MOVE_CASE(1);
        MOVE_CASE(2);
        MOVE_CASE(4);
        MOVE_CASE(8);
        MOVE_CASE(16);
        MOVE_CASE(24);
        MOVE_CASE(32);
        MOVE_CASE(64);
    default:
        move_sized(s, item_bytes);
    }
}

void host_move(const segment *segments, int count, size_t item_bytes) {
    for (const segment *s = segments; s < segments + count; s++) {
        if (s->bytes && (s->items || s->places))
            move_listed(s, item_bytes);
        else if (s->bytes)
            memcpy(s->to, s->from, s->bytes);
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

/* Bytes are visited a line apart, and the last as well, since a run need not begin a line. */
SPECIALISED uint64_t visit_run(volatile char *run, size_t bytes, bool writes) {
    uint64_t sum = 0;
    for (size_t at = 0; at < bytes + CACHE_LINE_BYTES - 1; at += CACHE_LINE_BYTES) {
        size_t position = LESSER(at, bytes - 1);
        char byte = run[position];
        sum += (unsigned char)byte;
        if (writes)
            run[position] = byte;
    }
    return sum;
}

SPECIALISED uint64_t visit_lines(char *array, const uint32_t *items, size_t count,
                                 size_t item_bytes, bool writes) {
    uint64_t sum = 0;
    if (!count || !item_bytes)
        return 0;
    if (!items)
        return visit_run(array, count * item_bytes, writes);
    /* One byte of each small item is as good as all of it, and much quicker. */
    for (size_t i = 0; i < count; i++)
        sum += visit_run(array + items[i] * item_bytes,
                         item_bytes <= CACHE_LINE_BYTES ? 1 : item_bytes, writes);
    return sum;
}

uint64_t host_read(const char *array, const uint32_t *items, size_t count, size_t item_bytes) {
    return visit_lines((char *)array, items, count, item_bytes, false);
}

void host_rewrite(char *array, const uint32_t *items, size_t count, size_t item_bytes) {
    visit_lines(array, items, count, item_bytes, true);
}
