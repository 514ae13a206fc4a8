/* A loop for each kind of number, operation and shape of segment. Another core has usually just
 * written the incoming values, so the loops prefetch them. */
#include "base/host_combine.h"

#include "base/alloc.h"
#include "base/compiler.h"

enum { AHEAD_BYTES = 1024, AHEAD_ITEMS = 16 };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_COMBINE(name, type, summed)                                                      \
    SPECIALISED void combine_item_##name(const segment s, size_t from, size_t to, size_t width, \
                                         combine_op op) {                                       \
        type *restrict own = (type *)s.to + to * width;                                         \
        const type *restrict other = (const type *)s.from + from * width;                       \
        for (size_t k = 0; k < width; k++)                                                      \
            own[k] = COMBINED(op, type, summed, own[k], other[k]);                              \
    }                                                                                           \
    SPECIALISED void combine_placed_##name(const segment s, size_t width, combine_op op) {      \
        const size_t bytes = width * sizeof(type), count = s.bytes / bytes,                     \
                     line_items = LESSER(CACHE_LINE_BYTES / bytes, 8);                          \
        size_t i = 0;                                                                           \
        for (; i + line_items <= count; i += line_items) {                                      \
            if (i * bytes + AHEAD_BYTES < s.bytes)                                              \
                __builtin_prefetch(s.from + i * bytes + AHEAD_BYTES);                           \
            if (line_items == 1 && i + AHEAD_ITEMS < count)                                     \
                __builtin_prefetch(s.to + s.places[i + AHEAD_ITEMS] * bytes);                   \
            for (size_t k = 0; k < line_items; k++)                                             \
                combine_item_##name(s, i + k, s.places[i + k], width, op);                      \
        }                                                                                       \
        for (; i < count; i++)                                                                  \
            combine_item_##name(s, i, s.places[i], width, op);                                  \
    }                                                                                           \
    SPECIALISED void combine_shape_##name(const segment s, size_t width, combine_op op) {       \
        if (!s.items && !s.places)                                                              \
            combine_item_##name(s, 0, 0, s.bytes / sizeof(type), op);                           \
        else if (!s.items && width == 1)                                                        \
            combine_placed_##name(s, 1, op);                                                    \
        else if (!s.items && width * sizeof(type) == CACHE_LINE_BYTES)                          \
            combine_placed_##name(s, CACHE_LINE_BYTES / sizeof(type), op);                      \
        else                                                                                    \
            for (size_t i = 0, count = s.bytes / (width * sizeof(type)); i < count; i++)        \
                combine_item_##name(s, s.items ? s.items[i] : i, s.places ? s.places[i] : i,    \
                                    width, op);                                                 \
    }                                                                                           \
    CPU_TUNED static void combine_##name(const segment *s, size_t width, combine_op op) {       \
        if (op == COMBINE_SUM)                                                                  \
            combine_shape_##name(*s, width, COMBINE_SUM);                                       \
        else if (op == COMBINE_MIN)                                                             \
            combine_shape_##name(*s, width, COMBINE_MIN);                                       \
        else                                                                                    \
            combine_shape_##name(*s, width, COMBINE_MAX);                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

NUMBER_KINDS(DEFINE_COMBINE)

#define COMBINE_CASE(name, type, summed)      \
    case NUMBER_##name:                       \
        combine_##name(s, how.width, how.op); \
        break;

void host_combine(const segment *s, combination how) {
    for (size_t at = 0; !s->items && at < LESSER(s->bytes, AHEAD_BYTES); at += CACHE_LINE_BYTES)
        __builtin_prefetch(s->from + at);
    switch (s->bytes ? how.kind : NUMBER_NONE) {
        NUMBER_KINDS(COMBINE_CASE)
    case NUMBER_NONE:
        break;
    }
}
