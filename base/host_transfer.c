/* A halo's copies mostly write cache lines that another core has just read, or read lines that it
 * has just written. Each such line must travel between the cores, so the loops prefetch many ahead.
 * They never prefetch for writing past the end of their destination, since that would take a line
 * away from a core that is using it. */
#include "base/host_transfer.h"

#include <stdbool.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/alloc.h"
#include "base/compiler.h"

enum { AHEAD_BYTES = 1024, AHEAD_ITEMS = 16, STREAMED_PIECE_BYTES = 8192, LINE = CACHE_LINE_BYTES };

static inline void claim_first_lines(char *to, size_t bytes) {
    for (size_t at = 0; at < LESSER(bytes, AHEAD_BYTES); at += LINE)
        PREFETCH_TO_WRITE(to + at);
}

SPECIALISED void gather_items(const segment s, size_t item_bytes) {
    char *restrict to = s.to;
    const char *restrict from = s.from;
    const size_t count = s.bytes / item_bytes, line_items = GREATER(LINE / item_bytes, 1);
    size_t i = 0;
    claim_first_lines(to, s.bytes);
    for (; item_bytes <= LINE && i + line_items <= count; i += line_items) {
        if (i * item_bytes + AHEAD_BYTES < s.bytes)
            PREFETCH_TO_WRITE(to + i * item_bytes + AHEAD_BYTES);
        __builtin_prefetch(from +
                           s.items[LESSER(i + AHEAD_ITEMS * line_items, count - 1)] * item_bytes);
#pragma GCC unroll 8
        for (size_t k = i; k < i + line_items; k++)
            memcpy(to + k * item_bytes, from + s.items[k] * item_bytes, item_bytes);
    }
    for (; i < count; i++)
        memcpy(to + i * item_bytes, from + s.items[i] * item_bytes, item_bytes);
}

SPECIALISED void move_sized(const segment s, size_t item_bytes) {
    if (!s.places) {
        gather_items(s, item_bytes);
        return;
    }
    for (size_t i = 0, count = s.bytes / item_bytes; i < count; i++)
        memcpy(s.to + s.places[i] * item_bytes, s.from + (s.items ? s.items[i] : i) * item_bytes,
               item_bytes);
}

/* A constant size turns memcpy into a load and a store. */
#define MOVE_CASE(size)       \
    case size:                \
        move_sized(*s, size); \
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
        move_sized(*s, item_bytes);
    }
}

CPU_TUNED static void copy_run(char *restrict to, const char *restrict from, size_t bytes) {
    typedef char half_line __attribute__((vector_size(LINE / 2), aligned(1), may_alias));
    size_t at = LESSER(bytes, -(uintptr_t)to % LINE);
    claim_first_lines(to, bytes);
    memcpy(to, from, at);
    for (; at + LINE <= bytes; at += LINE) {
        if (at + AHEAD_BYTES < bytes) {
            PREFETCH_TO_WRITE(to + at + AHEAD_BYTES);
            __builtin_prefetch(from + at + AHEAD_BYTES);
        }
        ((half_line *)(to + at))[0] = ((const half_line *)(from + at))[0];
        ((half_line *)(to + at))[1] = ((const half_line *)(from + at))[1];
    }
    memcpy(to + at, from + at, bytes - at);
}

void host_move(const segment *segments, int count, size_t item_bytes) {
    for (const segment *s = segments; s < segments + count; s++) {
        if (s->bytes && (s->items || s->places))
            move_listed(s, item_bytes);
        else if (s->bytes >= 4 * LINE)
            copy_run(s->to, s->from, s->bytes);
        else if (s->bytes)
            memcpy(s->to, s->from, s->bytes);
    }
}

static void stream_run(char *to, const char *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    done = LESSER(bytes, -(uintptr_t)to % LINE);
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE) {
        __builtin_prefetch(from + LESSER(done + AHEAD_BYTES, bytes - 1));
        for (size_t at = done; at < done + LINE; at += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    }
#endif
    memcpy(to + done, from + done, bytes - done);
}

/* Gathers into a buffer that stays in the first-level cache, and streams that out, a piece at a
 * time. The first piece is cut short so that the others start on a cache line of `to`, where the
 * item size allows. */
static void stream_gathered(const segment *s, size_t item_bytes) {
    _Alignas(LINE) char gathered[STREAMED_PIECE_BYTES];
    size_t count = s->bytes / item_bytes, most = sizeof gathered / item_bytes;
    for (size_t done = 0, items = -(uintptr_t)s->to % LINE / item_bytes; done < count;
         done += items, items = most) {
        items = LESSER(items, count - done);
        move_listed(&(segment){gathered, s->from, s->items + done, items * item_bytes}, item_bytes);
        stream_run(s->to + done * item_bytes, gathered, items * item_bytes);
    }
}

void host_stream(const segment *s, size_t item_bytes) {
    if (s->places || (s->items && item_bytes > STREAMED_PIECE_BYTES))
        host_move(s, 1, item_bytes);
    else if (s->items)
        stream_gathered(s, item_bytes);
    else if (s->bytes)
        stream_run(s->to, s->from, s->bytes);
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* Touches one byte in each cache line. The last byte is touched too, since an unaligned run may
 * reach into one more line. */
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
